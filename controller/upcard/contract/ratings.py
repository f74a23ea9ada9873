"""What a table tells the casino's management system of each session. It holds no name."""

from typing import Literal

from pydantic import Field

from upcard.contract.base import Message, Model

# "upgrade" is when a table first starts with a release that keeps sessions.
Ending = Literal["left", "supervisor", "table-closed", "upgrade"]
Basis = Literal["read", "entered", "estimated"]


class Worth(Model):
    """To the house. The progressive and envy are the pool's money, and are left out.

    `unsettled` is the part of `wagered` for which Upcard gave no result, and so has no `win`.
    `theoretical_win` is what best play would lose on these stakes, by the exact edges.
    """

    bets: int
    wagered: int
    unsettled: int
    win: int
    theoretical_win: int


class Rating(Message):
    """One unbroken stay at a seat. It is sent again until a `Receipt` names its `id`.

    Seats that a supervisor joined have one `player`. `hands` and `side_bets` leave out void rounds.
    `total` sums `by_stake`, and is null if no stake is known. It lacks `unknown_stakes`.

    `cost_antes` is what the `judged` decisions gave up against best play, and `cost` is the part
    of that whose Ante is known. Of them, the `unsized` were Plays of unknown size, taken as the
    best. So that no folded hand can be worked out, folds are judged only five or more together,
    and their cost is rounded to a tenth of the mean Ante.

    One that is not `whole` lacks rounds which are in an archive. `ended` is null while it lasts.
    """

    id: str
    table: str
    seat: int
    player: str
    card: str | None
    average_bet: int | None
    first_round: int
    last_round: int
    began_ms: int
    ended_ms: int
    ended: Ending | None
    hands: int
    side_bets: dict[str, int]
    total: Worth | None
    by_stake: dict[Basis, Worth]
    unknown_stakes: int
    judged: int
    unsized: int
    cost_antes: float | None
    cost: int | None
    whole: bool
    simulated: bool


class Receipt(Message):
    """The management system has stored the rating with this id."""

    id: str = Field(max_length=200)

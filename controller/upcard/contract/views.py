"""What a table shows, by audience. No field ever holds a hidden card."""

from typing import Literal

from upcard.contract.base import FirstRuling, Grade, Level, Model, Phase, Snapshot


class PayLine(Model):
    title: str
    pays: str


class BetInfo(Model):
    name: str
    title: str
    minimum: int | None = None
    maximum: int | None = None
    lines: tuple[PayLine, ...] = ()


class TableInfo(Snapshot):
    """The game, limits and paytables in force. `bets` also lists Ante Bonus and envy.

    With no `deal_on_record`, a hand is known only once it has been shown, after the reveal.
    """

    table: str
    name: str
    game: str
    title: str
    seats: int
    currency: str
    locale: str
    simulated: bool
    observe_only: bool
    pool: str | None
    bets: tuple[BetInfo, ...]
    notes: tuple[str, ...]
    deal_on_record: bool = True
    progressive_ranking: Literal["five-cards", "best-four"] = "five-cards"


class HandView(Model):
    """`cards` is empty while a supervisor has still to enter them blind."""

    cards: tuple[str, ...]
    best: tuple[str, ...] = ()
    title: str = ""
    qualifies: bool | None = None


class BetView(Model):
    bet: str
    cents: int | None = None
    source: Literal["read", "entered", "fixed", "unknown"] = "unknown"


class PaymentView(Model):
    """`pays` is the odds in words. `net` is None where the stake, or the meter, is unknown.

    `hand_over` is what the dealer gives a winner: `net`, plus the racked stake on the progressive.
    `waiting` awards must not be paid until a prize's steps are done. A `rejected` one had won, and
    is not paid. `play_limit` is the most Antes that this hand may play, if others may play more.
    Envy is for the hand of `from_seat`. `level` is the title of the level that it is a share of,
    where the pool has several.
    """

    bet: str
    result: Literal["win", "lose", "push"]
    line: str = ""
    pays: str = ""
    net: int | None = None
    hand_over: int | None = None
    returned: int = 0
    waiting: bool = False
    capped: bool = False
    reportable: bool = False
    rejected: bool = False
    play_limit: int | None = None
    from_seat: int | None = None
    level: str = ""


class WinView(Model):
    """A must-hit-by level, by its title, that a seat's chip won. `cents` is given once paid."""

    level: str
    prize: Literal["waiting", "paid", "rejected"]
    cents: int | None = None


class SeatView(Model):
    """`prize` is where the prize of the seat's hand stands, and `prize_cents` what was paid for it.

    `wins` are apart from that, and from the `payments` and their `total`. They stand in a void.
    """

    seat: int
    bets: tuple[BetView, ...] = ()
    decision: Literal["undecided", "play", "fold", "none"] = "none"
    hand: HandView | None = None
    outcome: str | None = None
    payments: tuple[PaymentView, ...] = ()
    total: int | None = None
    killed: bool = False
    prize: Literal["waiting", "paid", "rejected"] | None = None
    prize_cents: int | None = None
    jackpot: bool = False
    wins: tuple[WinView, ...] = ()


class RoundView(Model):
    """Seats with a bet, in pay order. A void round's bets are its refunds.

    `closed_spots` are the spots and seats that were closed at any time in the round. In one that
    is `unverified` the dealer reads the hands, and any payments are the progressive's and envy.
    The table's `payout_cap` and the `player_payout_cap` are given where they reduced a win.
    """

    number: int
    locked_ms: int = 0
    up_card: str | None = None
    dealer: HandView | None = None
    seats: tuple[SeatView, ...] = ()
    void: bool = False
    unverified: bool = False
    payout_cap: int | None = None
    player_payout_cap: int | None = None
    closed_spots: tuple[str, ...] = ()


class MoveView(Model):
    """What the dealer does about one stack of chips. `text` says it, without the amount.

    | `do` | The dealer |
    |---|---|
    | `pay` | Gives `cents`, or else `pays` on the stake. The stake stays the player's |
    | `take` | Takes the `chips` for the house |
    | `leave` | Does nothing: the chips are the player's |
    | `return` | Gives the `chips` back to the player |
    | `wait` | Touches nothing until a prize or a hold has been dealt with |

    `chips` are the stake, which is on the `felt`, or was `swept` or `racked`; the `excess` of a
    stake; or `winnings` that an earlier result gave, if they were paid. `cents` is None where
    nobody knows it. A prize is paid by its `slip`, and not from the rack. A share of a pool
    with several levels has the title of its `level`, and a must-hit-by win is also `by_chip`.
    """

    round: int
    seat: int
    bet: str
    do: Literal["pay", "take", "leave", "return", "wait"]
    chips: Literal["felt", "swept", "racked", "excess", "winnings"] = "felt"
    cents: int | None = None
    pays: str = ""
    text: str
    remarks: tuple[str, ...] = ()
    slip: str | None = None
    level: str = ""
    by_chip: bool = False


class PublicState(Snapshot):
    """For players. While betting, `previous` is the round just played."""

    table: str
    phase: Phase
    paused: bool
    round: RoundView
    previous: RoundView | None = None


class Step(Model):
    """The one thing to do next. `cards` is how many to scan or key in."""

    code: Literal[
        "open-table",
        "sign-in",
        "load-deck",
        "lock",
        "wait",
        "deal",
        "unload-stub",
        "count-stub",
        "scan-cards",
        "key-cards",
        "decisions",
        "reveal",
        "pay",
        "prize",
        "hold",
        "fault",
    ]
    text: str
    place: str | None = None
    cards: int = 0


class DeviationView(Model):
    """`rulings` are those that a supervisor may give, the default first. A warning has them
    only if it is a `history-lost` that waits for its second person. Where there are others than
    release 1 knew, `all_rulings` is the whole list.

    One that is `withdrawn` rested on something typed, which was then typed again.
    """

    id: int
    code: str
    level: Level
    message: str
    at_ms: int
    seat: int | None = None
    rulings: tuple[FirstRuling, ...] = ()
    details: tuple[str, ...] = ()
    withdrawn: bool = False
    all_rulings: tuple[str, ...] | None = None


class PrizeView(Model):
    """A jackpot or other large award. It can be rejected at any step.

    `stakes` are those that its amount rests on. To verify it, so many `cards` are entered from the
    hand at `place`. One that is `envy_only` pays its own seat nothing, and needs no approval.
    With `count_due` its cards are verified, and the deck is still to be counted. One that is
    won `by_chip` is a must-hit-by `level`: it has no cards, and is verified by sending none.

    One is `in_doubt` if the journal stepped back: it `may-be-paid`, or the pool has it as `paid`,
    on `first_slip`, or as `rejected`. `warning` says so in words.
    """

    id: str
    round: int
    seat: int
    title: str
    step: Literal["stake", "verify", "await-pool", "approve"]
    text: str
    bet: str
    cents: int | None = None
    verified_by: str | None = None
    second_person: bool = False
    reportable: bool = False
    stakes: tuple[BetView, ...] = ()
    place: str | None = None
    cards: int = 5
    envy_only: bool = False
    count_due: bool = False
    in_doubt: Literal["may-be-paid", "paid", "rejected"] | None = None
    first_slip: str | None = None
    warning: str = ""
    level: str = ""
    by_chip: bool = False


class CheckView(Model):
    check: str
    grade: Grade


class DeviceView(Model):
    name: str
    online: bool
    why: str = ""
    title: str = ""


class ProgressiveView(Model):
    """`refused` are the seats whose chip is no bet and must go back."""

    open: bool
    why: str = ""
    chips: int = 0
    refused: tuple[int, ...] = ()


class SessionView(Model):
    """A stay at a seat, from round `first`. `joined` are the other seats of its player."""

    seat: int
    first: int
    card: str | None = None
    average_bet: int | None = None
    joined: tuple[int, ...] = ()


class StaffState(Snapshot):
    table: str
    phase: Phase
    dealer: str | None
    holds: tuple[DeviationView, ...]
    warnings: tuple[DeviationView, ...]
    prizes: tuple[PrizeView, ...]
    devices: tuple[DeviceView, ...]
    closed_spots: tuple[str, ...]
    by_hand: bool
    fault: str | None


class LimitView(Model):
    """A bet's limits in the next round. A supervisor may set any from `lowest` to `highest`."""

    bet: str
    minimum: int
    maximum: int
    usual_minimum: int
    usual_maximum: int
    lowest: int
    highest: int


class DealerState(StaffState):
    """For the terminal. `notice` says why a press or entry was refused, or what has changed.

    `moves` are in pay order. Those of a round that has closed stay until `next_round` or the next
    lock. `allowed` names the commands that this phase admits.
    """

    step: Step
    notice: str | None
    round: RoundView
    checks: tuple[CheckView, ...]
    progressive: ProgressiveView | None
    blind_seats: tuple[int, ...]
    moves: tuple[MoveView, ...] = ()
    allowed: tuple[str, ...] = ()
    sessions: tuple[SessionView, ...] = ()
    limits: tuple[LimitView, ...] = ()


class PitState(StaffState):
    round: int
    rounds_per_hour: int | None
    progressive: ProgressiveView | None = None


class RulingView(Model):
    """`hold` is the id of the deviation that it answered."""

    code: str
    ruling: str
    by: str
    reason: str
    hold: int | None = None
    at_ms: int = 0


class PrizeStepView(Model):
    """`note` is the slip of a prize that was paid, or the reason for rejecting one."""

    seat: int
    title: str
    step: Literal["opened", "verified", "paid", "rejected", "withdrawn"]
    at_ms: int
    by: str | None = None
    cents: int | None = None
    note: str = ""
    by_chip: bool = False


class StakeEntryView(Model):
    seat: int
    bets: tuple[str, ...]
    cents: int
    by: str
    at_ms: int


class RecalledRound(Model):
    """The round as it now stands, with all that was done about it after it closed.

    `showdown` is the results that a void took back.
    """

    round: RoundView
    dealer: str
    checks: tuple[CheckView, ...]
    deviations: tuple[DeviationView, ...]
    rulings: tuple[RulingView, ...]
    closed_ms: int = 0
    moves: tuple[MoveView, ...] = ()
    prizes: tuple[PrizeStepView, ...] = ()
    stakes: tuple[StakeEntryView, ...] = ()
    showdown: RoundView | None = None


class Recall(Snapshot):
    """The last closed rounds, newest first."""

    table: str
    rounds: tuple[RecalledRound, ...]

"""What a table shows, by audience. No field ever holds a hidden card."""

from typing import Literal

from upcard.contract.base import Grade, Level, Model, Phase, Ruling, Snapshot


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
    """The game, limits and paytables in force. `bets` also lists Ante Bonus and envy."""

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
    `waiting` awards must not be paid until a prize's steps are done.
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


class SeatView(Model):
    seat: int
    bets: tuple[BetView, ...] = ()
    decision: Literal["undecided", "play", "fold", "none"] = "none"
    hand: HandView | None = None
    outcome: str | None = None
    payments: tuple[PaymentView, ...] = ()
    total: int | None = None


class RoundView(Model):
    """Seats with a bet, in pay order. A void round's bets are its refunds."""

    number: int
    locked_ms: int = 0
    up_card: str | None = None
    dealer: HandView | None = None
    seats: tuple[SeatView, ...] = ()
    void: bool = False
    unverified: bool = False
    payout_cap: int | None = None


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
    """`rulings` are those that a supervisor may give, the default first."""

    id: int
    code: str
    level: Level
    message: str
    at_ms: int
    seat: int | None = None
    rulings: tuple[Ruling, ...] = ()
    details: tuple[str, ...] = ()


class PrizeView(Model):
    """A jackpot or other large award. It can be rejected at any step."""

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


class CheckView(Model):
    check: str
    grade: Grade


class DeviceView(Model):
    name: str
    online: bool
    why: str = ""


class ProgressiveView(Model):
    """`refused` are the seats whose chip is no bet and must go back."""

    open: bool
    why: str = ""
    chips: int = 0
    refused: tuple[int, ...] = ()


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


class DealerState(StaffState):
    """For the terminal. `notice` says why the last press or entry was refused."""

    step: Step
    notice: str | None
    round: RoundView
    checks: tuple[CheckView, ...]
    progressive: ProgressiveView | None
    blind_seats: tuple[int, ...]


class PitState(StaffState):
    round: int
    rounds_per_hour: int | None


class RulingView(Model):
    code: str
    ruling: str
    by: str
    reason: str


class RecalledRound(Model):
    round: RoundView
    dealer: str
    checks: tuple[CheckView, ...]
    deviations: tuple[DeviationView, ...]
    rulings: tuple[RulingView, ...]


class Recall(Snapshot):
    """The last closed rounds, newest first, as they were shown."""

    table: str
    rounds: tuple[RecalledRound, ...]

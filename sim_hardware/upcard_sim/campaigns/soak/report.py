"""What a run came to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, get_args

Fault = Literal[
    "controller-crash-before-commit",
    "controller-crash-after-commit",
    "controller-kill",
    "controller-failed-commit",
    "pool-crash-before-commit",
    "pool-crash-after-commit",
    "pool-kill",
    "pool-failed-commit",
    "message-lost",
    "message-repeated",
    "message-delayed",
    "message-reordered",
    "broker-restart",
    "partition",
    "device-unplugged",
    "line-noise",
    "shuffler-power-cycle",
    "clock-jump",
    "journal-log-damaged",
    "journal-restored",
    "journal-rolled-back",
    "ledger-log-damaged",
    "ledger-restored",
    "ledger-rolled-back",
    "ledger-replaced",
    "table-twin",
    "pool-twin",
    "wrong-clock",
    "mistake",
    "jackpot",
    "must-hit-by",
]
Checker = Literal[
    "settlement",
    "purses",
    "grades",
    "awards",
    "money",
    "secrecy",
    "replay",
    "liveness",
    "history",
    "reports",
]
# `ruled` was held over innocent chips, and went by the ruling. `unseen` had a mistake that can
# change a result and that its rig may not see, and `blinded` one that was missed while a sensor was
# down. A `lost` one was in play when its journal stepped back.
RoundEnding = Literal["settled", "void", "ruled", "unseen", "blinded", "lost"]
# What the purses were checked after. One round can have several. The last three are the excuses.
Ending = Literal[
    "settled",
    "void-before-results",
    "void-after-results",
    "killed",
    "reduced",
    "reinstated",
    "closed-spot",
    "late-chip",
    "pulled-bet",
    "refused-progressive",
    "prize-paid",
    "prize-rejected",
    "prize-paid-late",
    "prize-rejected-late",
    "win-paid",
    "win-rejected",
    "seat-excused",
    "round-excused",
    "no-results",
]
# What came of the faults that make a second history. Each harmed store is one of the first three.
# A `traceless` one went back with its `.head` file, and nothing else remembered what it lost.
# `prize-paid-twice-blind` was paid again at such a table, before its pool could tell it.
# A twin that is not `twin-stopped` was switched off, because the first went down before they met.
History = Literal[
    "named",
    "nothing-lost",
    "traceless",
    "request-recovered",
    "request-lost-by-both",
    "prize-not-paid-again",
    "prize-paid-twice-blind",
    "prize-settled-by-hand",
    "twin-stopped",
]

FAULTS: tuple[Fault, ...] = get_args(Fault)
CHECKERS: tuple[Checker, ...] = get_args(Checker)
OUTCOMES: tuple[RoundEnding, ...] = get_args(RoundEnding)
ENDINGS: tuple[Ending, ...] = get_args(Ending)
HISTORIES: tuple[History, ...] = get_args(History)


@dataclass(frozen=True, slots=True)
class Violation:
    checker: Checker
    shift: int
    where: str
    what: str

    def __str__(self) -> str:
        return f"{self.checker}: shift {self.shift}, {self.where}: {self.what}"


@dataclass(slots=True)
class SoakReport:
    """`crash_points` name each process, side of a commit and kind of record that a crash met.

    `digest` is of every record and message, so two runs that share it were the same run. Anchors
    and hashes are left out, since their salts are random.
    """

    outcomes: Counter[RoundEnding] = field(default_factory=Counter)
    faults: Counter[Fault] = field(default_factory=Counter)
    crash_points: set[str] = field(default_factory=set)
    violations: list[Violation] = field(default_factory=list)
    digest: str = ""
    rulings: Counter[str] = field(default_factory=Counter)
    cards_asked: int = 0
    endings: Counter[Ending] = field(default_factory=Counter)
    histories: Counter[History] = field(default_factory=Counter)

    @property
    def rounds(self) -> int:
        return self.outcomes.total()

    @property
    def covered(self) -> float:
        """The share of rounds that had to settle as the felt says, or be held."""
        excused = self.outcomes["unseen"] + self.outcomes["blinded"] + self.outcomes["lost"]
        return 1 - excused / (self.rounds or 1)


def combined(reports: Iterable[SoakReport]) -> SoakReport:
    whole, digest = SoakReport(), sha256()
    for report in reports:
        whole.outcomes += report.outcomes
        whole.faults += report.faults
        whole.rulings += report.rulings
        whole.endings += report.endings
        whole.histories += report.histories
        whole.cards_asked += report.cards_asked
        whole.crash_points |= report.crash_points
        whole.violations += report.violations
        digest.update(report.digest.encode())
    whole.digest = digest.hexdigest()[:16]
    return whole

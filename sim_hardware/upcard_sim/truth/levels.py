"""A pool's levels worked out a second time, chip by chip, with none of the pool's code.

Each entry of a ledger is held to the one before it. The order of the requests and the secrets are
taken on trust, since nothing on a felt decides them. So is a level's pot after a rejection, a void
that may have cut into its seed, or a recovered entry, none of which is modelled here.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from upcard.contract.pool import (
    Award,
    Claim,
    Contribute,
    FixedPrizes,
    LevelTerms,
    PoolTerms,
    Reject,
    Reverse,
)
from upcard.pool.book.accounts import Balances
from upcard.pool.book.entries import Changed, Drawn, Entry, Reopen, Served, SettlePrize

# A rate is in millionths, so that amounts are whole in millionths of a cent.
_CENT = 1_000_000


@dataclass(frozen=True, slots=True)
class Prize:
    """A share of a level. `claim` names it in the rulings."""

    table: str
    claim: str
    round: int
    seat: int
    level: str
    cents: int
    by_chip: bool


class _Level:
    """`pot` is what future winners will share, with whatever is above the cap."""

    def __init__(self, terms: LevelTerms) -> None:
        self.terms = terms
        self.secret: Drawn | None = None
        self.pot = terms.seed * _CENT
        self.taken = self.held = self.paid = 0
        self.pot_on_trust = False

    @property
    def cents(self) -> int:
        cap = self.terms.must_hit_by or self.terms.cap
        return min(self.pot // _CENT, cap) if cap else self.pot // _CENT

    def take(self, cents: int) -> None:
        self.pot += cents * self.terms.rate_ppm
        self.taken += cents * (self.terms.rate_ppm + self.terms.reserve_ppm)

    def give_back(self, cents: int) -> None:
        floor = min(self.terms.seed, self.cents)
        self.take(-cents)
        self.pot_on_trust = self.cents < floor

    def pay(self, cents: int) -> None:
        """What that would take from its seed is made up."""
        floor = min(self.terms.seed, self.cents)
        self.pot -= cents * _CENT
        self.paid += cents * _CENT
        self.pot += max(0, floor - self.cents) * _CENT

    def set_aside(self, percent: int) -> int:
        cents = self.cents * percent // 100
        self.pot += (self.terms.seed * (percent == 100) - cents) * _CENT
        return cents

    def figures(self) -> dict[str, int]:
        return {"pot": self.pot, "taken": self.taken, "held": self.held, "paid": self.paid}


class Levels:
    """For terms that never change, and prizes that are not shared. `faults` are in words."""

    def __init__(self, terms: PoolTerms, entries: Iterable[Entry]) -> None:
        self.prizes: dict[tuple[str, str, int], Prize] = {}
        self.faults: list[str] = []
        self._levels = {each.name: _Level(each) for each in terms.levels}
        self._terms = terms
        self._wagered: dict[tuple[str, str], int] = {}
        for entry in entries:
            self.faults += (f"entry {entry.seq}: {fault}" for fault in self._follow(entry))

    @property
    def wins(self) -> list[Prize]:
        return [prize for prize in self.prizes.values() if prize.by_chip]

    def _follow(self, entry: Entry) -> Iterator[str]:
        match entry.event:
            case Drawn() as drawn:
                yield from self._draw(drawn)
            case Changed(change=Reopen()):
                for level in self._levels.values():
                    level.secret = None
            case Changed(change=SettlePrize() as prize):
                yield from self._end(prize.table, prize.claim, prize.seat, paid=prize.paid)
            case Served() as served:
                yield from self._serve(entry.table, served)
                for level in self._levels.values():
                    level.pot_on_trust |= bool(served.recovered)
        for name, level in self._levels.items():
            yield from _compare(level, entry.moved[name].balances)

    def _draw(self, drawn: Drawn) -> Iterator[str]:
        level = self._levels[drawn.level]
        highest = (level.terms.must_hit_by or 0) - 1
        if level.secret or not min(level.cents, highest) <= drawn.secret <= highest:
            yield f"{drawn.level}'s secret is drawn out of its range, or drawn again"
        level.secret = drawn

    def _serve(self, table: str, served: Served) -> Iterator[str]:
        match served.request.body:
            case Contribute() as wager:
                self._wagered[table, served.request.id] = wager.bets * wager.stake
                yield from self._contribute(table, served, wager)
            case Reverse(contribution=undone):
                for level in self._levels.values():
                    level.give_back(self._wagered[table, undone])
            case FixedPrizes(prizes=prizes, envy=envy):
                terms = self._terms
                cents = prizes * (terms.fixed_prizes == "meter") + envy * (terms.envy == "meter")
                self._levels[terms.levels[0].name].pay(cents)
            case Claim() as claim:
                yield from self._claim(table, served, claim)
            case Award(claim=name, seat=seat) | Reject(claim=name, seat=seat) as ruling:
                yield from self._end(table, name, seat, paid=isinstance(ruling, Award))

    def _contribute(self, table: str, served: Served, wager: Contribute) -> Iterator[str]:
        """The wins of a recovered entry were judged when it was first made."""
        due = []
        for name, level in self._levels.items():
            if level.terms.must_hit_by and not (level.secret or served.recovered):
                yield f"chips went into {name} while it had no secret"
            for seat in wager.seats or (0,) * wager.bets:
                level.take(wager.stake)
                if (drawn := level.secret) and level.pot > drawn.secret * _CENT:
                    due.append((name, seat, level.set_aside(100), drawn.secret, drawn.salt))
                    level.secret = None
        given = [(w.level, w.seat, w.cents, w.secret, w.salt) for w in served.wins or ()]
        if given != due and not served.recovered:
            yield f"the wins are {_in_words(given)}, where {_in_words(due)} is due"
        for win in served.wins or ():
            opened = sha256(f"{win.level} {win.secret} {win.salt}".encode()).hexdigest()
            if opened not in (served.commitments or ()):
                yield f"{win.level}'s secret is not the one that was committed to"
            self._note(Prize(table, win.claim, wager.round, win.seat, win.level, win.cents, True))

    def _claim(self, table: str, served: Served, claim: Claim) -> Iterator[str]:
        for hit, cents in zip(claim.hits, served.amounts or (), strict=True):
            due = self._levels[hit.level].set_aside(hit.percent)
            if cents != due and not served.recovered:
                yield f"seat {hit.seat} gets {cents} cents of {hit.level}, where {due} is due"
            name = served.request.id
            self._note(Prize(table, name, claim.round, hit.seat, hit.level, cents, False))

    def _note(self, prize: Prize) -> None:
        self.prizes[prize.table, prize.claim, prize.seat] = prize
        self._levels[prize.level].held += prize.cents * _CENT

    def _end(self, table: str, claim: str, seat: int, *, paid: bool) -> Iterator[str]:
        if (prize := self.prizes.get((table, claim, seat))) is None:
            yield f"seat {seat}'s prize is ruled on, and was never won"
            return
        level = self._levels[prize.level]
        level.held -= prize.cents * _CENT
        level.paid += prize.cents * _CENT * paid
        level.pot_on_trust = not paid
        if prize.cents and not paid:
            level.secret = None


def _compare(level: _Level, has: Balances) -> Iterator[str]:
    """The level then goes on from the ledger's figures, so that one fault is told once."""
    pot = has.meter + has.overflow
    if level.pot_on_trust:
        level.pot, level.pot_on_trust = pot, False
    found = {"pot": pot, "taken": -has.players, "held": has.held, "paid": has.paid}
    for what, due in level.figures().items():
        if found[what] != due:
            yield f"{level.terms.name}'s {what} is {found[what]} millionths, where {due} is due"
    level.pot, level.taken, level.held, level.paid = found.values()
    if has.meter // _CENT != level.cents:
        yield f"{level.terms.name} shows {has.meter // _CENT} cents, where {level.cents} is due"


def _in_words(wins: Sequence[tuple[str, int, int, int, str]]) -> str:
    said = (f"{level} to seat {seat} at {cents} cents" for level, seat, cents, *_ in wins)
    return " and ".join(said) or "none"

"""What the pool remembers. It follows from the ledger's entries alone, through `evolve`."""

from collections import deque
from dataclasses import dataclass

from upcard.contract.pool import Award, Claim, Contribute, HeardPrize, MeterHit, Reject, Request
from upcard.pool.book.accounts import Balances
from upcard.pool.book.earmarks import OpenEarmark
from upcard.pool.book.entries import (
    Adjust,
    Broken,
    Changed,
    ClearAlarms,
    Drawn,
    Entry,
    GiveUp,
    Moved,
    Opened,
    PoolAlarm,
    Refusal,
    Reopen,
    Served,
    SetTerms,
    SettlePrize,
    Standing,
)
from upcard.pool.book.levels import Level, Retired
from upcard.pool.book.moves import Funds, Moves
from upcard.pool.book.terms import Terms

# Of each table, for one that has lost them. Far more than come between two backups.
SETTLED_KEPT = 20

Ruling = Award | Reject | SettlePrize


@dataclass(frozen=True, slots=True)
class OpenAlarm:
    seq: int
    at_ms: int
    table: str
    code: str
    message: str


class PoolState:
    def __init__(self, opened: Opened) -> None:
        self.opened = opened
        self.terms = opened.terms
        self.seq = 0
        self.levels: dict[str, Level] = {}
        self.retired: list[Retired] = []
        # A round may have been locked under any terms that were ever in force.
        self.stakes: set[int] = set()
        self.shares: set[tuple[str, int, str]] = set()
        self.standings: dict[str, Standing] = {}
        self.admitted: set[str] = set()
        self.earmarks: list[OpenEarmark] = []
        self.settled: dict[str, deque[HeardPrize]] = {}
        self.alarms: list[OpenAlarm] = []
        # By the table that found each, or "" for the pool. While there is one, no money moves.
        self.breaks: dict[str, Broken] = {}
        self.era = 0
        # Requests that the ledger cannot find, and that two people chose to go on without.
        self.given_up: set[tuple[str, str]] = set()
        # When release 1 last restored it, if people then made the loss good by hand, as it asked.
        self.made_good_ms = self._restored_ms = 0
        self._break_seqs: set[int] = set()

    @property
    def balances(self) -> Balances:
        """The top level's."""
        return self.levels[self.terms.name].balances

    def funds(self) -> Funds:
        return {name: Moves(level.balances, level.terms) for name, level in self.levels.items()}

    def commitments(self) -> tuple[str, ...]:
        return tuple(level.draw.commitment for level in self.levels.values() if level.draw)

    def all_levels(self) -> list[Level]:
        """Those in force, and then any that have retired."""
        return [*self.levels.values(), *(each.level for each in self.retired)]

    def retirement(self, level: str) -> Retired:
        """The latest, since a name can be used again."""
        return {each.level.terms.name: each for each in self.retired}[level]

    def heir_of(self, level: str) -> str:
        """The level that now has this one's money."""
        while level not in self.levels:
            level = self.retirement(level).heir
        return level

    def earmark(self, table: str, claim: str, seat: int) -> OpenEarmark | None:
        for earmark in self.earmarks:
            if (earmark.table, earmark.claim) == (table, claim) and seat in earmark.seats:
                return earmark
        return None

    def emptied_since(self, level: str, seq: int) -> bool:
        """Whether a claim on the whole level has come with entry `seq` or after, and stands."""
        claims = (each.turn[0] for each in self._earmarks_on(level) if each.whole)
        return max((self.levels[level].emptied_seq, *claims)) >= seq

    def pending(self) -> list[MeterHit]:
        return [
            earmark.hit(seat, self.standings[earmark.table].name)
            for earmark in self.earmarks
            for seat in earmark.seats
        ]

    def evolve(self, entry: Entry) -> None:
        match entry.event:
            case Opened(terms=terms):
                self._adopt(terms)
            case Changed(change=SetTerms(terms=terms, heir=heir)):
                kept = {each.name for each in terms.levels}
                self.retired += [
                    level.retire(heir or terms.name, entry.moved[name])
                    for name, level in self.levels.items()
                    if name not in kept
                ]
                self._adopt(terms)
            case Drawn() as drawn:
                self.levels[drawn.level].draw = drawn
            case Changed(change=ClearAlarms(through=through)):
                self.alarms = [alarm for alarm in self.alarms if alarm.seq > through]
            case Changed(change=Adjust()) if not self.era:
                self.made_good_ms = self._restored_ms
            case Changed(change=SettlePrize() as prize):
                self._settle(prize.table, prize, entry.at_ms, paid=prize.paid)
            case Changed(change=GiveUp(table=table, request=request)):
                self.given_up.add((table, request))
            case Changed(change=Reopen() as reopen):
                self._reopen(reopen)
            case Broken(code=code, message=message) as broken:
                self.breaks[entry.table] = broken
                self._break_seqs.add(entry.seq)
                self.alarms.append(OpenAlarm(entry.seq, entry.at_ms, entry.table, code, message))
            case Standing() as standing:
                self._note_standing(entry.table, standing)
            case PoolAlarm(code=code, message=message) | Refusal(code=code, message=message):
                self._restored_ms = entry.at_ms if code == "restored" else self._restored_ms
                self.alarms.append(OpenAlarm(entry.seq, entry.at_ms, entry.table, code, message))
            case Served() as served:
                self._note_served(entry, served)
        self.catch_up(entry)

    def catch_up(self, entry: Entry) -> None:
        """All that an entry changes, unless it is lasting."""
        self.seq = entry.seq
        for name, moved in entry.moved.items():
            if level := self.levels.get(name):
                level.take(moved)

    def _earmarks_on(self, level: str) -> list[OpenEarmark]:
        return [earmark for earmark in self.earmarks if earmark.level == level]

    def _adopt(self, terms: Terms) -> None:
        self.terms = terms
        self.stakes.add(terms.stake)
        self.shares.update((*share, terms.level_of(share[0])) for share in terms.shares.items())
        before, self.levels = self.levels, {}
        for each in terms.levels:
            level = self.levels[each.name] = before.get(each.name) or Level(each)
            if each.must_hit_by != level.terms.must_hit_by:
                level.draw = None
            level.terms = each

    def _reopen(self, reopen: Reopen) -> None:
        self.alarms = [alarm for alarm in self.alarms if alarm.seq not in self._break_seqs]
        self.breaks, self._break_seqs, self.era = {}, set(), reopen.era
        self.given_up.update(reopen.given_up)
        # The lost entries may have disclosed these, or passed them.
        for level in self.levels.values():
            level.draw = None

    def _note_standing(self, table: str, standing: Standing) -> None:
        self.standings[table] = standing
        if standing.code is None:
            self.admitted.add(table)
        elif standing.code in ("simulated-table", "live-table"):
            # Any other refusal leaves it admitted, to land the money of rounds that it had locked.
            self.admitted.discard(table)

    def _note_served(self, entry: Entry, served: Served) -> None:
        match served.request.body:
            case Claim(round=number) | Contribute(round=number):
                self.earmarks += [
                    OpenEarmark.of(earmark, entry, place, served.request.id, number)
                    for place, earmark in enumerate(served.holds or ())
                ]
                for win in served.wins or ():
                    self.levels[win.level].draw = None
            case Award() | Reject() as ruling:
                paid = isinstance(ruling, Award)
                self._settle(entry.table, ruling, entry.happened_ms, paid=paid, by=served.request)
            case _ if self.earmarks:
                for level, moved in entry.moved.items():
                    self._note_top_up(level, moved)

    def _settle(
        self, table: str, ruling: Ruling, at_ms: int, *, paid: bool, by: Request | None = None
    ) -> None:
        earmark = self.earmark(table, ruling.claim, ruling.seat)
        if earmark is None:
            raise LookupError(f"entry {self.seq + 1} settles a prize that was never set aside")
        level = self.levels[earmark.level]
        if paid:
            level.hits.appendleft(earmark.hit(ruling.seat, self.standings[table].name, at_ms))
            level.last_paid_turn = max(level.last_paid_turn, earmark.turn)
            earmark.part_paid = True
            if earmark.whole:
                level.emptied_seq = max(level.emptied_seq, earmark.turn[0])
        else:
            for later in self._earmarks_on(earmark.level):
                later.undercut |= later.turn >= earmark.turn
        self.settled.setdefault(table, deque(maxlen=SETTLED_KEPT)).append(
            HeardPrize(
                claim=earmark.claim,
                round=earmark.round,
                seat=ruling.seat,
                cents=earmark.seats.pop(ruling.seat),
                outcome="paid" if paid else "rejected",
                ruling=by,
            )
        )
        if not earmark.seats:
            self.earmarks.remove(earmark)

    def _note_top_up(self, level: str, moved: Moved) -> None:
        earmark = next((each for each in reversed(self._earmarks_on(level)) if each.whole), None)
        if earmark and earmark.turn[0] >= self.levels[level].emptied_seq:
            earmark.top_up(moved)

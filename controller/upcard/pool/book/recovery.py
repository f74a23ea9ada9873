"""Enters again the requests that a ledger lost, from what their tables were told."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from upcard.contract.pool import Answer, Award, Claim, Contribute, Request, Reverse
from upcard.game.currencies import format_in, restated
from upcard.pool.book.accounts import JACKPOT, UNITS_PER_CENT, Reason
from upcard.pool.book.book import Book
from upcard.pool.book.continuity import Committed
from upcard.pool.book.entries import Entry, Recovered, Refusal, Reopen, Standing

# Of one table's refusals for one cause. A lost stake refuses every round, and one entry has them.
_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Lost:
    """A request that the pool carried out. The times are those of the table's two records."""

    table: str
    request: Request
    answer: Answer
    asked_ms: int
    answered_ms: int


@dataclass(slots=True)
class Tally:
    """One table's. `bets` are net of voids, and with `prizes` are in cents."""

    requests: int = 0
    bets: int = 0
    prizes: int = 0


@dataclass(slots=True)
class _Alike:
    named: list[str] = field(default_factory=list)
    more: int = 0


@dataclass
class Recovery:
    """Give it each lost request in the order that the pool first served them."""

    book: Book
    ledger: Committed
    at_ms: int
    tallies: dict[str, Tally] = field(default_factory=dict)
    # Each table's latest request, if that could not be entered.
    _given_up: dict[str, str] = field(default_factory=dict)
    _met: set[str] = field(default_factory=set)
    _era: int = 0
    _refused: dict[tuple[str, str, Hashable], _Alike] = field(default_factory=dict)
    _unrecovered: list[str] = field(default_factory=list)
    _drift: tuple[int, int] = (0, 0)

    def enter(self, lost: Lost) -> None:
        book, table, body, at_ms = self.book, lost.table, lost.request.body, self.at_ms
        if table not in book.state.admitted:
            book.note(table, Standing(name=table), at_ms)
        if (broken := book.state.breaks.get(table)) and broken.request == lost.request.id:
            self._met.add(table)
        answer = lost.answer
        told = Recovered(
            asked_ms=lost.asked_ms,
            amounts=answer.amounts,
            wins=answer.wins,
            commitments=answer.commitments,
        )
        entry, alarm = book.decide(table, lost.request, at_ms, told)
        if isinstance(entry.event, Refusal):
            self._given_up[table] = lost.request.id
            self._note_refusal(lost, entry.event)
            return
        self._given_up.pop(table, None)
        tally = self.tallies.setdefault(table, Tally())
        book.enter(entry, alarm)
        tally.requests += 1
        if isinstance(body, Contribute):
            tally.bets += body.bets * body.stake
        elif isinstance(body, Reverse):
            tally.bets -= book.wagered(table, body)
        elif isinstance(body, Award):
            tally.prizes += _moved_for("award", entry)
        self._compare(lost, entry)

    def reopening(self, doubts: Iterable[str]) -> Reopen:
        """What two people must agree to. `doubts` are sentences about the journals."""
        state = self.book.state
        ahead = [
            (table, request)
            for table, broken in state.breaks.items()
            if (request := broken.request) and table not in self._met
            if not self.ledger.has_served(table, request)
        ]
        unfound = [
            f"{table} remembers request {request}, which is in no journal here. Back it up again."
            for table, request in ahead
        ]
        heard = [broken.head.era for broken in state.breaks.values() if broken.head]
        return Reopen(
            # With the time, since an earlier recovery of this backup may have left no trace here.
            era=max(state.era, self._era, *heard, self.at_ms // 1000) + 1,
            requests=sum(tally.requests for tally in self.tallies.values()),
            given_up=(*ahead, *self._given_up.items()),
            unrecovered=(*doubts, *unfound, *self._shortfalls()),
        )

    def _shortfalls(self) -> list[str]:
        lines = [*self._unrecovered]
        for (table, code, _), alike in self._refused.items():
            lines += alike.named
            if alike.more:
                lines.append(f"{table}: {alike.more:,} more refused as {code}.")
        for account, cents in zip(("meter", "reserve"), self._drift, strict=True):
            if cents:
                way = "above" if cents > 0 else "below"
                lines.append(
                    f"The {account} is {self._money(abs(cents))} {way} what the pool last told a "
                    "table. Look for a lost adjustment or change of terms, or a missing journal."
                )
        held = sum(hit.cents for hit in self.book.state.pending())
        if held and self._drift[0] > 0:
            lines.append(
                f"The meter's figure counts {self._money(held)} that is set aside. Adjust nothing "
                "for a prize that is: if it was paid, close it at its table or with --paid."
            )
        return lines

    def _compare(self, lost: Lost, entry: Entry) -> None:
        if made_up := _moved_for("adjustment", entry):
            promised = sum((*lost.answer.amounts, *(win.cents for win in lost.answer.wins)))
            self._unrecovered.append(
                f"{lost.table} was promised {self._money(promised)}, and the house "
                f"made up the {self._money(made_up)} that the meter lacked."
            )
        if (told := lost.answer.entered) is None:
            return
        self._era = max(self._era, told.era)
        # The balances of an earlier era say nothing of a meter that has been played on since.
        if told.era >= self.book.state.era:
            reserve = entry.cents("reserve")
            self._drift = entry.cents(*JACKPOT) - told.jackpot, reserve - told.reserve

    def _note_refusal(self, lost: Lost, refusal: Refusal) -> None:
        alike = self._refused.setdefault((lost.table, refusal.code, _terms_of(lost)), _Alike())
        if len(alike.named) < _MOST_NAMED:
            why = restated(refusal.message, self.book.state.opened.currency)
            alike.named.append(f"{lost.table}'s request {refusal.request.id}: {why}")
        else:
            alike.more += 1

    def _money(self, cents: int) -> str:
        return format_in(cents, self.book.state.opened.currency)


def _terms_of(lost: Lost) -> Hashable:
    """What it needs the ledger to have. Requests that differ in this need different remedies."""
    match lost.request.body:
        case Contribute(stake=stake):
            return stake, frozenset(win.level for win in lost.answer.wins)
        case Claim(hits=hits):
            return frozenset((hit.line, hit.percent, hit.level) for hit in hits)
    return None


def _moved_for(reason: Reason, entry: Entry) -> int:
    transfers = (transfer for level in entry.moved.values() for transfer in level.transfers)
    return sum(each.units for each in transfers if each.reason == reason) // UNITS_PER_CENT

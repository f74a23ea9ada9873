"""Jackpots, other awards that needed a supervisor, and every award with a tax flag."""

from upcard.audit.output.document import Cell, Cents, Exhibit, Marked, Row
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.summaries import Summary
from upcard.game.bets import Bet
from upcard.game.paytables import EVEN_MONEY
from upcard.game.results import Payment, SeatResult
from upcard.game.wording import bet_title
from upcard.journal.records import Record
from upcard.round.events.base import Event
from upcard.round.events.progressive import PrizePaid, PrizeRejected
from upcard.round.prizes.awards import won
from upcard.round.values import Prize

_FLAG, _UNKNOWN = Marked("yes", "bad"), Marked("check", "fair")


class Prizes(Part):
    """A prize counts on the day that it is paid or rejected, and any other award with its round."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._rows: list[tuple[int, Row]] = []
        self._ended: set[str] = set()
        self._unpaid: dict[str, tuple[int, Row]] = {}
        self._paid = self._from_meter = 0
        self.flags = 0

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        if not isinstance(event, PrizePaid | PrizeRejected):
            return
        if record.at_ms < self.scope.period.end_ms:
            self._ended.add(event.prize)
            self._unpaid.pop(event.prize, None)
        if record.at_ms not in self.scope.period:
            return
        where = record.at_ms, summary.table, event.round, event.seat, event.title
        if isinstance(event, PrizeRejected):
            how = f"Rejected by {event.by.name}: “{event.reason}”"
            self._rows.append(self._row(*where, None, None, None, how))
        elif event.cents:
            names = dict.fromkeys((event.verified_by.name, event.approved_by.name))
            self._add(*where, event.cents, event.meter_cents, event.reportable, event.slip, *names)

    def count(self, summary: Summary) -> None:
        for prize in summary.prizes.values():
            if prize.id not in self._ended and prize.bets:
                where = summary.locked_ms, summary.table, prize.round, prize.seat, prize.title
                self._unpaid[prize.id] = self._row(*where, None, None, None, "Not paid by the end")
        by_seat = {prize.seat: prize for prize in summary.prizes.values()}
        for result in summary.settlement.seats if summary.settlement else ():
            self._count_seat(summary, result, by_seat.get(result.seat))

    def _count_seat(self, summary: Summary, result: SeatResult, prize: Prize | None) -> None:
        flagged = summary.settled.reportable if summary.settled else ()
        multiple = summary.rules.awards.tax_multiple if summary.rules else 0
        awards: dict[Bet, list[Payment]] = {}
        for payment in result.payments:
            if payment.result == "win" and not (prize and payment.bet in prize.bets):
                awards.setdefault(payment.bet, []).append(payment)
        for bet, payments in awards.items():
            first = payments[0]
            # From the paytable, as the words in a settlement are no evidence.
            lines = summary.rules.game.lines(bet) if summary.rules else ()
            line = next((line for line in lines if line.key == first.line), EVEN_MONEY)
            title = f"{line.title} ({bet_title(bet)})" if line.title else bet_title(bet)
            where = summary.locked_ms, summary.table, summary.number, result.seat, title
            if (result.seat, bet) in flagged:
                self._add(*where, sum(won(payment) or 0 for payment in payments), 0, True, "")
            elif first.net is None and first.odds and 0 < multiple * first.odds[1] <= first.odds[0]:
                how = f"Paid {line.pays} on a stake that was not entered"
                self._rows.append(self._row(*where, None, None, _UNKNOWN, how))

    def _add(
        self,
        at_ms: int,
        table: str,
        round: int,
        seat: int,
        title: str,
        cents: int,
        meter_cents: int,
        flag: bool,
        slip: str,
        *names: str,
    ) -> None:
        self._paid += cents
        self._from_meter += meter_cents
        self.flags += flag
        how = f"Slip “{slip}”: {' and '.join(names)}" if names else "Paid by the dealer"
        cells = Cents(cents), Cents(meter_cents), _FLAG if flag else None, how
        self._rows.append(self._row(at_ms, table, round, seat, title, *cells))

    def _row(self, at_ms: int, *cells: Cell) -> tuple[int, Row]:
        return at_ms, (self.scope.moment(at_ms), *cells)

    def exhibits(self) -> list[Exhibit]:
        timed = sorted((*self._rows, *self._unpaid.values()), key=lambda pair: pair[0])
        rows = [row for _, row in timed]
        if rows:
            sums = Cents(self._paid), Cents(self._from_meter)
            rows.append(("Total", None, None, None, None, *sums, None, None))
        heads = ("Time", "Table", "Round", "Seat", "Award", "Paid", "Off meter", "Tax flag", "How")
        total = frozenset({len(rows) - 1})
        return [Exhibit("Jackpots and tax flags", heads, rows, strong=total)]

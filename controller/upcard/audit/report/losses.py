"""Journals that stepped back: what was found, who accepted it, and what only one side has."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from upcard.audit.output.document import Cents, Exhibit, Row, counted
from upcard.audit.recall.moments import person
from upcard.audit.report.part import Part, Scope
from upcard.audit.report.reconciliation import Reconciliation, Unmatched
from upcard.audit.sources.summaries import Summary
from upcard.contract.pool import Award
from upcard.game.wording import listed
from upcard.journal.records import Record
from upcard.round.events.base import Event
from upcard.round.events.losses import HistoryLost, LossAccepted

_AT_THE_POOL = (
    "Entered by the pool, and in no journal here. Rounds with no such money leave no trace."
)
_AT_THE_TABLE = (
    "In a journal, but refused by the pool, or lost by its ledger and not recovered. A round that "
    "was closed again at another amount is in both lists."
)


class Losses(Part):
    """A loss is told on the day it is found, and its money on the day that it is unexplained."""

    def __init__(self, scope: Scope, money: Reconciliation) -> None:
        super().__init__(scope)
        self._money = money
        self._rows: list[Row] = []
        self._tables: dict[str, None] = {}

    def see(self, record: Record, event: Event, summary: Summary) -> None:
        if not isinstance(event, HistoryLost | LossAccepted) or record.seq not in self.seqs:
            return
        where = self.scope.moment(record.at_ms), summary.table, summary.number
        if isinstance(event, HistoryLost):
            self._tables[summary.table] = None
            self._rows += [(*where, found) for found in event.found]
        else:
            self._rows.append((*where, f"Accepted by {person(event.by)}: “{event.reason}”"))

    @property
    def warnings(self) -> Iterator[str]:
        if self._tables:
            tables = listed(self._tables)
            yield f"The journal of {tables} has lost history. Its lost rounds are not counted."
        for table, round, (first, second) in self._money.paid_twice:
            slips = f"slips “{first}” and “{second}”"
            yield f"A prize of {table}'s round {round} was paid twice, on {slips}."

    def exhibits(self) -> list[Exhibit]:
        exhibits = [
            Exhibit("Lost history", ("Time", "Table", "Round", "What"), self._rows),
            _one_sided("Only the pool has", self._money.only_at_pool(), _AT_THE_POOL),
            _one_sided("Only the table has", self._money.only_at_table, _AT_THE_TABLE),
        ]
        return [exhibit for exhibit in exhibits if exhibit.rows]


def _one_sided(title: str, unmatched: Iterable[Unmatched], note: str) -> Exhibit:
    account = attrgetter("account")
    by_account = groupby(sorted(unmatched, key=account), account)
    rows = [(*where, *row) for where, alike in by_account for row in _rows([*alike])]
    return Exhibit(title, ("Table", "Money", "What", "Amount"), rows, note)


def _rows(alike: list[Unmatched]) -> Iterator[Row]:
    """One table's money of one kind: each slip by itself, and the rest together."""
    rest = [each for each in alike if not isinstance(each.request.body, Award)]
    for each in alike:
        if isinstance(award := each.request.body, Award):
            what = f"Slip “{award.slip}”, for seat {award.seat} in round {award.round}"
            yield f"{what}, approved by staff id {award.approved_by}", Cents(each.cents)
    if cents := sum(each.cents for each in rest):
        rounds = sorted({each.round for each in rest})
        which = f"{rounds[0]} to {rounds[-1]}" if len(rounds) > 1 else rounds[0]
        yield f"{counted(len(rounds), 'round')}: {which}", Cents(cents)

"""No day's report leaves money unexplained, but what it lists, and it lists only what was lost."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path

from upcard.audit.output.document import Cents, Document, Row
from upcard.audit.output.terminal import Advance
from upcard.audit.report.assemble import report
from upcard.audit.sources.days import Calendar, calendar_for
from upcard.audit.sources.shelf import open_shelf
from upcard.records.timeline import Timeline
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker
from upcard_sim.campaigns.soak.checkers.lost_money import LostMoney, Money
from upcard_sim.campaigns.soak.notebook import Notebook

_BETS, _METER, _FIXED = "Progressive bets", "Meter prizes", "Fixed prizes and envy"
_POOLS, _TABLES = "Only the pool has", "Only the table has"

# By table, and by kind of money.
Totals = Counter[tuple[str, str]]


def check_reports(stores: Sequence[Path], history: HistoryChecker, notebook: Notebook) -> None:
    sides = {_POOLS: LostMoney.only_at_the_pool, _TABLES: LostMoney.only_at_the_table}
    listed = {title: Totals() for title in sides}
    # A prize that was paid twice is rightly unexplained.
    blind = {(name, _METER) for name, table in history.tables.items() if table.blind}
    for day in _daily_reports(stores):
        today = {title: _listed(day, title) for title in sides}
        for title, totals in today.items():
            listed[title].update(totals)
        for table, money, *_, cents in rows_of(day, "Tables against the pool"):
            account = str(table), str(money)
            left = amount(cents) - today[_POOLS][account] + today[_TABLES][account]
            if left and account not in blind:
                what = f"{money} at {table}: {left} cents are unexplained, and not listed"
                notebook.complain("reports", day.title, what)
        if not rolls_forward(day):
            notebook.complain("reports", day.title, "the meter does not roll forward")
    for title, truth in sides.items():
        said = listed[title]
        lost = _by_account({name: truth(LostMoney(history, name)) for name in history.tables})
        for account in sorted({*said, *lost} - blind):
            if said[account] != lost[account]:
                what = f"{account[1]}: {said[account]} cents are listed, of {lost[account]} lost"
                notebook.complain("reports", f"{account[0]}, “{title}”", what)


def _listed(day: Document, title: str) -> Totals:
    totals = Totals()
    for table, money, _, cents in rows_of(day, title):
        totals[str(table), str(money)] += amount(cents)
    return totals


def _daily_reports(stores: Sequence[Path]) -> Iterator[Document]:
    with open_shelf(stores) as shelf:
        ledgers, tables = [copies[0] for copies in shelf.ledgers.values()], shelf.tables()
        calendar = calendar_for(shelf.owners, None, None)
        logs = [(each.timeline, each.last) for each in tables]
        logs += [(each.timeline, each.head[0]) for each in ledgers]
        for day in sorted({day for log in logs for day in _days(*log, calendar)}):
            yield report(tables, ledgers, shelf.first_heads, calendar, (day, day), no_progress)


def _days(timeline: Timeline, last: int, calendar: Calendar) -> Iterator[date]:
    seq = 1
    while seq <= last:
        yield (day := calendar.day_of(timeline.filed_ms(seq)))
        seq = max(seq + 1, calendar.days(day, day).records_of(timeline).stop)


def _by_account(by_table: Mapping[str, Money]) -> Totals:
    totals = Totals()
    for name, money in by_table.items():
        totals[name, _BETS], totals[name, _METER] = money.bets, money.awards
        totals[name, _FIXED] = money.prizes + money.envy
    return totals


def rolls_forward(day: Document) -> bool:
    left = [funds for name, *funds in rows_of(day, "Meter roll-forward") if name == "Unexplained"]
    return not any(amount(fund) for funds in left for fund in funds)


def rows_of(day: Document, title: str) -> list[Row]:
    return [row for each in day.exhibits if each.title.startswith(title) for row in each.rows]


def amount(cell: object) -> int:
    if not isinstance(cell, Cents):
        raise TypeError(f"the report has {cell!r} where an amount is due")
    return cell.amount


@contextlib.contextmanager
def no_progress(_what: str, _total: int) -> Iterator[Advance]:
    yield lambda *_: None

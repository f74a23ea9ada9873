"""Holds the office to the PCs' own files, and to what happened on the felt."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sqlalchemy import select

from upcard.audit.output.document import Document, in_words
from upcard.audit.report.assemble import report
from upcard.audit.sources.days import calendar_for
from upcard.audit.verify.run import verify
from upcard.cli.sources import open_sources
from upcard.game.money import format_money
from upcard.office.copies.index import Wanted, find
from upcard.office.copies.store import RECIPES, TABLES
from upcard.office.store.database import Database
from upcard.office.store.schema import copies
from upcard.records.errors import StoreRefused
from upcard.records.sqlite.formats import JOURNAL_FILE, LEDGER_FILE
from upcard.records.sqlite.store import SqliteStore
from upcard.records.store import FIRST, LAST
from upcard_sim.campaigns.soak.checkers.reports import amount, no_progress, rolls_forward, rows_of
from upcard_sim.floor import POOL_ID

_RECONCILIATION = "Tables against the pool"


@dataclass(frozen=True)
class Truth:
    """Of one table, by the simulator. `void` says of each round whether it was."""

    void: Mapping[int, bool]
    bets_cents: int
    fixed_cents: int
    slips_cents: int


@dataclass(frozen=True)
class Auditor:
    """`stores` has each table's journal and the pool's ledger, by id. Each check yields faults."""

    office: Path
    database: Database
    stores: Mapping[str, Path]
    days: tuple[date, date]

    def at_the_end(self, truths: Mapping[str, Truth]) -> Iterator[str]:
        yield from self.records()
        yield from self.index(truths)
        yield from self.verification()
        try:
            ours, theirs = self._report([self.office]), self._report([*self.stores.values()])
        except StoreRefused as error:
            yield f"report: {error}"
            return
        yield from _differences(ours, theirs)
        yield from _unexplained(ours, "at the end")
        yield from _against_the_felt(ours, truths)

    def in_mid_day(self) -> Iterator[str]:
        yield from _unexplained(self._report([self.office]), "in mid-day")

    def records(self) -> Iterator[str]:
        """Every row that the office's tables have of a PC, in whichever copy."""
        for owner, path in self.stores.items():
            kind, form = ("pool", LEDGER_FILE) if owner == POOL_ID else ("table", JOURNAL_FILE)
            with contextlib.closing(SqliteStore.to_read(path, form)) as store:
                due = Counter(store.read(FIRST, LAST, {}, LAST, back=False))
            table = TABLES[kind]
            rows = select(*(table.c[name] for name in RECIPES[kind].columns))
            rows = rows.join(copies, copies.c.copy == table.c.copy).where(copies.c.owner == owner)
            with self.database.reading() as connection:
                held = Counter(map(tuple, connection.execute(rows)))
            for odd, what in ((due - held, "lacks"), (held - due, "has a second or another")):
                if odd:
                    first = min(columns[0] for columns in odd)
                    yield f"records: the office {what} record {first} of {owner}, of {odd.total()}"

    def index(self, truths: Mapping[str, Truth]) -> Iterator[str]:
        for table, truth in truths.items():
            for void, what in ((False, "round"), (True, "void round")):
                due = Counter(number for number, was in truth.void.items() if was or not void)
                with self.database.reading() as connection:
                    hits = find(connection, Wanted(table=table, void=void), limit=LAST)
                found = Counter(each.cursor.number for each in hits)
                for n in sorted((found - due) | (due - found)):
                    yield f"index: {table}'s {what} {n} is found {found[n]} times, not {due[n]}"

    def verification(self) -> Iterator[str]:
        with open_sources([self.office]) as shelf:
            yield from (
                f"verify: {each}" for each in verify(shelf, no_progress, partial=False).faults
            )

    def _report(self, sources: Sequence[Path]) -> Document:
        with open_sources(sources) as shelf:
            ledgers = [each[0] for each in shelf.ledgers.values()]
            calendar = calendar_for(shelf.owners, None, None)
            return report(
                shelf.tables(), ledgers, shelf.first_heads, calendar, self.days, no_progress
            )


def _differences(ours: Document, theirs: Document) -> Iterator[str]:
    if (ours.facts, ours.warnings) != (theirs.facts, theirs.warnings):
        yield "report: the office's facts or warnings are not those of the PCs' own files"
    both = (*ours.exhibits, *theirs.exhibits)
    odd = (each.title for each in both if each not in ours.exhibits or each not in theirs.exhibits)
    for title in dict.fromkeys(odd):
        yield f"report: the office's “{title}” is not that of the PCs' own files"


def _unexplained(day: Document, when: str) -> Iterator[str]:
    for table, money, *_, left in rows_of(day, _RECONCILIATION):
        if amount(left):
            yield f"money: {when}, {money} at {table} leave {in_words(left)} unexplained"
    if not rolls_forward(day):
        yield f"money: {when}, the meter does not roll forward"


def _against_the_felt(day: Document, truths: Mapping[str, Truth]) -> Iterator[str]:
    told: Counter[tuple[object, object]] = Counter()
    for table, money, at_table, timing, *_ in rows_of(day, _RECONCILIATION):
        told[table, money] = amount(at_table)
        told[table, "Timing"] += abs(amount(timing))
    for _, table, *_, paid, _, _, how in rows_of(day, "Jackpots"):
        told[table, "Slips"] += amount(paid) if str(how).startswith("Slip") else 0
    for table, truth in truths.items():
        for money, due in (
            ("Progressive bets", truth.bets_cents),
            ("Fixed prizes and envy", truth.fixed_cents),
            ("Slips", truth.slips_cents),
            ("Timing", 0),
        ):
            if told[table, money] != due:
                found, felt = format_money(told[table, money]), format_money(due)
                yield f"money: {money} at {table} are {found} in the report, and {felt} on the felt"

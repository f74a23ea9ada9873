"""One copy, as a store that any reader of a journal or of a ledger can read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, func, select, union_all

from upcard.audit.sources.copied import CopiedJournal, CopiedLedger
from upcard.office.store.database import explained
from upcard.office.store.schema import copies, journal_records, ledger_entries
from upcard.records.errors import ChainBroken, StoreRefused
from upcard.records.recipes import JOURNAL, LEDGER
from upcard.records.store import FIRST, Columns, Head, Match

TABLES = {"table": journal_records, "pool": ledger_entries}
RECIPES = {"table": JOURNAL, "pool": LEDGER}


class Copy(NamedTuple):
    """A row of `copies`. `kind` and `owner` are its PC's, and `log` is its log's id."""

    copy: int
    kind: str
    owner: str
    log: str
    salt: bytes
    base_seq: int
    base_hash: bytes
    head_seq: int
    head_hash: bytes
    parent: int | None
    first_seq: int
    superseded: bool
    parting: int | None
    settled_seq: int
    indexed_seq: int
    trouble: str

    @property
    def base(self) -> Head:
        return self.base_seq, self.base_hash

    @property
    def head(self) -> Head:
        return self.head_seq, self.head_hash

    @property
    def name(self) -> Path:
        """For messages."""
        what = f"{self.owner}'s {RECIPES[self.kind].name} {self.log[:8]}"
        return Path(f"the office's {'superseded ' * self.superseded}copy of {what}")


def find_copies(connection: Connection, *where: ColumnElement[bool]) -> list[Copy]:
    found = connection.execute(select(copies).where(*where).order_by(copies.c.copy))
    return [Copy(*row) for row in found]


def copy_numbered(connection: Connection, number: int) -> Copy | None:
    return next(iter(find_copies(connection, copies.c.copy == number)), None)


class CopyStore:
    """Ends at the head that `copy` had, however much has come since."""

    def __init__(self, connection: Connection, copy: Copy) -> None:
        self.path = copy.name
        self._connection, self._copy, self._table = connection, copy, TABLES[copy.kind]
        self._select = select(*(self._table.c[name] for name in RECIPES[copy.kind].columns))
        self._stretches = sorted(_stretches(connection, copy), key=lambda each: each[1])

    def heading(self) -> Columns | None:
        copy = self._copy
        return (copy.log, copy.owner, copy.salt, *copy.base) if copy.kind == "table" else ()

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        raise StoreRefused(f"{self.path}: only its PC's courier can add to it.")

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        found: list[Columns] = []
        for copy, begins, ends in self._stretches[:: -1 if back else 1]:
            if (within := (max(first, begins), min(last, ends)))[0] > within[1]:
                continue
            with explained(self.path):
                found += self._read(copy, within, match, limit - len(found), back=back)
            if len(found) == limit:
                break
        return found

    def _read(
        self, copy: int, within: tuple[int, int], match: Match, limit: int, *, back: bool
    ) -> list[Columns]:
        table, seq = self._table, self._table.c.seq

        def first_of(query: Select[Any], *where: ColumnElement[bool]) -> Select[Any]:
            query = query.where(table.c.copy == copy, seq.between(*within), *where)
            return query.order_by(seq.desc() if back else seq).limit(limit)

        if table is journal_records and isinstance(kinds := match.get("kind"), Sequence):
            # Asked for whole records in order, a database reads through the journal for a rare
            # kind. Asked for the numbers of one kind, it goes by the index.
            each = (first_of(select(seq), table.c.kind == kind).subquery() for kind in kinds)
            numbers = set(self._connection.scalars(union_all(*map(select, each))))
            chosen = sorted(numbers, reverse=back)[:limit]
            query = self._select.where(table.c.copy == copy, seq.in_(chosen))
        else:
            query = first_of(self._select, *_conditions(table, match))
        return sorted(map(tuple, self._connection.execute(query)), reverse=back)

    def hash_at(self, seq: int) -> bytes | None:
        hashes = (columns[-1] for columns in self.read(seq, seq, {}, 1, back=False))
        return next((each for each in hashes if isinstance(each, bytes)), None)

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        copy, seq, at_ms = (self._table.c[name] for name in ("copy", "seq", "at_ms"))
        ends = select(func.min(seq), func.max(seq)).where(at_ms >= start_ms, at_ms < end_ms)
        with explained(self.path):
            found = [
                end
                for number, first, last in self._stretches
                for end in self._connection.execute(
                    ends.where(copy == number, seq.between(first, last))
                ).one()
                if end is not None
            ]
        return (min(found), max(found)) if found else None

    def close(self) -> None:
        """The connection is its owner's."""


def open_journal(connection: Connection, copy: Copy) -> CopiedJournal:
    return CopiedJournal(_whole(connection, copy), superseded=copy.superseded)


def open_ledger(connection: Connection, copy: Copy) -> CopiedLedger:
    return CopiedLedger(_whole(connection, copy), superseded=copy.superseded)


def _whole(connection: Connection, copy: Copy) -> CopyStore:
    """A chain that has lost its end is otherwise sound."""
    store = CopyStore(connection, copy)
    if copy.head != copy.base and store.hash_at(copy.head_seq) != copy.head_hash:
        raise ChainBroken(store.path, copy.head_seq, "is not the one that the office was sent")
    return store


def _stretches(connection: Connection, copy: Copy) -> Iterator[tuple[int, int, int]]:
    """A copy's own records, and those that it shares with the ones that it superseded."""
    each: Copy | None = copy
    last = copy.head_seq
    while each:
        yield each.copy, each.first_seq if each.parent else FIRST, last
        last = min(last, each.first_seq - 1)
        each = copy_numbered(connection, each.parent) if each.parent else None


def _conditions(table: Table, match: Match) -> Iterator[ColumnElement[bool]]:
    for name, wanted in match.items():
        column = table.c[name]
        if wanted is ...:
            yield column.is_not(None)
        elif wanted is True:
            yield column == wanted
        else:
            yield column == wanted[0] if len(wanted) == 1 else column.in_(wanted)

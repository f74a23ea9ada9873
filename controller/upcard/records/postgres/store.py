"""A log in one schema of a PostgreSQL database."""

import contextlib
import itertools
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, Self

from upcard.records.errors import StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.postgres.ahead import Ahead
from upcard.records.postgres.layouts import Layout
from upcard.records.postgres.lease import Lease, be_sole_cutter, holder
from upcard.records.postgres.session import Session
from upcard.records.store import Columns, Head, Match, Store

_RECORDS_PER_INSERT = 1000

Standing = Literal["absent", "live", "moved"]


class PostgresStore:
    """Only a writer has the `lease`. After StoreLost, what was in memory may be untrue.

    A commit that was cut off may have landed, on the primary alone or on both. So a store never
    connects again: its owner opens another, and reads what is there.
    """

    def __init__(self, session: Session, layout: Layout, lease: Lease | None = None) -> None:
        self.path = session.address.path
        self._session, self._layout, self._lease = session, layout, lease
        self._ahead = Ahead()
        self._before: dict[int, object] = {}
        self._table, self._columns = layout.table, ", ".join(layout.recipe.columns)
        self._insert = _insert_into(layout)

    @classmethod
    def to_look(cls, address: Address, layout: Layout) -> Self:
        """There may be no log there: ask for its `standing`."""
        return cls(Session(address, {}), layout)

    @classmethod
    def to_read(cls, address: Address, layout: Layout) -> Self:
        """Safe beside the writer. Raises a UserError for a missing, moved or newer log."""
        with contextlib.ExitStack() as undo:
            store = undo.enter_context(contextlib.closing(cls.to_look(address, layout)))
            store.check_live()
            undo.pop_all()
            return store

    @classmethod
    def to_replace(cls, address: Address, layout: Layout) -> Self:
        """Keeps any writer out for as long as a copy takes. There may be no log there."""
        with contextlib.ExitStack() as undo:
            session = undo.enter_context(contextlib.closing(Lease(address, expires=False).session))
            be_sole_cutter(session)
            undo.pop_all()
            return cls(session, layout)

    @classmethod
    def to_write(
        cls,
        lease: Lease,
        layout: Layout,
        *,
        begin: Callable[[], tuple[Columns, Iterable[Columns]]] = lambda: ((), ()),
        inspect: Callable[[Store], object] = lambda _: None,
    ) -> Self:
        """The log's one writer, which now owns the lease. The rest is as for SQLite."""
        with contextlib.ExitStack() as undo:
            store = undo.enter_context(contextlib.closing(cls(lease.session, layout, lease)))
            if store.standing() == "absent":
                with store.building(*begin()):
                    pass
            store.check_live()
            lease.keep()
            inspect(store)
            undo.pop_all()
            return store

    def writer(self) -> str | None:
        return holder(self._session)

    def is_occupied(self) -> bool:
        return self._has_schema(self._session.address.schema)

    def standing(self) -> Standing:
        address, layout = self._session.address, self._layout
        if not self.is_occupied():
            return "absent"
        if self._session.run("SELECT current_schema") == [(None,)]:
            raise StoreRefused(f"{address}: this user may not read it. Grant USAGE on the schema.")
        rows = self._session.run("SELECT format, moved FROM standing")
        if len(rows) != 1:
            raise StoreRefused(
                f"{address}: this {layout.name} is damaged (`standing` should have one row). Put "
                "a backup in its place with `upcard restore`."
            )
        [(version, moved)] = rows
        if version > layout.newest:
            raise StoreRefused(
                f"{address}: this {layout.name} has format {version}, from a newer Upcard; this "
                f"one reads up to {layout.newest}. Upgrade Upcard."
            )
        return "moved" if moved else "live"

    def check_live(self) -> None:
        name = self._layout.name
        match self.standing():
            case "absent":
                raise StoreRefused(f"{self.path}: there is no {name}. Check `database`.")
            case "moved":
                raise StoreRefused(
                    f"{self.path}: this {name} was moved to SQLite, and goes on there. Take "
                    "`database` out of the settings of the PC that has it."
                )

    @contextlib.contextmanager
    def building(
        self,
        heading: Columns,
        records: Iterable[Columns],
        stamp: str = "",
        kept: Sequence[Columns] = (),
    ) -> Iterator[str | None]:
        """A new log, which the block can read, and which appears only if the block succeeds.

        With a `stamp`, one that is in the way is renamed, and its new name is yielded.
        """
        run, schema, aside = self._session.run, self._session.address.schema, None
        with self._session.transaction():
            if stamp and self.is_occupied():
                names = (f"{schema}_{stamp}{'+' * clashes}" for clashes in itertools.count())
                aside = next(name for name in names if not self._has_schema(name))
                run(f'ALTER SCHEMA "{schema}" RENAME TO "{aside}"')
            run(f'CREATE SCHEMA "{schema}"; {self._layout.tables}')
            if heading:
                run(f"INSERT INTO heading VALUES ({_marks(heading)})", heading)
            rest = iter(records)
            while some := list(itertools.islice(rest, _RECORDS_PER_INSERT)):
                run(self._insert, _by_column(some))
            run(self._layout.guards)
            for place in range(0, len(kept), _RECORDS_PER_INSERT):
                self._keep(kept[place : place + _RECORDS_PER_INSERT], ())
            yield aside

    @contextlib.contextmanager
    def at_one_moment(self) -> Iterator[None]:
        """For a copy, from under which records could otherwise be archived."""
        with self._session.transaction("ISOLATION LEVEL REPEATABLE READ"):
            yield

    def kept(self) -> "PostgresStore | None":
        layout = self._layout.kept
        if layout and self._session.run(
            "SELECT 1 FROM standing WHERE format >= %s", [layout.version]
        ):
            return PostgresStore(self._session, layout)
        return None

    def retire(self) -> None:
        """It goes on elsewhere, so nothing may open it here again."""
        self._session.run("UPDATE standing SET moved = true")

    def heading(self) -> Columns | None:
        rows = self._session.run("SELECT * FROM heading LIMIT 2") if self._layout.heading else [()]
        return rows[0] if len(rows) == 1 else None

    def append(self, after: Head | None, records: Sequence[Columns]) -> Head | None:
        """Of two writers that name one head, the primary key lets in only the first."""
        if self._lease is None:
            raise TypeError("a reader cannot append")
        self._ahead = Ahead()
        found = self._lease.write(
            f"WITH head AS (SELECT seq, hash FROM {self._table} ORDER BY seq DESC LIMIT 1), "
            f"added AS ({self._insert} WHERE ((SELECT seq FROM head), (SELECT hash FROM head)) "
            "IS NOT DISTINCT FROM (%s, %s)) SELECT * FROM head",
            [*_by_column(records), *(after or (None, None))],
        )
        return found[0] if found else None

    def read_ahead(
        self, columns: tuple[str, ...], keys: Collection[Columns], seqs: Collection[int]
    ) -> None:
        records: dict[Columns, list[Columns]] = {key: [] for key in keys}
        *leading, last = columns
        same = "".join(f"{column} = wanted.{column} AND " for column in leading)
        # Only the keys' own index has this order. With `=` and stale statistics, the planner may
        # walk another for each key.
        nearest = f"{same}{last} >= wanted.{last} ORDER BY {last} LIMIT 1"
        query = (
            f"SELECT * FROM unnest({', '.join(['%s::text[]'] * len(columns))}) "
            f"AS wanted ({', '.join(columns)}), "
            f"LATERAL (SELECT {self._columns} FROM {self._table} WHERE {nearest}) AS found "
            f"WHERE found.{last} = wanted.{last}"
        )
        for row in self._session.run(query, _by_column([*records])) if records else ():
            records[row[: len(columns)]].append(row[len(columns) :])
        numbered = {found[0][0]: found for found in records.values() if found}
        hashes: dict[int, object] = dict.fromkeys([*seqs, *(seq - 1 for seq in numbered)])
        if hashes:
            query = f"SELECT seq, hash FROM {self._table} WHERE seq = ANY(%s)"
            hashes.update(self._session.run(query, [[*hashes]]))
        self._ahead = Ahead(columns, records, numbered, hashes)

    def read(self, first: int, last: int, match: Match, limit: int, *, back: bool) -> list[Columns]:
        if (known := self._ahead.read(first, last, match)) is not None:
            return known
        # Records that are picked out are each checked against the hash before, so bring it along.
        before = f"SELECT hash FROM {self._table} WHERE seq = found.seq - 1" if match else "NULL"
        query = f"SELECT {self._columns}, ({before}) FROM {self._table} AS found"
        query += " WHERE seq BETWEEN %s AND %s"
        values: list[object] = [first, last]
        order = ["seq"]
        for column, wanted in match.items():
            if wanted is True:
                query += f" AND {column}"
            elif wanted is ...:
                query += f" AND {column} IS NOT NULL"
            elif ... in match.values() and len(wanted) == 1:
                # Only the index `by_table` can serve this. With `=`, the planner may walk the
                # whole log for a table that has long been idle.
                order.insert(0, f'{column} COLLATE "C"')
                query += f" AND {order[0]} BETWEEN %s AND %s"
                values += [*wanted, *wanted]
            else:
                query += f" AND {column} IN ({_marks(wanted) or 'NULL'})"
                values += wanted
        by = ", ".join(f"{column} DESC" if back else column for column in order)
        rows = self._session.run(f"{query} ORDER BY {by} LIMIT {limit}", values)
        if match and rows:
            self._before = {row[0] - 1: row[-1] for row in rows}
        return [row[:-1] for row in rows]

    def hash_at(self, seq: int) -> bytes | None:
        query = f"SELECT hash FROM {self._table} WHERE seq = %s"
        known = ChainMap(self._ahead.hashes, self._before)
        rows = [(known[seq],)] if seq in known else self._session.run(query, [seq])
        return rows[0][0] if rows and isinstance(rows[0][0], bytes) else None

    def span(self, start_ms: int, end_ms: int) -> tuple[int, int] | None:
        query = f"SELECT min(seq), max(seq) FROM {self._table} WHERE at_ms >= %s AND at_ms < %s"
        [(first, last)] = self._session.run(query, [start_ms, end_ms])
        return None if first is None else (first, last)

    def close(self) -> None:
        self._session.close()

    def _keep(self, records: Sequence[Columns], instead_of: Collection[int]) -> None:
        """Each is one message, so that a client that freezes is left holding no lock."""
        if (layout := self._layout.kept) is None:
            raise TypeError(f"a {self._layout.name} keeps no archived record")
        if not self.kept():
            self._session.run(layout.as_kept)
        statements: list[str] = []
        values: list[object] = []
        if instead_of:
            statements.append(f"DELETE FROM {layout.table} WHERE seq = ANY(%s)")
            values.append([*instead_of])
        if records:
            statements.append(_insert_into(layout))
            values += _by_column(records)
        self._session.run("; ".join(statements) or "SELECT", values)

    def _has_schema(self, name: str) -> bool:
        return bool(self._session.run("SELECT 1 FROM pg_namespace WHERE nspname = %s", [name]))


def _insert_into(layout: Layout) -> str:
    arrays = ", ".join(f"%s::{each}[]" for each in layout.types)
    return f"INSERT INTO {layout.table} SELECT * FROM unnest({arrays})"


def _by_column(records: Sequence[Columns]) -> list[list[object]]:
    return [*map(list, zip(*records, strict=True))]


def _marks(values: Sequence[object]) -> str:
    return ", ".join(["%s"] * len(values))

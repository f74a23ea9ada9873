"""Dropping a schema's oldest records, beside its writer. Nothing here locks the log's table."""

import contextlib
from collections.abc import Collection, Sequence
from typing import Self

from upcard.records.postgres.address import Address
from upcard.records.postgres.layouts import ARCHIVING, Layout
from upcard.records.postgres.lease import be_sole_cutter, has_older_holder
from upcard.records.postgres.session import Session
from upcard.records.postgres.store import PostgresStore
from upcard.records.store import FIRST, Columns


class PostgresCutter(PostgresStore):
    """Only one at a time has a schema. It cannot append."""

    _dropped = FIRST

    @classmethod
    def beside_the_writer(cls, address: Address, layout: Layout) -> Self:
        # Waiting for the replica keeps it from falling behind, which the writer would feel.
        settings = {
            ARCHIVING: "on",
            "synchronous_commit": "on",
            "tcp_keepalives_idle": 10,
            "tcp_keepalives_interval": 2,
        }
        with contextlib.ExitStack() as undo:
            session = undo.enter_context(
                contextlib.closing(Session(address, settings, writes=True))
            )
            be_sole_cutter(session)
            cutter = cls(session, layout)
            cutter.check_live()
            undo.pop_all()
            return cutter

    def drop_through(self, seq: int, heading: Columns) -> None:
        # With no lower bound, each would pass again over the dead rows of all before it.
        query = f"DELETE FROM {self._table} WHERE seq BETWEEN %s AND %s"
        self._session.run(query, [self._dropped, seq])
        self._dropped = seq

    def keep(self, records: Sequence[Columns], instead_of: Collection[int]) -> None:
        self._keep(records, instead_of)

    def has_older_writer(self) -> bool:
        return has_older_holder(self._session)

    def shrink(self) -> None:
        """The server's autovacuum gives the space to new records."""

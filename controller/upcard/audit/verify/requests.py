"""The requests that the journals hold, kept where a ledger's entries can be looked up in them."""

import sqlite3
from typing import NamedTuple

from upcard.audit.sources.history import History
from upcard.audit.verify.walked import Filed
from upcard.contract.pool import Answer, Request
from upcard.pool.book.entries import ARCHIVE_LOST
from upcard.pool.ledger.reader import Exchange


class Sent(NamedTuple):
    """A request and any answer, as JSON, each with the number of its record."""

    journal: str
    seq: int
    request: str
    answered: int | None
    answer: str | None


class Requests:
    """A scratch database, which SQLite moves to a temporary file as it grows. It has no cards."""

    def __init__(self) -> None:
        self._rows = sqlite3.connect("")
        self._rows.execute(
            "CREATE TABLE asked (table_id, id, pool, journal, seq, request, answered, answer, met,"
            " answered_ms, PRIMARY KEY (table_id, id))"
        )
        self._unsettled: dict[str, int] = {}

    def asked(self, history: History, pool: str | None, seq: int, request: Request) -> None:
        row = history.table, request.id, pool, history.id, seq, request.model_dump_json()
        self._rows.execute("REPLACE INTO asked VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, 0, 0)", row)

    def answered(self, table: str, record: Filed, answer: Answer) -> None:
        """One that was given up says nothing of the ledger, which may have the request or not."""
        told = None if answer.code == ARCHIVE_LOST else answer.model_dump_json()
        self._rows.execute(
            "UPDATE asked SET answered = ?, answered_ms = ?, answer = ?, met = ? "
            "WHERE table_id = ? AND id = ?",
            (record.seq, record.at_ms, told, told is None, table, answer.id),
        )

    def meet(self, exchange: Exchange) -> Sent | None:
        key, where = (exchange.table, exchange.request.id), "WHERE table_id = ? AND id = ?"
        self._rows.execute(f"UPDATE asked SET met = 1 {where}", key)
        query = f"SELECT journal, seq, request, answered, answer FROM asked {where}"
        row = self._rows.execute(query, key).fetchone()
        return Sent(*row) if row else None

    def unmet(self, pool: str) -> sqlite3.Cursor:
        """Each that the pool lacks: its table, journal, record and id; its answer's, and when."""
        query = "SELECT table_id, journal, seq, id, answered, answered_ms FROM asked"
        return self._rows.execute(
            f"{query} WHERE pool = ? AND NOT met ORDER BY table_id, seq", (pool,)
        )

    def every(self) -> sqlite3.Cursor:
        """The table and the id of each."""
        return self._rows.execute("SELECT table_id, id FROM asked")

    def leave_unsettled(self, journal: str, seq: int) -> None:
        self._unsettled[journal] = min(seq, self._unsettled.get(journal, seq))

    def first_unsettled(self) -> dict[str, int]:
        """By journal, the first request that has no answer yet, or that its ledger may yet have."""
        query = "SELECT journal, min(seq) FROM asked WHERE answered IS NULL GROUP BY journal"
        for journal, seq in self._rows.execute(query):
            self.leave_unsettled(journal, seq)
        return self._unsettled

    def close(self) -> None:
        self._rows.close()

"""One connection to PostgreSQL. No call outlasts its patience, and the first fault is the last."""

import contextlib
import math
import os
import select
import socket
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import Diagnostic

from upcard.records.errors import StoreLost, StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.store import Columns
from upcard_config.hosts import is_loopback

# For each server in turn. It is the least that libpq allows.
CONNECT_S = 2
# Bounds one statement of an audit or a copy.
LONG_PATIENCE_S = 120.0
_WATCH_S = 0.1


class Session:
    """Any thread may call it. Each raises StoreLost from the first fault on."""

    def __init__(
        self,
        address: Address,
        settings: Mapping[str, object],
        patience_s: float = LONG_PATIENCE_S,
        *,
        writes: bool = False,
    ) -> None:
        """`settings` are the server's, for this session. Only a reader may choose a replica."""
        self.address = address
        self._patience_s = patience_s
        # A client cursor sends a statement as one message. Between the several that the usual
        # one sends, the server runs no idle timer, and a frozen client would keep its lock.
        self._connection = connect(
            address, settings, writes=writes, autocommit=True, cursor_factory=psycopg.ClientCursor
        )
        self._connection.add_notice_handler(self._hear)
        # Our own handle, which stays valid whatever libpq does with its one.
        self._socket = socket.socket(fileno=os.dup(self._connection.fileno()))
        self._turn = threading.RLock()
        self._due_s = math.inf
        self._fault = ""
        self.ended = threading.Event()
        threading.Thread(target=self._watch, name="postgres-watch", daemon=True).start()

    def run(self, query: str, values: Sequence[object] | None = None) -> list[Columns]:
        """Outside `transaction`, it returns only once the server has committed it as asked."""
        with self._turn:
            self.check()
            self._due_s = time.monotonic() + self._patience_s
            try:
                cursor = self._connection.execute(query, values)
                rows = cursor.fetchall() if cursor.description else []
            except psycopg.Error as error:
                self.end(_words(error))
            finally:
                self._due_s = math.inf
            self.check()
            return rows

    @contextlib.contextmanager
    def transaction(self, mode: str = "") -> Iterator[None]:
        """For long work. Other threads wait, and a failure ends the session, which undoes it."""
        with self._turn:
            usual_s, self._patience_s = self._patience_s, LONG_PATIENCE_S
            try:
                self.run(f"BEGIN {mode}; SET LOCAL idle_in_transaction_session_timeout = 0")
                yield
                self.run("COMMIT")
            except BaseException:
                self.end("a transaction was given up")
                raise
            finally:
                self._patience_s = usual_s

    def check(self) -> None:
        if self._fault:
            raise StoreLost(f"{self.address}: {self._fault}. Check the server and its replica.")

    def is_hung_up(self) -> bool:
        """Never waits. It sees a server's hang-up that no call has met yet."""
        if self._fault:
            return True
        hang_ups = select.poll()
        hang_ups.register(self._socket, select.POLLRDHUP)
        return bool(hang_ups.poll(0))

    def end(self, cause: str) -> None:
        """A call that is waiting then fails at once."""
        self._fault = self._fault or cause
        self.ended.set()
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        """Politely, so that the server logs no fault, unless a call is stuck."""
        if self._turn.acquire(timeout=_WATCH_S):
            self._fault = self._fault or "the connection was closed"
            self._connection.close()
            self._turn.release()
        self.end("the connection was closed")
        with self._turn:
            self._connection.close()
            self._socket.close()

    def _hear(self, notice: Diagnostic) -> None:
        # A commit whose wait for the replica is cancelled reports success, with only a warning.
        if notice.severity_nonlocalized == "WARNING" and notice.source_file == "syncrep.c":
            self.end("a commit was not confirmed by the synchronous replica")

    def _watch(self) -> None:
        """No timeout of the server's covers a frozen server, or a commit that awaits a replica."""
        while not self.ended.wait(_WATCH_S):
            if time.monotonic() > self._due_s:
                self.end(f"no answer came in {self._patience_s:g} s")


def connect(
    address: Address, settings: Mapping[str, object], *, writes: bool, **how: Any
) -> psycopg.Connection[Columns]:
    """Into the owner's schema, and with TLS off loopback. `how` is for psycopg."""
    try:
        given: dict[str, Any] = conninfo_to_dict(address.url)
    except psycopg.Error as error:
        raise StoreRefused(f"{address}: {_words(error)}. Correct `database`.") from None
    if writes:
        given.pop("target_session_attrs", None)
    hosts = f"{given.get('host', '')},{given.get('hostaddr', '')}".split(",")
    local = all(not host or host.startswith("/") or is_loopback(host) for host in hosts)
    defaults: dict[str, Any] = {
        "application_name": f"upcard on {socket.gethostname()}",
        "connect_timeout": CONNECT_S,
        "target_session_attrs": "read-write",
        "sslmode": "prefer" if local else "verify-full",
    }
    ours = {"search_path": f'"{address.schema}"', "client_min_messages": "warning", **settings}
    options = [given.get("options", ""), *(f"-c {name}={value}" for name, value in ours.items())]
    given |= {"options": " ".join(options), "client_encoding": "UTF8"}
    try:
        return psycopg.connect(password=address.password(), **how, **(defaults | given))
    except (psycopg.Error, UnicodeError) as error:
        remedy = "Check the server, and `database` and its password in the settings."
        raise StoreLost(f"{address}: {_words(error)}. {remedy}") from None


def _words(error: Exception) -> str:
    """One line, with each server's cause, and without the statement or libpq's guesses."""
    if isinstance(error, psycopg.Error) and error.diag.message_primary:
        return error.diag.message_primary
    first, *rest = str(error).strip().splitlines() or [type(error).__name__]
    each = [line.partition("': ")[2] or line for line in rest if line.startswith("- ")]
    causes = (cause.removeprefix("connection failed: ") for cause in each or [first])
    return " ".join("; ".join(dict.fromkeys(causes)).split()).rstrip(".")

"""The right to write a log: an advisory lock, which the server takes back from a silent holder.

The holder proves its right twice a second with a small write. That waits for the synchronous
replica, so a primary that was cut off and replaced cannot vouch for it. And a replica takes writes
in order, so one proof covers every commit before it, even a former holder's that was never
confirmed.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from hashlib import sha256

from upcard.records.errors import StoreLost, StoreRefused
from upcard.records.postgres.address import Address
from upcard.records.postgres.session import LONG_PATIENCE_S, Session
from upcard.records.store import Columns

# The server ends a session that has been silent for this long, which frees its lock.
SILENCE_S = 3.0
# From the sending of a proof. Shorter, so that a holder gives up before its successor starts.
TRUSTED_S = 2.8
RENEW_S = 0.5
TRY_AGAIN_S = 0.1
# Bounds how long a lock outlives a holder that has just left.
LEAVING_S = 1.0

_HOLDER = """
SELECT application_name, wait_event = 'SyncRep' AND query_start < now() - interval '2 s'
FROM pg_locks JOIN pg_stat_activity USING (pid)
WHERE locktype = 'advisory' AND granted AND datname = current_database()
AND (classid::bigint << 32 | objid::bigint) = %s"""
_OLDER_HOLDER = """
SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted
AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
GROUP BY pid HAVING bool_or((classid::bigint << 32 | objid::bigint) = %s)
AND NOT bool_or((classid::bigint << 32 | objid::bigint) = %s)"""
# Two more locks: the one archiver's, and one that is shared by all who can read format 2.
_CUTTER, _DECLARED = " archiving", " format 2"
_THIS_RUN = "SELECT extract(epoch FROM pg_postmaster_start_time())::text, current_database()::text"
_SERVER = """
SELECT current_setting('fsync')::boolean, current_setting('full_page_writes')::boolean,
current_setting('synchronous_standby_names'), current_setting('server_encoding')"""


class Lease:
    """While another has the lock, `waiting` is told who, again and again, until it raises.

    One that never `expires` is for a command. `durable=False` waits for no disk, for simulations.
    """

    def __init__(
        self,
        address: Address,
        *,
        durable: bool = True,
        expires: bool = True,
        waiting: Callable[[str], None] | None = None,
    ) -> None:
        silence_ms = round(SILENCE_S * 1000) if expires else 0
        settings = {
            "idle_session_timeout": silence_ms,
            "tcp_user_timeout": silence_ms,
            # One that never expires must still not outlive its PC.
            "tcp_keepalives_idle": 10,
            "tcp_keepalives_interval": 2,
            "synchronous_commit": "on" if durable else "off",
            "default_transaction_isolation": r"read\ committed",
        }
        patience_s = SILENCE_S if expires else LONG_PATIENCE_S
        self.session = Session(address, settings, patience_s, writes=True)
        self._proved_s = -TRUSTED_S
        try:
            self.session.run("SELECT pg_advisory_lock_shared(%s)", [_key(address, _DECLARED)])
            self._lock(waiting)
            # A lock lives in one run of one server. A copy of the database has all else in common.
            self.name = f"{self.session.run(_THIS_RUN)} {address.schema}"
            self.warnings = self._judge_server() if durable else []
        except BaseException:
            self.session.close()
            raise

    def keep(self) -> None:
        """Once the log exists. When this returns, all that can be read of it is durable."""
        self.write("SELECT")
        threading.Thread(target=self._renew, name="postgres-lease", daemon=True).start()

    def write(self, query: str, values: Sequence[object] | None = None) -> list[Columns]:
        """One transaction, which is also a proof. Returns the rows of the first statement."""
        sent_s = _now_s()
        rows = self.session.run(f"{query}; UPDATE standing SET renewed = now()", values)
        self._proved_s = max(self._proved_s, sent_s)
        return rows

    def is_held(self) -> bool:
        """Never waits, so it can be asked before every message. Once false, it stays so."""
        if self.session.is_hung_up():
            self.session.end("the server ended the session")
        elif _now_s() - self._proved_s >= TRUSTED_S:
            self.session.end(f"no commit was confirmed for {TRUSTED_S:g} s")
        return not self.session.ended.is_set()

    def check(self) -> None:
        """Raises StoreLost unless it is held."""
        if not self.is_held():
            self.session.check()

    def _renew(self) -> None:
        with contextlib.suppress(StoreLost):
            while not self.session.ended.wait(RENEW_S):
                if _now_s() - self._proved_s > RENEW_S / 2:
                    self.write("SELECT")

    def _lock(self, waiting: Callable[[str], None] | None) -> None:
        address, give_up_s = self.session.address, _now_s() + LEAVING_S
        while self.session.run("SELECT pg_try_advisory_lock(%s)", [_key(address)]) != [(True,)]:
            if (other := holder(self.session)) and waiting:
                waiting(other)
            elif other and _now_s() > give_up_s:
                raise StoreRefused(
                    f"{address}: this is in use by {other}. Stop the standby and then the active "
                    "pool first."
                )
            time.sleep(TRY_AGAIN_S)

    def _judge_server(self) -> list[str]:
        address = self.session.address
        [(fsync, whole_pages, replicas, encoding)] = self.session.run(_SERVER)
        if not fsync:
            raise StoreRefused(
                f"{address}: the server has fsync off, so a power cut could undo a payment. "
                "Set fsync = on."
            )
        if encoding != "UTF8":
            raise StoreRefused(f"{address}: the database is in {encoding}. Make one in UTF8.")
        doubts = {
            "The server has no synchronous replica, so losing it may lose bets and prizes. Set "
            "synchronous_standby_names.": not replicas,
            "The server has full_page_writes off, so on most disks a power cut can damage the "
            "ledger. Set it on.": not whole_pages,
        }
        return [doubt for doubt, holds in doubts.items() if holds]


def holder(session: Session) -> str | None:
    """Who has the lock, in words."""
    for name, stuck in session.run(_HOLDER, [_key(session.address)]):
        return f"{name or 'another program'}{', awaiting the replica' if stuck else ''}"
    return None


def has_older_holder(session: Session) -> bool:
    address = session.address
    return bool(session.run(_OLDER_HOLDER, [_key(address), _key(address, _DECLARED)]))


def be_sole_cutter(session: Session) -> None:
    key, give_up_s = _key(session.address, _CUTTER), _now_s() + LEAVING_S
    while session.run("SELECT pg_try_advisory_lock(%s)", [key]) != [(True,)]:
        if _now_s() > give_up_s:
            raise StoreRefused(
                f"{session.address}: this is being archived, restored or moved. Wait for that "
                "to end."
            )
        time.sleep(TRY_AGAIN_S)


def _key(address: Address, use: str = "") -> int:
    return int.from_bytes(sha256((address.schema + use).encode()).digest()[:8]) >> 1


def _now_s() -> float:
    """Unlike the monotonic clock, it runs on while the PC is suspended."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)

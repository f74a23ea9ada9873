"""What the PostgreSQL store owes beyond the contract: one writer, and no commit on trust."""

import contextlib
import dataclasses
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.databases import need_postgres, new_address
from upcard.records.errors import StoreLost, StoreRefused
from upcard.records.log import Log
from upcard.records.postgres import lease as leases
from upcard.records.postgres.layouts import LEDGER_SCHEMA
from upcard.records.postgres.lease import Lease
from upcard.records.postgres.store import PostgresStore
from upcard.records.recipes import LEDGER, LEDGER_GENESIS
from upcard.records.store import FIRST, LAST
from upcard_sim.runtime.postgres import running_postgres, running_replica

WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


def record(seq, table="t1"):
    return seq, 0, table, "usual", f"r{seq}", f"r{seq - 1}", False, b"{}"


@contextlib.contextmanager
def writing(address):
    lease = Lease(address)
    with contextlib.closing(PostgresStore.to_write(lease, LEDGER_SCHEMA)) as store:
        yield Log(store, LEDGER, LEDGER_GENESIS, lambda _, columns: columns), lease


def kept(server, address):
    return [seq for (seq,) in server.sql(f'SELECT seq FROM "{address.schema}".entries ORDER BY 1')]


def until_unlocked(server):
    locks = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"
    server.child.wait_until(lambda: not server.sql(locks))


@pytest.fixture(scope="module")
def servers():
    need_postgres()
    with running_postgres() as primary, running_replica(primary) as replica:
        yield primary, replica


@pytest.fixture
def pair(servers):
    yield servers
    for server in servers:
        server.thaw()
    until_unlocked(servers[0])


@pytest.fixture
def unrenewed(monkeypatch):
    """So that the only commit under way is the test's."""
    monkeypatch.setattr(leases, "RENEW_S", 60)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE {} SET at_ms = 1",
        "DELETE FROM {} WHERE seq = 2",
        "TRUNCATE {}",
        "INSERT INTO {} (seq) VALUES (0)",
        "INSERT INTO {} (seq) VALUES (2) ON CONFLICT DO NOTHING",
    ],
)
def test_even_the_superuser_cannot_change_a_record_by_accident(postgres, statement):
    with writing(address := new_address(postgres)) as (log, _):
        log.append(LEDGER_GENESIS, [record(1), record(2)])

    with pytest.raises(psycopg.Error, match="entries is append-only"):
        postgres.sql(statement.format(f'"{address.schema}".entries'))


def test_a_log_has_one_writer_and_another_log_has_its_own(postgres):
    refused = pytest.raises(StoreRefused, match="in use by upcard on")
    with writing(address := new_address(postgres)), writing(new_address(postgres)), refused:
        Lease(address)


def test_a_writer_whose_session_was_ended_knows_at_once_and_cannot_append(postgres, unrenewed):
    with writing(address := new_address(postgres)) as (log, lease):
        assert lease.is_held()
        [(pid,)] = lease.session.run("SELECT pg_backend_pid()")
        postgres.sql(f"SELECT pg_terminate_backend({pid}, 10000)")

        assert not lease.is_held()
        with pytest.raises(StoreLost):
            log.append(LEDGER_GENESIS, [record(1)])
    assert kept(postgres, address) == []


def test_a_silent_writer_gives_up_before_the_server_frees_its_lock(pair, unrenewed, monkeypatch):
    primary, _ = pair
    with writing(new_address(primary)) as (_, lease):
        # As if the hang-up had been lost on the way.
        monkeypatch.setattr(lease.session, "is_hung_up", lambda: False)
        until_unlocked(primary)

        with pytest.raises(StoreLost, match="no commit was confirmed"):
            lease.check()


@pytest.mark.parametrize("cut", ["pg_cancel_backend", "pg_terminate_backend"])
def test_a_commit_that_the_replica_lacks_is_never_vouched_for(pair, unrenewed, cut):
    primary, replica = pair
    address = new_address(primary)

    def reopen():
        with writing(address) as (log, _):
            return log.head()[0]

    with ThreadPoolExecutor() as threads:
        with writing(address) as (log, lease):
            replica.freeze()
            commit = threads.submit(log.append, LEDGER_GENESIS, [record(1)])
            primary.child.wait_until(lambda: primary.sql(f"SELECT {cut}(pid) {WAITING}"))
            with pytest.raises(StoreLost, match="not confirmed by the synchronous replica"):
                commit.result()
            with pytest.raises(StoreLost):
                log.append(LEDGER_GENESIS, [record(1)])
            assert not lease.is_held()
        until_unlocked(primary)
        assert kept(primary, address) == [1]

        successor = threads.submit(reopen)
        primary.child.wait_until(lambda: successor.done() or primary.sql(f"SELECT 1 {WAITING}"))
        assert not successor.done()
        replica.thaw()
        assert successor.result() == 1


def test_an_idle_writer_on_a_primary_that_has_lost_its_replica_gives_up(pair):
    primary, replica = pair
    with writing(address := new_address(primary)) as (_, lease):
        replica.freeze()
        primary.child.wait_until(lambda: not lease.is_held())

    def waiting(holder):
        raise InterruptedError(holder)

    with pytest.raises(InterruptedError, match="awaiting the replica"):
        Lease(address, waiting=waiting)


def test_a_read_of_a_frozen_server_ends(pair, unrenewed):
    primary, _ = pair
    with writing(new_address(primary)) as (log, _):
        primary.freeze()
        with pytest.raises(StoreLost, match="no answer came in 3 s"):
            log.head()


def test_a_writer_finds_the_primary_and_never_takes_a_replicas_lock(pair):
    primary, replica = pair
    with writing(new_address(replica, primary)) as (_, lease):
        assert lease.warnings == []

    address = new_address(replica)
    with pytest.raises(StoreLost, match="read-only"):
        Lease(dataclasses.replace(address, url=f"{address.url}?target_session_attrs=any"))


def test_a_server_that_would_not_wait_is_overruled_and_one_that_cannot_is_refused(pair):
    primary, _ = pair
    address = new_address(primary)
    lax = dataclasses.replace(address, url=f"{address.url}?options=-csynchronous_commit%3Doff")
    with writing(lax) as (_, lease):
        assert lease.session.run("SHOW synchronous_commit") == [("on",)]

    primary.set("fsync", "off")
    try:
        with pytest.raises(StoreRefused, match="has fsync off"):
            Lease(address)
    finally:
        primary.set("fsync", "on")


def test_a_newer_format_is_refused(postgres):
    with writing(address := new_address(postgres)):
        postgres.sql(f'UPDATE "{address.schema}".standing SET format = 3')

    with pytest.raises(StoreRefused, match="format 3, from a newer Upcard"):
        PostgresStore.to_read(address, LEDGER_SCHEMA)


def by_request(name):
    return {"table_id": ["t1"], "request": [name]}


LOOKUPS = {
    "a request": lambda store: store.read(FIRST, LAST, by_request("r1500"), 1000, back=False),
    "a reversal": lambda store: store.read(
        FIRST, LAST, {"table_id": ["t1"], "reverses": ["r1500"]}, 1000, back=False
    ),
    "a batch": lambda store: store.read_ahead(("table_id", "request"), [("t1", "r1500")], [7]),
    "an idle table's latest": lambda store: store.read(
        FIRST, LAST, {"table_id": ["t1"], "request": ...}, 8, back=True
    ),
}


TOUCHED = (
    "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class "
    "WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema) "
    "AND relname <> 'standing'"
)


@pytest.mark.parametrize("analysed", [False, True])
def test_no_lookup_reads_the_whole_ledger(postgres, analysed):
    records = (record(seq, "t1" if seq < 2000 else "t2") for seq in range(1, 4000))
    with writing(new_address(postgres)) as (log, lease):
        log.append(LEDGER_GENESIS, records)
        lease.session.run("ANALYZE entries" if analysed else "SELECT")

        for name, look_up in LOOKUPS.items():
            with lease.session.transaction():
                [(before,)] = lease.session.run(TOUCHED)
                look_up(log.store)
                [(after,)] = lease.session.run(TOUCHED)
            assert 0 < after - before < 30, name


def test_a_commit_costs_no_more_in_a_ledger_that_has_outgrown_its_statistics(postgres):
    def bet(seq):
        return *record(seq, f"t{seq % 50}")[:-1], b"0" * 700

    lease = Lease(new_address(postgres))
    opening = LEDGER.hashed(LEDGER_GENESIS, [(1, 0, "", "opened", None, None, True, b"{}")])
    store = PostgresStore.to_write(lease, LEDGER_SCHEMA, begin=lambda: ((), opening))
    with contextlib.closing(store):
        log = Log(store, LEDGER, LEDGER_GENESIS, lambda _, columns: columns)
        for first in range(2, 602, 20):
            with lease.session.transaction():
                [(before,)] = lease.session.run(TOUCHED)
                store.read_ahead(("table_id", "request"), [("t1", "r51"), ("t1", "new")], [])
                log.append(log.head(), map(bet, range(first, first + 20)))
                [(after,)] = lease.session.run(TOUCHED)

    assert 20 <= after - before < 100


def test_scattered_records_are_checked_without_a_trip_for_each(postgres):
    with writing(new_address(postgres)) as (log, lease):
        log.append(LEDGER_GENESIS, (record(seq, f"t{seq % 3}") for seq in range(1, 10)))
        picked = log.pick(FIRST, 9, {"table_id": ["t0"]})
        next(picked)
        lease.session.end("cut")

        assert [columns[0] for columns in picked] == [6, 9]


def test_what_was_read_ahead_needs_no_server_and_is_forgotten_at_an_append(postgres):
    def found(name):
        return [columns[0] for columns in log.pick(FIRST, LAST, by_request(name))]

    with writing(new_address(postgres)) as (log, lease):
        head = log.append(LEDGER_GENESIS, map(record, (1, 2, 3)))
        log.store.read_ahead(("table_id", "request"), [("t1", "r4")], [4])
        head = log.append(head, [record(4)])
        assert (found("r4"), log.store.hash_at(4)) == ([4], head[1])

        log.store.read_ahead(("table_id", "request"), [("t1", "r3"), ("t1", "r9")], [4, 9])
        lease.session.end("cut")
        assert (found("r3"), found("r9")) == ([3], [])
        assert len(list(log.pick(3, 3, {}))) == 1
        assert (log.store.hash_at(4), log.store.hash_at(9)) == (head[1], None)
        with pytest.raises(StoreLost):
            found("r2")

"""Only a loss that release 1 had, and that people then made good, does not stop the pool."""

import asyncio

import pytest

from tests.pool.floor import MANAGER, START_MS, SUPERVISOR, TERMS, Floor, settle, write_pool
from upcard.contract import topics
from upcard.contract.pool import Join, PoolStatus, Sent
from upcard.pool.book.book import Book
from upcard.pool.book.continuity import hold_to
from upcard.pool.book.entries import Adjust, Changed, PoolAlarm
from upcard.pool.ledger.writer import Ledger
from upcard.pool.settings.file import load_pool

JOIN = Join(name="Table 1", simulated=False, currency="USD", terms=TERMS)
ADJUSTMENT = Changed(
    change=Adjust(account="meter", cents=20),
    reason="Test",
    asked_by=SUPERVISOR,
    approved_by=MANAGER,
)


@pytest.mark.parametrize(
    ("history", "unnumbered", "stops"),
    [
        ("restore adjust", True, False),
        ("restore adjust", None, True),
        ("restore", True, True),
        ("adjust restore", True, True),
        ("adjust", True, True),
    ],
)
def test_a_table_names_a_request_that_the_ledger_lacks(tmp_path, history, unnumbered, stops):
    with Ledger.open(load_pool(write_pool(tmp_path)), START_MS, durable=False) as ledger:
        book = Book(ledger.state(), ledger)
        for step in history.split():
            if step == "restore":
                book.note("", PoolAlarm(code="restored", message="Restored."), START_MS)
            else:
                book.change(ADJUSTMENT, START_MS)

        sent = Sent(id="b-join-1", body=JOIN, follows="a-1-bets", unnumbered=unnumbered)
        hold_to(book, "t1", sent, ledger, START_MS)

    assert bool(book.state.breaks) == stops


async def test_a_stopped_pool_gives_tables_no_head_to_carry_to_another(tmp_path):
    def head():
        retained = floor.broker.retained[topics.pool_status("floor")]
        return PoolStatus.model_validate_json(retained).head

    async with Floor(tmp_path) as floor:
        table = await floor.table()
        await asyncio.sleep(2)
        assert head()

        sent = Sent(id="b-join-2", body=JOIN, follows="a-1-bets")
        table.publish(sent.model_dump_json().encode())
        await settle()

        assert head() is None

from upcard.pool.ledger.log import columns_of
from upcard.records.recipes import LEDGER, LEDGER_GENESIS
from upcard.records.sqlite.formats import LEDGER_FILE
from upcard.records.sqlite.store import SqliteStore


def forge(path, entries, without=b""):
    """A whole new ledger, with every hash made again. `without` is left out of each body."""
    unhashed = [(*keys, body.replace(without, b"")) for *keys, body in map(columns_of, entries)]
    records = LEDGER.hashed(LEDGER_GENESIS, unhashed)
    SqliteStore.create(path, LEDGER_FILE, (), records, durable=False)

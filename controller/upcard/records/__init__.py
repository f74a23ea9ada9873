"""The append-only, hash-chained log under every journal and ledger. Start at `log.py`."""

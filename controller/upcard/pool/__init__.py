"""The progressive ledger and its service."""

"""The running pool. Start at `loop.py`."""

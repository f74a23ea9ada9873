"""A floor of tables under injected faults, held to the truth of the felt. Start at `shift.py`."""

"""Everything that the table shows: messages, lamps and log lines.

This is the only place where state becomes output, and it works from an allow-list: each field is
copied by name. Cards pass through `rounds.py` alone.
"""

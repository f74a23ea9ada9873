"""The numbered slips on which the cage pays a prize."""

import re


def slip_number(typed: str) -> tuple[str, ...]:
    """Its letters and numbers, so that A-017, a17 and A 17 are one slip."""
    parts = re.findall(r"\d+|[^\W\d_]+", typed.casefold()) or [typed]
    return tuple(part.lstrip("0") for part in parts)

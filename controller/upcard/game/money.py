"""Amounts are whole cents. People type whole units, and only settings files are read that way."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo

MAX_CENTS = 10**13

_AMOUNT = re.compile(r"[$€£]? ?([0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.([0-9]{1,2}))?")


def format_money(cents: int) -> str:
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units:,}.{rest:02}"


def parse_money(typed: object) -> int:
    """Read 5, 5.00 or "1,000" as cents. "1.000" and "5,00" are refused as ambiguous."""
    if isinstance(typed, bool) or not isinstance(typed, int | float | Decimal | str):
        raise ValueError("this is not an amount. Write one such as 5 or 1000.50")
    text = str(typed).strip()
    if text.startswith("-"):
        raise ValueError("an amount cannot be negative. Remove the minus sign")
    match = _AMOUNT.fullmatch(text) if len(text) <= 30 else None
    if match is None or not (match[1] or match[2]):
        raise ValueError(
            f"{text[:30]!r} is not a clear amount. Write it with a point and at most two "
            "decimals, such as 5 or 1000.50"
        )
    return _within_limit(int(match[1].replace(",", "") + (match[2] or "").ljust(2, "0")))


def round_up(numerator: int, denominator: int, chip: int) -> int:
    """numerator / denominator cents, raised to a whole number of chips."""
    return -(-numerator // (denominator * chip)) * chip


def _within_limit(cents: int) -> int:
    if not 0 <= cents <= MAX_CENTS:
        raise ValueError(f"the amount is out of range. Use 0 to {format_money(MAX_CENTS)}")
    return cents


def _read(value: object, info: ValidationInfo) -> int:
    if info.context and info.context.get("typed"):
        return parse_money(value)
    if isinstance(value, bool) or not isinstance(value, int):
        raise ValueError("an amount is a whole number of cents")
    return _within_limit(value)


Money = Annotated[int, BeforeValidator(_read)]
"""Cents; read as whole units when the validation context has `typed`."""

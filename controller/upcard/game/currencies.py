"""Amounts as their currency writes them. Whatever the currency, they are kept in hundredths."""

import re

from upcard.game.money import format_money

# ISO 4217. Every other currency has two decimals.
_NO_DECIMALS = (
    *("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"),
    *("RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF"),
)
_THREE_DECIMALS = ("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND")
# Only as `format_money` writes one, because the words can also hold a host's name or a title.
_AMOUNT = re.compile(r"(?<![\d.,])(?:0|[1-9]\d{0,2}(?:,\d{3})*)\.\d\d(?![\d%]|\.\d)")


def format_in(cents: int, currency: str) -> str:
    """A meter can hold part of a yen. That is shown, or its accounts would not add up."""
    amount = format_money(cents)
    if currency in _NO_DECIMALS:
        return amount.removesuffix(".00")
    return f"{amount}0" if currency in _THREE_DECIMALS else amount


def with_code(cents: int, currency: str) -> str:
    return f"{format_in(cents, currency)} {currency}"


def restated(words: str, currency: str) -> str:
    """For words that are stored or compared, and so are always written with two decimals."""
    return _AMOUNT.sub(lambda found: format_in(int(re.sub(r"\D", "", found[0])), currency), words)

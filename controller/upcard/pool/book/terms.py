"""The terms that a pool runs on. The ledger holds them; a settings file only proposes them."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from pydantic import Field

from upcard.contract.base import Model
from upcard.game.currencies import restated
from upcard.game.money import Money, format_money

PPM_PER_PERCENT = 10_000

Purse = Literal["tray", "meter"]


class Terms(Model):
    """Amounts are cents. `paytable` is in words, and `shares` gives each meter line's percent."""

    stake: Money
    paytable: dict[str, str]
    shares: dict[str, int]
    seed: Money
    rate_ppm: int = Field(ge=0, le=100 * PPM_PER_PERCENT)
    reserve_ppm: int = Field(ge=0, le=100 * PPM_PER_PERCENT)
    cap: Money | None = None
    fixed_prizes: Purse = "tray"
    envy: Purse = "tray"

    def in_words(self, currency: str) -> dict[str, str]:
        words = {
            "seed": format_money(self.seed),
            "contribution rate": _percent(self.rate_ppm),
            "reserve rate": _percent(self.reserve_ppm),
            "cap": "none" if self.cap is None else format_money(self.cap),
            "fixed prizes paid from": f"the {self.fixed_prizes}",
            "envy paid from": f"the {self.envy}",
            **self.paytable,
        }
        return {name: restated(each, currency) for name, each in words.items()}


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Each name whose words differ, with the words on either side."""
    return [
        (name, one.get(name, "nothing"), other.get(name, "nothing"))
        for name in {**one, **other}
        if one.get(name) != other.get(name)
    ]


def _percent(ppm: int) -> str:
    return f"{Decimal(ppm) / PPM_PER_PERCENT:f}%"

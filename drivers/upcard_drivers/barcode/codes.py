"""What a scanned code means, whichever link it came over."""

import re
from typing import Literal

from pydantic import Field

from upcard_drivers.device import Abilities
from upcard_drivers.links import LinkSettings, UsbSettings
from upcard_drivers.maps.files import BarcodeMap, suit_rank_codes
from upcard_drivers.readings import Alarm, CardDrawn, CardScanned, CodeScanned, Reading

_AIM_IDENTIFIER = re.compile(r"\A\][A-Za-z][0-9A-Za-z]")
_LOST_ZEROS = Alarm("warning", "The card map has lost its leading zeros. Enrol the cards again.")


class BarcodeSettings(LinkSettings):
    """The settings that every barcode driver has."""

    use: Literal["scanner", "shoe", "badges"] = Field(
        "scanner", description="A scanner reads cards and badges; a shoe reads each card dealt."
    )
    card_map: BarcodeMap | None = Field(
        None, description="A CSV file of codes and cards, if the codes are not suit, rank and 0."
    )
    double_read_ms: int = Field(
        500, ge=0, le=10_000, description="The same code again within this time is the same scan."
    )

    def abilities(self) -> Abilities:
        return Abilities(
            deals="cards" if self.use == "shoe" else None,
            scans_cards=self.use == "scanner",
            simulated=isinstance(self, UsbSettings) and self.simulated,
        )


def bare_code(text: str) -> str:
    """Without what a scanner adds: an AIM identifier, and a line ending."""
    return _AIM_IDENTIFIER.sub("", text.strip())


class CodeReader:
    """Turns each code that a scanner sends into readings."""

    def __init__(self, settings: BarcodeSettings) -> None:
        self._use = settings.use
        self._double_read_ms = settings.double_read_ms
        self._cards = settings.card_map.entries if settings.card_map else suit_rank_codes()
        self._last_code = ""
        self._last_ms = 0

    def read(self, text: str, at_ms: int) -> list[Reading]:
        code = bare_code(text)
        if not code or self._is_double_read(code, at_ms):
            return []
        if self._use == "badges":
            return [CodeScanned(code)]
        card = self._cards.get(code.upper())
        if card is not None:
            return [CardDrawn(card, at_ms) if self._use == "shoe" else CardScanned(card)]
        warnings: list[Reading] = [_LOST_ZEROS] if code.lstrip("0") in self._cards else []
        if self._use == "shoe":
            return [*warnings, *self.unreadable(at_ms)]
        return warnings or [CodeScanned(code)]

    def unreadable(self, at_ms: int) -> list[Reading]:
        """A scan arrived damaged. In a shoe it was still a card, which takes its place."""
        # A shoe sends one "no read" text for every such card, so a repeat is another card.
        self._last_code = ""
        return [CardDrawn(None, at_ms)] if self._use == "shoe" else []

    def _is_double_read(self, code: str, at_ms: int) -> bool:
        repeated = code == self._last_code and at_ms - self._last_ms < self._double_read_ms
        # Timed from the latest read, so that a card left under the scanner stays one card.
        self._last_code, self._last_ms = code, at_ms
        return repeated

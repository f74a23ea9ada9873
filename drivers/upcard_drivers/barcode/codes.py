"""What a scanned code means, whichever link it came over."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from upcard_drivers.barcode.matching import MOST_ADDED, CardCodes, bare_code
from upcard_drivers.device import Abilities
from upcard_drivers.links import LinkSettings, UsbSettings
from upcard_drivers.maps.files import BarcodeMap, suit_rank_codes
from upcard_drivers.readings import (
    Alarm,
    CardDrawn,
    CardLikeCode,
    CardScanned,
    CodeScanned,
    Reading,
)

_CONTROL_CHARACTERS = "".join(map(chr, range(0x21)))
_LOST_ZEROS = Alarm(
    "warning",
    "The card map has lost its leading zeros, or the scanner adds some. Enrol the cards again.",
)
# The advice itself would tell a little about a hidden card.
_NOT_AS_MAPPED = Alarm(
    "warning", "The shoe's codes are not as they are in the map. `upcard probe` says how."
)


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
    prefix_length: int = Field(
        0, ge=0, le=MOST_ADDED, description="Characters before a card's code, such as padding."
    )
    suffix_length: int = Field(
        0, ge=0, le=MOST_ADDED, description="Characters after it, such as a check digit."
    )

    def abilities(self) -> Abilities:
        return Abilities(
            deals="cards" if self.use == "shoe" else None,
            scans_cards=self.use == "scanner",
            simulated=isinstance(self, UsbSettings) and self.simulated,
        )

    def cards(self) -> Mapping[str, str]:
        return self.card_map.entries if self.card_map else suit_rank_codes()

    def received(self, code: str) -> str | None:
        """What this driver makes of a code that is sent just so. None if it is taken for noise."""
        return code


class CodeReader:
    """Turns each code that a scanner sends into readings."""

    def __init__(self, settings: BarcodeSettings) -> None:
        self._use = settings.use
        self._double_read_ms = settings.double_read_ms
        self._mapped = settings.card_map.entries if settings.card_map else {}
        cards = {} if settings.use == "badges" else settings.cards()
        self._cards = CardCodes(cards, (settings.prefix_length, settings.suffix_length))
        self._last_code = ""
        self._last_ms = 0
        self._warned: Alarm | None = None

    def is_card(self, text: str) -> bool:
        """Whether this is a whole card, whatever may follow it."""
        return self._cards.match(text, ended=False).card is not None

    def read(
        self, text: str, at_ms: int, symbology: str = "", *, ended: bool = True
    ) -> list[Reading]:
        text = text.strip(_CONTROL_CHARACTERS)
        code = bare_code(text)
        if not code or self._is_double_read(code, at_ms):
            return []
        if self._use == "badges":
            return [CodeScanned(code)]
        card, advice = self._cards.match(text, symbology, ended=ended)
        if card is not None:
            self._warned = None
            return [CardDrawn(card, at_ms) if self._use == "shoe" else CardScanned(card)]
        if code.startswith("0") and code.lstrip("0") in self._mapped:
            return [_LOST_ZEROS, *(self.unreadable(at_ms) if self._use == "shoe" else ())]
        if self._use == "shoe":
            return [*(self.warn(_NOT_AS_MAPPED) if advice else ()), *self.unreadable(at_ms)]
        return [CardLikeCode(code, advice) if advice else CodeScanned(code)]

    def unreadable(self, at_ms: int) -> list[Reading]:
        """A scan arrived damaged. In a shoe it was still a card, which takes its place."""
        # A shoe sends one "no read" text for every such card, so a repeat is another card.
        self._last_code = ""
        return [CardDrawn(None, at_ms)] if self._use == "shoe" else []

    def warn(self, alarm: Alarm) -> list[Reading]:
        """A scanner in the wrong mode spoils every scan, and one warning says it all."""
        said, self._warned = alarm == self._warned, alarm
        return [] if said else [alarm]

    def _is_double_read(self, code: str, at_ms: int) -> bool:
        repeated = code == self._last_code and at_ms - self._last_ms < self._double_read_ms
        # Timed from the latest read, so that a card left under the scanner stays one card.
        self._last_code, self._last_ms = code, at_ms
        return repeated

"""The Bee-Tek card-reading shoe, which sends a line of text for each card drawn."""

import re

from upcard_drivers.device import Abilities, Driver
from upcard_drivers.links import Ports, SerialSettings
from upcard_drivers.readings import Alarm, CardDrawn, Reading
from upcard_drivers.text_lines import GARBLED, Line, LineDriver

_MESSAGE = re.compile(
    rb"<(?:Card:(?P<rank>[A2-9TJQK]|10)(?P<suit>[CDHS])"
    rb"|(?P<unread>Game)"
    rb"|Alarm:(?P<alarm>E\d{1,3})[^<>]*"
    rb"|W(?P<warning>0x[0-9A-Fa-f]{1,4}))>"
)
# One damaged byte leaves either the mode or the message intact.
_LIKE_A_CARD = re.compile(rb"(\[Game\]|Cards\])\s*\S|<Card|<Game")
_LIKE_AN_ALARM = re.compile(rb"Alarm|Not Read|W0x")
_ALARMS = {"E3": ": a card was not read"}


class BeetekSettings(SerialSettings):
    """A Bee-Tek card-reading shoe."""

    def abilities(self) -> Abilities:
        return Abilities(deals="cards")

    def build(self, ports: Ports) -> Driver:
        return BeetekDriver(self, ports)


class BeetekDriver(LineDriver):
    def interpret(self, line: Line, at_ms: int) -> list[Reading]:
        return read_line(line.text, at_ms)


def read_line(text: bytes, at_ms: int) -> list[Reading]:
    """Messages are found by their own brackets, so a lost line ending loses no card."""
    readings: list[Reading] = []
    start = 0
    for message in _MESSAGE.finditer(text):
        # The message's own mode comes just before it, and is no sign of another card.
        readings += _damaged_card(text[start : message.start()].rpartition(b"[")[0], at_ms)
        readings.append(_reading(message, at_ms))
        start = message.end()
    readings += _damaged_card(text[start:], at_ms)
    return readings or ([GARBLED] if text.strip() else [])


def _damaged_card(text: bytes, at_ms: int) -> list[Reading]:
    """Dropping a card that arrived damaged would shift every later card to the wrong hand."""
    drawn = _LIKE_A_CARD.search(text) and not _LIKE_AN_ALARM.search(text)
    return [CardDrawn(None, at_ms)] if drawn else []


def _reading(message: re.Match[bytes], at_ms: int) -> Reading:
    if message["rank"]:
        card = message["rank"].replace(b"10", b"T") + message["suit"].lower()
        return CardDrawn(card.decode(), at_ms)
    if message["unread"]:
        return CardDrawn(None, at_ms)
    if message["warning"]:
        return Alarm("warning", f"The shoe gave warning {message['warning'].decode()}.")
    # Only the code is passed on, because the shoe's own words might name a card.
    code = message["alarm"].decode()
    return Alarm("warning", f"The shoe gave alarm {code}{_ALARMS.get(code, '')}.")

"""A barcode scanner on a serial port, which ends each code with CR, LF or TAB."""

import re

from upcard_drivers.barcode.codes import BarcodeSettings, CodeReader
from upcard_drivers.device import Driver
from upcard_drivers.links import Ports, SerialSettings
from upcard_drivers.readings import Reading
from upcard_drivers.text_lines import GARBLED, Line, LineDriver

# Some scanners wrap a code in STX and ETX, and an idle line can pick up a few stray bytes. Only
# an AIM identifier can tell a printable one from the start of the code.
_CODE = re.compile(rb"(?s:.{0,8}?(?=\][A-Za-z]\w)|[^ -~]*)([ -~]{2,})[\x00-\x1f]*")
_TEXT = re.compile(rb"[0-9A-Za-z]{2}")


class BarcodeSerialSettings(BarcodeSettings, SerialSettings):
    """A barcode scanner, scanning shoe or badge reader on a serial port."""

    def build(self, ports: Ports) -> Driver:
        return BarcodeLines(self, ports)


class BarcodeLines(LineDriver):
    def __init__(self, settings: BarcodeSettings, ports: Ports) -> None:
        super().__init__(settings, ports)
        self._codes = CodeReader(settings)

    def interpret(self, line: Line, at_ms: int) -> list[Reading]:
        if line.whole and (code := _CODE.fullmatch(line.text)):
            return self._codes.read(code[1].decode(), at_ms)
        if _TEXT.search(line.text):
            return [*self._codes.unreadable(at_ms), GARBLED]
        return [] if line.text == b"\x03" else [GARBLED]

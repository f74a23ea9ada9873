"""Barcode scanners: on a serial line, typing as a USB keyboard, and in USB HID POS mode.

`aim` and `ending` are what a scanner is set to put around each code. Many are sold with neither.

The forms that these send, and that the drivers read, come from these manuals:

- Data at byte 5, and FE 01: Hand Held Products, USB Interfaces User's Guide, 1-11 and 1-12.
- Data at byte 2: Newland, NLS-FM420 Integration Guide, page 47. With report id 1: Microscan, MS-4
  help, "HID Report Format".
- No suffix unless one is programmed: Honeywell, Xenon 1910 User's Guide, chapter 6.
- AIM identifiers, and those that declare a check character: Zebra, LS2208 Product Reference Guide,
  table B-3; CipherLab, STREAM Wireless Studio User Guide, page 106.
- Codabar's start and stop, sent by default or not: Datalogic, 3200VSi Product Reference Guide,
  page 127; Honeywell, Voyager 1250g manual, page 6-3.
- Control characters typed with Ctrl: Datalogic, QuickScan QD24 Product Reference Guide, appendix A;
  Wasp, WLS 8400 manual, table 5-2.
- Alt codes of three digits: Worth Data, WDP P11/12 manual, page 4-2.

No manual confirmed these: Alt codes of four digits, Caps Lock, number pad and shifted digits,
Code 39's asterisks, and a keyboard that repeats its report while idle.
"""

from typing import Literal

from upcard_sim.devices.base import Device, UsbModel
from upcard_sim.devices.keyboard import Keyboard, Style

_POS_DATA_BYTES = 56
_POS_INTERFACE = 1
_REDIRECT_OUTPUT = 0xFE


class SerialScanner(Device):
    def __init__(self, *, aim: str = "", ending: str = "\r\n") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending

    def scan(self, code: str) -> None:
        self.send((self._aim + code + self._ending).encode())


class KeyboardScanner(Keyboard):
    USB = UsbModel(0x1209, 0x0005, "Simulated keyboard scanner", "keyboard")

    def __init__(self, *, aim: str = "", ending: str = "\n", style: Style = "us") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending
        self._style = style

    def scan(self, code: str) -> None:
        self.type(self._aim + code + self._ending, self._style)


class HidPosScanner(Device):
    """Its reports are laid out as in that maker's manual."""

    USB = UsbModel(0x1209, 0x0002, "Simulated scanner", "hid")

    def __init__(
        self, *, aim: str = "]C0", maker: Literal["honeywell", "newland", "microscan"] = "honeywell"
    ) -> None:
        super().__init__()
        self._aim = aim.encode()
        self._maker = maker

    def scan(self, code: str) -> None:
        rest = code.encode("latin-1")
        while rest:
            data, rest = rest[:_POS_DATA_BYTES], rest[_POS_DATA_BYTES:]
            report_id = 0x01 if self._maker == "microscan" else 0x02
            aim = self._aim if self._maker == "honeywell" else b""
            report = (bytes([report_id, len(data)]) + aim + data).ljust(63, b"\0")
            self.send(report + bytes([bool(rest)]))


class CompositeScanner(HidPosScanner):
    """Honeywell's keyboard and HID POS in one. Only its HID POS interface is simulated."""

    USB = UsbModel(0x0C2E, 0x0001, "Simulated composite scanner", "hid", _POS_INTERFACE)

    def __init__(self) -> None:
        super().__init__()
        self._output_to = 0

    def set_feature(self, interface: int, report: bytes) -> bool:
        if interface != _POS_INTERFACE or len(report) != 2 or report[0] != _REDIRECT_OUTPUT:
            return False
        self._output_to = report[1] & 0x0F
        return True

    def scan(self, code: str) -> None:
        if self._output_to == _POS_INTERFACE:
            super().scan(code)

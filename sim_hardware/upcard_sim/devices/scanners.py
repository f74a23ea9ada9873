"""Barcode scanners: on a serial line, typing as a USB keyboard, and in USB HID POS mode."""

from upcard_sim.devices.base import Device, UsbModel
from upcard_sim.devices.keyboard import Keyboard

_POS_DATA_BYTES = 56
_CODE_128 = b"]C0"


class SerialScanner(Device):
    def __init__(self, *, aim: str = "", ending: str = "\r\n") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending

    def scan(self, code: str) -> None:
        self.send((self._aim + code + self._ending).encode())


class KeyboardScanner(Keyboard):
    USB = UsbModel(0x1209, 0x0005, "Simulated keyboard scanner", "keyboard")

    def __init__(self, *, aim: str = "", ending: str = "\n") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending

    def scan(self, code: str) -> None:
        self.type(self._aim + code + self._ending)


class HidPosScanner(Device):
    USB = UsbModel(0x1209, 0x0002, "Simulated scanner", "hid")

    def scan(self, code: str) -> None:
        rest = code.encode("latin-1")
        while rest:
            data, rest = rest[:_POS_DATA_BYTES], rest[_POS_DATA_BYTES:]
            head = bytes([0x02, len(data)]) + _CODE_128
            self.send(head + data.ljust(_POS_DATA_BYTES, b"\0") + bytes([0, 0, bool(rest)]))

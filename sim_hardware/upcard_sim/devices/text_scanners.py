"""Barcode scanners that send text: down a serial line, or by typing it as a USB keyboard."""

from upcard_sim.devices.base import Device, UsbModel
from upcard_sim.devices.keyboard import Keyboard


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

"""Barcode scanners that send text: down a serial line, or by typing it as a USB keyboard."""

from upcard_sim.devices.base import Device, UsbModel

# The vendor and product are from the range that pid.codes keeps for testing.
KEYBOARD_SCANNER = UsbModel(0x1209, 0x000B, "Simulated keyboard scanner", "keyboard")

_LEFT_SHIFT = 0x02
# A US keyboard's keys in the order of their usages, which start at 4. NUL stands for no character.
_PLAIN = "abcdefghijklmnopqrstuvwxyz1234567890\n\0\0\t -=[]\\\0;'`,./"
_SHIFTED = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0\0_+{}|\0:"~<>?'


class SerialScanner(Device):
    def __init__(self, *, aim: str = "", ending: str = "\r\n") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending

    def scan(self, code: str) -> None:
        self.send((self._aim + code + self._ending).encode())


class KeyboardScanner(Device):
    def __init__(self, *, aim: str = "", ending: str = "\n") -> None:
        super().__init__()
        self._aim = aim
        self._ending = ending

    def scan(self, code: str) -> None:
        self.type(self._aim + code + self._ending)

    def type(self, text: str) -> None:
        for character in text:
            keys, modifier = (_PLAIN, 0) if character in _PLAIN else (_SHIFTED, _LEFT_SHIFT)
            self.send(bytes([modifier, 0, 4 + keys.index(character), 0, 0, 0, 0, 0]))
            self.send(bytes(8))

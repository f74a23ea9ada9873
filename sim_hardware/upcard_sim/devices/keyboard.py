"""A USB boot keyboard: what a keypad, a badge reader and some barcode scanners all are."""

from string import ascii_lowercase

from upcard_sim.devices.base import Device, UsbModel

_LEFT_SHIFT = 0x02
_USAGES = {
    **dict(zip(ascii_lowercase + "1234567890\n", range(0x04, 0x29), strict=True)),
    **dict(zip("\t -=[]\\", range(0x2B, 0x32), strict=True)),
    **dict(zip(";'`,./", range(0x33, 0x39), strict=True)),
}
_SHIFTED = {
    **{letter.upper(): letter for letter in ascii_lowercase},
    **dict(zip('!@#$%^&*()_+{}|:"~<>?', "1234567890-=[]\\;'`,./", strict=True)),
}


class Keyboard(Device):
    USB = UsbModel(0x1209, 0x0004, "Simulated keyboard", "keyboard")

    def tap(self, usage: int, modifiers: int = 0) -> None:
        self.send(bytes([modifiers, 0, usage, 0, 0, 0, 0, 0]))
        self.send(bytes(8))

    def type(self, text: str) -> None:
        for character in text:
            if character in _SHIFTED:
                self.tap(_USAGES[_SHIFTED[character]], _LEFT_SHIFT)
            else:
                self.tap(_USAGES[character])

"""A barcode scanner or badge reader that types its codes as a USB keyboard."""

from upcard_drivers.barcode.codes import BarcodeSettings
from upcard_drivers.barcode.serial import BarcodeLines
from upcard_drivers.boot_keyboard import BootKeyboard
from upcard_drivers.device import Driver
from upcard_drivers.links import Link, Ports, UsbSettings


class BarcodeKeyboardSettings(BarcodeSettings, UsbSettings):
    """A USB barcode scanner or badge reader that acts as a US keyboard."""

    def build(self, ports: Ports) -> Driver:
        return BarcodeKeyboard(self, ports)


class BarcodeKeyboard(BarcodeLines):
    async def converse(self, link: Link) -> None:
        self._keyboard = BootKeyboard()
        await super().converse(link)

    def text_of(self, data: bytes) -> bytes:
        return "".join(stroke.text for stroke in self._keyboard.feed(data)).encode()

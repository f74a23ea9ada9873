"""A barcode scanner in USB HID POS mode."""

from upcard_sim.devices.base import Device, UsbModel

_DATA_BYTES = 56
_CODE_128 = b"]C0"


class HidPosScanner(Device):
    USB = UsbModel(0x1209, 0x0002, "Simulated scanner", "hid")

    def scan(self, code: str) -> None:
        rest = code.encode("latin-1")
        while rest:
            data, rest = rest[:_DATA_BYTES], rest[_DATA_BYTES:]
            head = bytes([0x02, len(data)]) + _CODE_128
            self.send(head + data.ljust(_DATA_BYTES, b"\0") + bytes([0, 0, bool(rest)]))

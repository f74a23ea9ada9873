"""The shuffler link runs over serial or USB, so its section has the keys of one or the other."""

from typing import Self

from pydantic import model_validator

from upcard_drivers.device import Abilities, Driver
from upcard_drivers.links import Link, Ports, SerialSettings, UsbSettings
from upcard_drivers.ports.addresses import Baud, PortName, UsbId
from upcard_drivers.shuffler.driver import ShufflerLink


class ShufflerSettings(SerialSettings, UsbSettings):
    """A card-reading packet shuffler: at a serial `port`, or on USB by `vendor` and `product`."""

    port: PortName = ""
    baud: Baud = 115200
    vendor: UsbId = 0
    product: UsbId = 0

    @model_validator(mode="after")
    def _one_link(self) -> Self:
        usb = self.vendor or self.product or self.serial_number or self.usb_port or self.backend
        if self.port and usb:
            raise ValueError("this names both a serial port and a USB device. Keep only one.")
        if not self.port and not (self.vendor and "product" in self.model_fields_set):
            raise ValueError(
                "this does not say where the shuffler is. Give `port`, or `vendor` and `product`."
            )
        return self

    def place(self) -> str:
        return self.port or UsbSettings.place(self)

    async def open(self, ports: Ports) -> Link:
        return await (ports.open_serial(self) if self.port else ports.open_usb(self))

    def abilities(self) -> Abilities:
        return Abilities(deals="packets", simulated=self.simulated)

    def build(self, ports: Ports) -> Driver:
        return ShufflerLink(self, ports, byte_s=self.byte_s() if self.port else 0.0)

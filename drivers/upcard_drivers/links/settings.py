"""A `[devices.NAME]` section that has the keys of a serial or a USB address."""

from abc import abstractmethod

from upcard_drivers.device import DeviceSettings
from upcard_drivers.ports.addresses import SerialAddress, UsbAddress
from upcard_drivers.ports.link import Link, Ports


class LinkSettings(DeviceSettings):
    @abstractmethod
    def place(self) -> str:
        """Where the device is, as a technician would look for it."""

    @abstractmethod
    async def open(self, ports: Ports) -> Link: ...


class SerialSettings(SerialAddress, LinkSettings):
    """Eight data bits, on a local port or at `socket://HOST:PORT`."""

    async def open(self, ports: Ports) -> Link:
        return await ports.open_serial(self)


class UsbSettings(UsbAddress, LinkSettings):
    """`serial_number` or `usb_port` tells two devices of one model apart."""

    async def open(self, ports: Ports) -> Link:
        return await ports.open_usb(self)

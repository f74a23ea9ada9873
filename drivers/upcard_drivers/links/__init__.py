"""Serial and USB links, and the reconnect loop: all that a driver needs besides its protocol."""

from upcard_drivers.links.link import Link, LinkError, Ports
from upcard_drivers.links.reconnect import LinkDriver
from upcard_drivers.links.settings import LinkSettings, SerialSettings, UsbSettings
from upcard_drivers.links.system import SystemPorts

__all__ = [
    "Link",
    "LinkDriver",
    "LinkError",
    "LinkSettings",
    "Ports",
    "SerialSettings",
    "SystemPorts",
    "UsbSettings",
]

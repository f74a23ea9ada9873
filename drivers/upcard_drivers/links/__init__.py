"""All that a driver needs besides its protocol: a link, its settings, and the reconnect loop."""

from upcard_drivers.links.reconnect import LinkDriver
from upcard_drivers.links.settings import LinkSettings, SerialSettings, UsbSettings
from upcard_drivers.ports.link import Link, LinkError, Ports
from upcard_drivers.ports.system import SystemPorts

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

"""Where a device is: all that it takes to open a link to it."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field


def _checked_port(port: str) -> str:
    port = port.strip()
    if not port or not port.isprintable():
        raise ValueError("this is not a port's name. `upcard probe` lists the ports")
    if "://" not in port:
        return port
    try:
        url = urlsplit(port)
        if url.scheme == "socket" and url.hostname and url.port and not (url.query or url.username):
            return f"socket://{url.netloc}"
    except ValueError:
        pass
    raise ValueError('this is not a device server\'s address. Write it as "socket://HOST:PORT"')


def _usb_id(value: object) -> int:
    if isinstance(value, str) and re.fullmatch(r"(0[xX])?[0-9a-fA-F]{4}", value.strip()):
        return int(value, 16)
    if type(value) is int and 0 <= value <= 0xFFFF:
        return value
    raise ValueError(
        'a USB id is four hex digits. Write it as `upcard probe` shows it, such as "0c2e"'
    )


def _checked_usb_port(port: str) -> str:
    if not re.fullmatch(r"[0-9]+-[0-9]+(\.[0-9]+)*", port.strip()):
        raise ValueError(
            'this is not a USB port. Write it as `upcard probe` shows it, such as "1-2.4"'
        )
    return port.strip()


# These carry their descriptions, so that a driver keeps one when it changes a default.
PortName = Annotated[
    str,
    AfterValidator(_checked_port),
    Field(description="A name that `upcard probe` lists, or socket://HOST:PORT."),
]
Baud = Annotated[int, Field(ge=300, le=4_000_000, description="As set on the device.")]
Parity = Annotated[Literal["none", "even", "odd"], Field(description="none, even or odd.")]
UsbId = Annotated[int, BeforeValidator(_usb_id), Field(description="Four hex digits, in quotes.")]


class SerialAddress(BaseModel, defer_build=True):
    port: PortName
    baud: Baud = 9600
    parity: Parity = "none"
    stop_bits: Literal[1, 2] = Field(1, description="1 or 2.")

    def byte_s(self) -> float:
        """How long one byte takes on the wire."""
        return (9 + (self.parity != "none") + self.stop_bits) / self.baud

    def is_networked(self) -> bool:
        return self.port.startswith("socket://")

    def place(self) -> str:
        return self.port


class UsbAddress(BaseModel, defer_build=True):
    vendor: UsbId
    product: UsbId
    serial_number: str | None = Field(None, description="Tells two devices of one model apart.")
    usb_port: Annotated[str, AfterValidator(_checked_usb_port)] | None = Field(
        None, description="Or the socket that it is in, such as 1-2.4."
    )
    interface: Annotated[int, Field(ge=0, le=255)] = Field(
        0, description="The USB interface to claim."
    )
    # An entry point in the group upcard.usb_backends, to stand in for libusb.
    backend: str | None = Field(
        None, description="A stand-in for libusb, which marks the table as simulated."
    )
    backend_address: str = Field("", description="Where that stand-in finds its devices.")

    @property
    def simulated(self) -> bool:
        return self.backend is not None

    def transfer_bytes(self) -> int | None:
        """The size of a report, for a device that may spread one over several USB packets."""
        return None

    def feature_report(self) -> bytes:
        """What a HID device must be told once it is claimed, beginning with the report's id."""
        return b""

    def place(self) -> str:
        serial = f" with serial number {self.serial_number}" if self.serial_number else ""
        port = f" at port {self.usb_port}" if self.usb_port else ""
        return f"USB device {self.vendor:04x}:{self.product:04x}{serial}{port}"

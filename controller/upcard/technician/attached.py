"""Lists what is plugged into this computer, from the kernel's own records. Nothing is opened."""

import re
from dataclasses import dataclass
from pathlib import Path

from serial.tools.list_ports import comports

_HUB_CLASS = "09"


@dataclass(frozen=True, slots=True)
class SerialPort:
    """`by_id` follows an adapter to any socket, and `by_path` is whatever is in that socket."""

    device: str
    description: str
    by_id: str
    by_path: str


@dataclass(frozen=True, slots=True)
class UsbDevice:
    vendor: str
    product: str
    serial_number: str
    usb_port: str
    name: str


def serial_ports(links: Path = Path("/dev/serial")) -> list[SerialPort]:
    by_id, by_path = _targets(links / "by-id"), _targets(links / "by-path")
    described = {port.device: port.description.replace("n/a", "") for port in comports()}
    return [
        SerialPort(name, described.get(name, ""), by_id.get(name, ""), by_path.get(name, ""))
        for name in sorted({*described, *by_id, *by_path})
    ]


def usb_devices(bus: Path = Path("/sys/bus/usb/devices")) -> list[UsbDevice]:
    folders = [each for each in sorted(bus.glob("*")) if re.fullmatch(r"\d+-[\d.]+", each.name)]
    return [
        UsbDevice(
            vendor=_attribute(folder, "idVendor"),
            product=_attribute(folder, "idProduct"),
            serial_number=_attribute(folder, "serial"),
            usb_port=folder.name,
            name=f"{_attribute(folder, 'manufacturer')} {_attribute(folder, 'product')}".strip(),
        )
        for folder in folders
        if _attribute(folder, "bDeviceClass") != _HUB_CLASS
    ]


def _targets(folder: Path) -> dict[str, str]:
    return {str(link.resolve()): str(link) for link in sorted(folder.glob("*"), reverse=True)}


def _attribute(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""

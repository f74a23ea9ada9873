"""Finds where a device is attached, by seeing what goes when it is unplugged."""

from collections.abc import Collection

from upcard.technician.attached import SerialPort, UsbDevice, serial_ports, usb_devices
from upcard_drivers.links import LinkError, LinkSettings, SerialSettings, SystemPorts, UsbSettings

Attached = SerialPort | UsbDevice

_USB_KEYS = ("vendor", "product", "serial_number", "usb_port")


def attached() -> set[Attached]:
    return {*serial_ports(), *usb_devices()}


async def is_absent(device: LinkSettings) -> bool:
    try:
        await (await device.open(SystemPorts())).close()
    except LinkError as error:
        return error.cause == "absent"
    return False


def address(
    device: LinkSettings, typed: str, before: Collection[Attached]
) -> dict[str, str | None]:
    """The keys for its section: of the port that was typed, or of what has gone since `before`."""
    serial, usb = isinstance(device, SerialSettings), isinstance(device, UsbSettings)
    blank: dict[str, str | None] = dict.fromkeys(("port", *_USB_KEYS))
    if typed := typed.strip():
        if not serial:
            raise ValueError("It is a USB device, which has no port. Unplug it.")
        return blank | {"port": typed}
    gone = set(before) - attached()
    # An adapter is a USB device too.
    ports: list[Attached] = [each for each in gone if serial and isinstance(each, SerialPort)]
    match ports or [each for each in gone if usb and isinstance(each, UsbDevice)]:
        case [SerialPort() as port]:
            return blank | {"port": _name_of(port, before)}
        case [UsbDevice() as found]:
            return blank | _ids_of(found, before)
        case []:
            raise ValueError("No such device went. Plug it in, if it was not, and press ENTER.")
    raise ValueError("Several went. Plug them in and press ENTER, or type its port.")


def _name_of(port: SerialPort, among: Collection[Attached]) -> str:
    """Like adapters with no serial number share one id, so only their sockets tell them apart."""
    alike = [
        it for it in among if isinstance(it, SerialPort) and it.description == port.description
    ]
    by_id = port.by_id if all(each.by_id for each in alike) else ""
    return by_id or port.by_path or port.device


def _ids_of(found: UsbDevice, among: Collection[Attached]) -> dict[str, str | None]:
    model = found.vendor, found.product
    alike = [it for it in among if isinstance(it, UsbDevice) and (it.vendor, it.product) == model]
    socket = found.usb_port if len(alike) > 1 else None
    return {"vendor": found.vendor, "product": found.product, "usb_port": socket}

"""Drivers by name: those shipped here, and plug-ins in the entry point group `upcard.drivers`."""

from importlib.metadata import EntryPoint, entry_points
from inspect import isabstract

from upcard_drivers.device import DeviceSettings

ENTRY_POINT_GROUP = "upcard.drivers"

SHIPPED = {
    "barcode-hid-pos": "upcard_drivers.barcode.hid_pos:BarcodeHidPosSettings",
    "barcode-keyboard": "upcard_drivers.barcode.keyboard:BarcodeKeyboardSettings",
    "barcode-serial": "upcard_drivers.barcode.serial:BarcodeSerialSettings",
    "beetek": "upcard_drivers.shoe.beetek:BeetekSettings",
    "feig-rfid": "upcard_drivers.rfid.feig.settings:FeigSettings",
    "hid-keypad": "upcard_drivers.keypad.driver:HidKeypadSettings",
    "modbus-io": "upcard_drivers.modbus.settings:ModbusSettings",
    "shuffler-link": "upcard_drivers.shuffler.settings:ShufflerSettings",
}


class DriverUnavailable(ValueError):
    """No usable driver has this name. The message gives the cause and the remedy."""


def driver_names() -> tuple[str, ...]:
    return tuple(sorted({*SHIPPED, *entry_points(group=ENTRY_POINT_GROUP).names}))


def settings_model(name: str) -> type[DeviceSettings]:
    """Imports that driver and no other. A plug-in can never replace a shipped driver."""
    if name in SHIPPED:
        model: type[DeviceSettings] = EntryPoint(name, SHIPPED[name], ENTRY_POINT_GROUP).load()
        return model
    return _load_plug_in(_find_plug_in(name))


def _find_plug_in(name: str) -> EntryPoint:
    offers = {entry.value: entry for entry in entry_points(group=ENTRY_POINT_GROUP, name=name)}
    if not offers:
        raise DriverUnavailable(
            f"there is no driver {name!r}. Use one of {', '.join(driver_names())}, "
            "or install its plug-in"
        )
    if len(offers) > 1:
        raise DriverUnavailable(
            f"{' and '.join(sorted(offers))} each claim to be {name!r}. Uninstall all but one"
        )
    return offers.popitem()[1]


def _load_plug_in(entry: EntryPoint) -> type[DeviceSettings]:
    try:
        model = entry.load()
    except Exception as error:  # Importing another party's code can raise anything.
        raise DriverUnavailable(
            f"the plug-in {entry.value} cannot be loaded ({type(error).__name__}: {error}). "
            "Install it again, or ask its maker"
        ) from error
    if isinstance(model, type) and issubclass(model, DeviceSettings) and not isabstract(model):
        return model
    raise DriverUnavailable(
        f"the plug-in {entry.value} is not a complete DeviceSettings class. Ask its maker"
    )

"""`upcard drivers`: the shipped drivers and plug-ins, and each one's settings."""

import inspect
import json

import click
from pydantic.fields import FieldInfo
from rich.console import Console
from rich.table import Table

from upcard_config.errors import UserError
from upcard_config.problems import printable
from upcard_drivers.device import DeviceSettings
from upcard_drivers.registry import SHIPPED, DriverUnavailable, driver_names, settings_model


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the device drivers, plug-ins included, or show the settings of the driver NAME."""
    console = Console(highlight=False, markup=False, emoji=False)
    if name is None:
        console.print(_listing())
        return
    try:
        model = settings_model(name.lower())
    except DriverUnavailable as error:
        raise UserError(f"upcard drivers: {error}.") from None
    console.print(_summary(model), end="\n\n")
    table = Table("Key", "Default", "Meaning", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for key, field in model.model_fields.items():
        if key != "driver":
            table.add_row(key, _default(field), field.description)
    console.print(table)


def _listing() -> Table:
    table = Table("Driver", "From", "Device", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for name in driver_names():
        try:
            summary = _summary(settings_model(name))
        except DriverUnavailable as error:
            summary = f"Unusable: {error}."
        table.add_row(name, "Upcard" if name in SHIPPED else "plug-in", printable(summary))
    return table


def _summary(model: type[DeviceSettings]) -> str:
    return inspect.cleandoc(model.__doc__ or "").partition("\n")[0]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    plain = isinstance(field.default, str | int) and field.default != ""
    return json.dumps(field.default) if plain else ""

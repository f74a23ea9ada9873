"""The tables of keys in docs/settings.md. To write them again from the models: make manual

The page marks where each model's table goes. A key that a model inherits unchanged is shown only in
its base's table, if the base has one.
"""

import json
import re
from datetime import time
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from tests.support.project import DOCS
from upcard.broker.floor import FloorPlan
from upcard.display.settings import DisplaySettings
from upcard.game.money import Money, format_money
from upcard.office.settings import OfficeSettings
from upcard.pool.settings import file as pool
from upcard.round.rules import Handling, Limit
from upcard.table.settings import file as table
from upcard_drivers.ports.addresses import UsbId
from upcard_drivers.registry import SHIPPED, settings_model

PAGE = DOCS / "settings.md"

_BLOCK = re.compile(r"<!-- keys: (\w+) -->\n.*?<!-- end -->", re.DOTALL)


def sections():
    """The model of every section of every settings file."""
    files = (DisplaySettings, OfficeSettings, FloorPlan)
    kinds = [field.annotation for file in files for field in file.model_fields.values()]
    kinds += [inner for kind in kinds for inner in get_args(kind)]
    kinds += [*table.SECTIONS.values(), Limit, Handling, *pool.SECTIONS.values()]
    kinds += map(settings_model, SHIPPED)
    return {kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)}


def tabled(page):
    """The models that have a table on this page, by name."""
    known = {base.__name__: base for model in sections() for base in model.__mro__}
    return {name: known[name] for name in _BLOCK.findall(page)}


def own_rows(model, shown):
    """Those that no table of a base has."""
    inherited = {row for base in model.__mro__[1:] if base in shown for row in _rows(base)}
    return [row for row in _rows(model) if row not in inherited]


def rewritten(page):
    models = tabled(page)

    def block(found):
        rows = own_rows(models[found[1]], models.values())
        head = [f"<!-- keys: {found[1]} -->", "| Key | Default | Meaning |", "|---|---|---|"]
        return "\n".join([*head, *rows, "<!-- end -->"])

    return _BLOCK.sub(block, page)


def _rows(model):
    kinds = get_type_hints(model, include_extras=True)
    for key, field in sorted(model.model_fields.items(), key=lambda it: not it[1].is_required()):
        default = _default(field, kinds[key]) + _other_choices(field)
        yield f"| `{key}` | {default} | {field.description} |"


def _default(field, kind):
    """As a file would have it. Empty if the key is simply not set."""
    value = field.default
    if field.is_required():
        return "required"
    if value in (None, "", (), {}) or kind == UsbId:
        return ""
    if kind == Money:
        return f"`{format_money(value).replace(',', '_')}`"
    if isinstance(value, dict):
        return ", ".join(f'`{name}="{each}"`' for name, each in value.items())
    if isinstance(value, time):
        value = f"{value:%H:%M}"
    return f"`{json.dumps(str(value) if isinstance(value, Path) else value)}`"


def _other_choices(field):
    if get_origin(field.annotation) is not Literal:
        return ""
    others = (each for each in get_args(field.annotation) if each != field.default)
    return f" (or {', '.join(f'`{json.dumps(each)}`' for each in others)})"


if __name__ == "__main__":
    PAGE.write_text(rewritten(PAGE.read_text(encoding="utf-8")), encoding="utf-8")

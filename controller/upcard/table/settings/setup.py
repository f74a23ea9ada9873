"""A table's settings as its journal records them, so that a report can tell what changed."""

import hashlib
import os
from pathlib import Path

from pydantic import BaseModel

from upcard.game.money import format_money
from upcard.round.differences import described
from upcard.round.setup import Setup
from upcard.table.settings.file import TableSettings
from upcard.table.settings.sections import TablePolicy
from upcard_drivers.registry import SHIPPED

GAMING_DAY = "Gaming day"


def setup_of(settings: TableSettings, software: str, digests: dict[str, str]) -> Setup:
    table = {key: getattr(settings, key) for key in TablePolicy.model_fields}
    seed = None if settings.pool_seed is None else format_money(settings.pool_seed)
    policy = (
        described("Table", table)
        | described(GAMING_DAY, settings.gaming_day)
        | described("Progressive", {"seed": seed})
    )
    if (edition := settings.edition) is None:
        return Setup(software, digests, policy)
    given = {"game": edition.game, "settings": edition.game or edition.settings}
    laid_down = tuple(name for name, text in given.items() if text)
    versions = tuple(each for each in edition.versions if each.kind != "staff")
    return Setup(software, digests, policy, edition.number, versions, laid_down)


def own_settings(settings: TableSettings) -> dict[str, str]:
    """What only the PC's file sets, and only a start takes up. Files are named, and never read."""
    table = {key: settings.source.get("table", key) for key in ("staff_file", "metrics_port")}
    words = described("Table", table | {"simulated": settings.simulated})
    for title, section in (("MQTT", settings.mqtt), ("Office", settings.office)):
        words |= described(title, section and _as_typed(section, settings.source.folder))
    for name, device in settings.devices.items():
        values = device.model_dump(mode="json")
        if device.driver not in SHIPPED:
            # Any of a plug-in's keys may be a password.
            digest = hashlib.sha256(device.model_dump_json().encode()).hexdigest()
            values = {"driver": device.driver, "settings": digest}
        words |= described(f"Device {name}", values)
    return words


def _as_typed(section: BaseModel, folder: Path) -> dict[str, object]:
    return {
        key: os.path.relpath(value, folder) if isinstance(value, Path) else value
        for key, value in section.model_dump().items()
    }

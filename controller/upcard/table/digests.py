"""What a test lab compares to know that a table runs what it approved."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import upcard
import upcard_config
import upcard_drivers
from upcard.game.meaning import meaning
from upcard.game.rules import FORMAT_1_KEYS
from upcard.table.settings.file import TableSettings
from upcard_drivers.device import DeviceSettings
from upcard_drivers.registry import SHIPPED

# The first release's optional keys, which count even at their defaults. See `game/meaning.py`.
_FORMAT_1_SECTIONS = {
    "rig": "seats deals scanner spots chip_antennas card_antennas",
    "timing": "brush_ms restack_ms press_ms landing_ms up_card_ms stall_ms",
    "procedure": "up_card sample_percent showdown stub_count_every repeated_run observe_only",
    "awards": "verify_above verify_above_odds second_approval_above tax_amount tax_multiple",
    "deviations": "level rulings",
    "game": " ".join(FORMAT_1_KEYS),
}
_FORMAT_1_RULES = {
    *("pool", "limits", *_FORMAT_1_SECTIONS),
    *(f"{section}.{key}" for section, keys in _FORMAT_1_SECTIONS.items() for key in keys.split()),
}
_FORMAT_1_DEVICES = {
    *("port", "baud", "parity", "stop_bits", "vendor", "product", "serial_number", "usb_port"),
    *("interface", "backend", "backend_address", "use", "card_map", "chip_map", "double_read_ms"),
    *("report_id", "report_bytes", "length_offset", "data_offset", "more_offset", "address"),
    *("frame", "poll_ms", "timeout_ms", "keys", "inputs", "lamps", "inverted", "debounce_ms"),
    *("reply_timeout_ms", "gap_ms"),
}


@cache
def software_version() -> str:
    return version("upcard")


@cache
def code_digest() -> str:
    """SHA-256 over the name and bytes of each source file that a table can run."""
    digest = hashlib.sha256()
    for package in (upcard, upcard_config, upcard_drivers):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*.py")):
            source = path.read_bytes()
            digest.update(f"{path.relative_to(folder.parent).as_posix()} {len(source)}\n".encode())
            digest.update(source)
    return digest.hexdigest()


def settings_digest(settings: TableSettings) -> str:
    """Covers what bears on play. Comments, spelling, folders and the broker do not count."""
    content = {
        "table": [
            settings.id,
            settings.name,
            settings.currency,
            settings.locale,
            settings.simulated,
        ],
        "edge": [settings.allow_player_edge, settings.pool_seed],
        "gaming_day": meaning(settings.gaming_day, ("starts", "time_zone")),
        "devices": {name: _meaning_of(each) for name, each in settings.devices.items()},
        "rules": meaning(settings.rules, _FORMAT_1_RULES),
    }
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _meaning_of(device: DeviceSettings) -> dict[str, Any]:
    """Which of a plug-in's keys came later is not known, so all of them count."""
    shipped = device.driver in SHIPPED
    return meaning(device, _FORMAT_1_DEVICES) if shipped else device.model_dump(mode="json")


def digests(settings: TableSettings) -> dict[str, str]:
    return {
        "code": code_digest(),
        "rules": settings.rules.game.digest(),
        "settings": settings_digest(settings),
    }

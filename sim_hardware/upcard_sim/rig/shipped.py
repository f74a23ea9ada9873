"""Sets up a shipped rig with simulated devices, and writes the settings that reach them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from upcard.round.rules import Habits, Timing
from upcard.table.settings.file import TableSettings, load_table
from upcard.table.settings.template import map_files, table_toml
from upcard_drivers.maps.files import chip_tags_csv
from upcard_drivers.modbus.settings import ModbusSettings
from upcard_sim.rig.equipment import Equipment
from upcard_sim.rig.settings_files import Sections, merged, write_toml
from upcard_sim.rig.staff import write_staff_file
from upcard_sim.rig.tags import chip_bank

# An antenna needs many polls to be sure of a stack, and no pace can hurry them.
FASTEST_PACE = {"basic": 0.25, "standard": 0.25, "shoe": 0.25, "rfid": 1.0, "retrofit": 0.25}
# A retrofit's option.
SCANNER = {"driver": "barcode-hid-pos", "vendor": "1209", "product": "0002"}
# These scale with the pace. A benchmark puts them back as they are shipped.
SHIPPED_POLLING = {
    key: ModbusSettings.model_fields[key].default for key in ("poll_ms", "debounce_ms")
}


def rig_sections(
    game: str,
    rig: str,
    pace: float,
    *,
    table_id: str,
    seats: int = 7,
    pool: str | None = None,
    mqtt_port: int | None = 1883,
) -> Sections:
    """The shipped settings, with every time in them scaled to the pace."""
    text = table_toml(
        game,
        rig,
        table_id=table_id,
        seats=seats,
        pool=pool,
        mqtt_port=mqtt_port,
        simulated=True,
        data_dir=".",
    )
    polling = {key: round(ms * pace) for key, ms in SHIPPED_POLLING.items()}
    changes = {
        "table": {"allow_player_edge": True},
        "timing": _times_at(pace, Timing().model_dump()),
        "habits": _times_at(pace, Habits().model_dump()),
        # The simulator shares its processor, and may answer late for no fault of the table's.
        "devices": {"spots": polling | {"reply_timeout_ms": 1000}},
    }
    return merged(tomllib.loads(text), changes)


def _times_at(pace: float, section: Mapping[str, int]) -> dict[str, int]:
    return {key: max(1, round(ms * pace)) for key, ms in section.items() if key.endswith("_ms")}


def on_one_unit(spots: Sections) -> Sections:
    """The same spots and lamps, wired to one large I/O module."""
    return {
        wiring: {name: f"1:{channel}" for channel, name in enumerate(spots[wiring], 1)}
        for wiring in ("inputs", "lamps")
    }


async def install(
    path: Path, rig: str, sections: Mapping[str, Any], equipment: Equipment
) -> TableSettings:
    """Write the table's files, attach a simulated device for each section, and point it there."""
    write_staff_file(path.with_name("staff.toml"))
    for name, text in map_files(rig).items():
        path.with_name(name).write_text(chip_tags_csv(chip_bank()) if "chip" in name else text)
    write_toml(path, sections)
    reached = await equipment.attach(load_table(path))
    write_toml(path, merged(sections, {"devices": reached}))
    return load_table(path)

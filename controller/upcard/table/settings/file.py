"""A table's settings: one file, checked as a whole."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from upcard.fields import GamingDay
from upcard.game.library import read_game
from upcard.game.rules import Game
from upcard.round.rules import Awards, Habits, Procedure, Rules, Timing
from upcard.table.settings import policy, wiring
from upcard.table.settings.devices import read_devices, rig_of
from upcard.table.settings.sections import ProgressiveSection, TableSection
from upcard_config.reader import SettingsFile
from upcard_drivers.device import DeviceSettings
from upcard_drivers.mqtt.client import MqttSettings

SECTIONS = {
    "table": TableSection,
    "mqtt": MqttSettings,
    "progressive": ProgressiveSection,
    "limits": None,
    "timing": Timing,
    "habits": Habits,
    "procedure": Procedure,
    "awards": Awards,
    "deviations": None,
    "gaming_day": GamingDay,
    "devices": None,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TableSettings:
    path: Path
    id: str
    name: str
    currency: str
    locale: str
    data_dir: Path
    staff_file: Path
    allow_player_edge: bool
    simulated: bool
    metrics_port: int | None
    mqtt: MqttSettings | None
    pool_seed: int | None
    gaming_day: GamingDay
    devices: Mapping[str, DeviceSettings]
    rules: Rules

    @property
    def journal_path(self) -> Path:
        return self.data_dir / f"{self.id}.journal.sqlite"


def load_table(path: Path, *, without_maps: bool = False) -> TableSettings:
    """Raises `SettingsError`. Enrolment, which makes the card and chip maps, reads without them."""
    return read_table(SettingsFile(path, {"without_maps": without_maps}))


def read_table(file: SettingsFile) -> TableSettings:
    file.expect_sections(SECTIONS)
    table = file.validate(TableSection, "table")
    game = read_game(file, "table")
    mqtt = file.optional(MqttSettings, "mqtt")
    progressive = file.optional(ProgressiveSection, "progressive")
    gaming_day = file.validate(GamingDay, "gaming_day")
    devices = read_devices(file)
    rules = _read_rules(file, table, game, devices, progressive.pool if progressive else None)
    if table is None or gaming_day is None or rules is None or not file.sound:
        raise file.error()
    return TableSettings(
        path=file.path,
        id=table.id,
        name=table.name or table.id,
        currency=table.currency,
        locale=table.locale,
        data_dir=file.folder / table.data_dir,
        staff_file=file.folder / table.staff_file,
        allow_player_edge=table.allow_player_edge,
        simulated=table.simulated or any(each.abilities().simulated for each in devices.values()),
        metrics_port=table.metrics_port,
        mqtt=mqtt,
        pool_seed=progressive.seed if progressive else None,
        gaming_day=gaming_day,
        devices=devices,
        rules=rules,
    )


def _read_rules(
    file: SettingsFile,
    table: TableSection | None,
    game: Game | None,
    devices: Mapping[str, DeviceSettings],
    pool: str | None,
) -> Rules | None:
    """Runs each check whose own inputs are sound, so that one mistake does not hide another."""
    timing = file.validate(Timing, "timing") or Timing()
    habits = file.validate(Habits, "habits") or Habits()
    procedure = file.validate(Procedure, "procedure") or Procedure()
    awards = file.validate(Awards, "awards") or Awards()
    limits, deviations = policy.read_limits(file, game), policy.read_deviations(file)
    file.complain_of(policy.timing_conflicts(timing))
    if pool:
        _check_pool(file, game, procedure)
    # What a faulty device would have provided is unknown, so then nothing can be called absent.
    every_device_known = not file.blames("devices")
    abilities = {name: device.abilities() for name, device in devices.items()}
    wiring.check_sources(file, abilities)
    wiring.check_ports(file, devices)
    if game is None:
        return None
    rig = rig_of(table.seats if table else 7, abilities)
    wiring.check_names(file, game, rig.seats, abilities)
    rules = Rules(
        game=game,
        rig=rig,
        pool=pool,
        limits=limits,
        timing=timing,
        habits=habits,
        procedure=procedure,
        awards=awards,
        deviations=deviations,
    )
    if every_device_known:
        file.complain_of(policy.rig_conflicts(rules))
        if table and not file.blames("table", "seats"):
            wiring.check_required_spots(file, game, rig)
        if not file.has("mqtt") and not any(able.has_keys for able in abilities.values()):
            message = "the dealer has no way to press LOCK. Add a keypad, or [mqtt] for a terminal."
            file.complain(("devices",), message)
    return rules


def _check_pool(file: SettingsFile, game: Game | None, procedure: Procedure) -> None:
    key = ("progressive", "pool")
    if game and game.progressive is None:
        file.complain(key, "this game has no progressive bet. Remove [progressive].")
    if not file.has("mqtt"):
        file.complain(key, "a pool is reached through the broker. Add an [mqtt] section.")
    if procedure.observe_only:
        message = "a table that stops nothing must not move a pool's money. Remove [progressive]."
        file.complain(("procedure", "observe_only"), message)

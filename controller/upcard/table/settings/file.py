"""A table's settings: one file, checked as a whole."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from upcard.contract.office import Edition
from upcard.fields import GamingDay
from upcard.game.library import read_game
from upcard.game.rules import Game
from upcard.office_link import OfficeLink, read_edition, staff_file_in_force
from upcard.round.rules import Awards, Habits, Procedure, Rig, Rules, Timing
from upcard.round.setup import Declined
from upcard.table.settings import editions, policy, wiring
from upcard.table.settings.devices import read_devices, rig_of
from upcard.table.settings.sections import ProgressiveSection, TablePolicy, TableSection
from upcard_config.errors import UserError
from upcard_config.reader import SettingsFile
from upcard_drivers.device import DeviceSettings
from upcard_drivers.mqtt.settings import MqttSettings

SECTIONS = {
    "table": TableSection,
    "mqtt": MqttSettings,
    "office": OfficeLink,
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
    """`source` is the PC's own file, and `edition` the one that has been laid over it."""

    path: Path
    source: SettingsFile = field(compare=False, repr=False)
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
    office: OfficeLink | None = None
    edition: Edition | None = None
    declined: Declined | None = None

    @property
    def journal_path(self) -> Path:
        return self.data_dir / f"{self.id}.journal.sqlite"


# A further check of sound settings, such as of the house edge. It raises `UserError`.
Vet = Callable[[TableSettings], None]


def load_table(
    path: Path,
    *,
    without_maps: bool = False,
    edition: Edition | None = None,
    vet: Vet = lambda settings: None,
) -> TableSettings:
    """Raises `SettingsError`. Enrolment, which makes the card and chip maps, reads without them.

    Given an `edition`, it tries that one alone.
    """
    file = SettingsFile(path, {"without_maps": without_maps})
    return read_under(edition, file, vet) if edition else read_table(file, vet)


def read_table(file: SettingsFile, vet: Vet = lambda settings: None) -> TableSettings:
    """Under the office's latest edition if it can be used, or else under the last good one."""
    office = file.copy().optional(OfficeLink, "office") if file.has("office") else None
    if office is None:
        return read_under(None, file, vet)
    latest = None
    try:
        latest = read_edition(office.folder)
        return read_under(latest or _last_good(file), file, vet)
    except UserError as error:
        with contextlib.suppress(UserError):
            settings = read_under(_last_good(file), file, vet)
            return replace(settings, declined=declined_for(latest, error))
        raise


def declined_for(edition: Edition | None, error: UserError) -> Declined:
    return Declined(edition.number if edition else None, tuple(str(error).splitlines()[:5]))


def _last_good(file: SettingsFile) -> Edition | None:
    table = file.copy().validate(TableSection, "table", given={"game": ""})
    return editions.last_good(file.folder / table.data_dir, table.id) if table else None


def read_under(edition: Edition | None, own: SettingsFile, vet: Vet) -> TableSettings:
    settings = _read(own, edition)
    vet(settings)
    return settings


def check_edition(
    settings: str, game: str, *, settings_name: str = "settings", game_name: str = "game"
) -> Rules:
    """All that can be known of an edition's texts with no devices. Raises `SettingsError`.

    The rules that it returns have an empty rig.
    """
    file = editions.settings_of(settings, settings_name)
    read = editions.game_of(game, game_name, file)
    if not file.blames("table"):
        file.validate(TablePolicy, "table")
    file.validate(GamingDay, "gaming_day")
    progressive = file.optional(ProgressiveSection, "progressive")
    house = _read_policy(file, read, progressive.pool if progressive else None)
    if read is None or not file.sound:
        raise file.error()
    return Rules(game=read, rig=Rig(), **house)


def _read(own: SettingsFile, edition: Edition | None) -> TableSettings:
    file = editions.under(edition, own)
    file.expect_sections(SECTIONS)
    if edition and edition.game:
        table = file.validate(TableSection, "table", given={"game": ""})
        game = editions.game_of(edition.game, f"edition {edition.number}, game", file)
    else:
        table = file.validate(TableSection, "table")
        game = read_game(file, "table")
    office = file.optional(OfficeLink, "office")
    mqtt = file.optional(MqttSettings, "mqtt")
    progressive = file.optional(ProgressiveSection, "progressive")
    gaming_day = file.validate(GamingDay, "gaming_day")
    devices = read_devices(file)
    rules = _read_rules(file, table, game, devices, progressive.pool if progressive else None)
    if table is None or gaming_day is None or rules is None or not file.sound:
        raise file.error()
    return TableSettings(
        path=file.path,
        source=own,
        id=table.id,
        name=table.name or table.id,
        currency=table.currency,
        locale=table.locale,
        data_dir=file.folder / table.data_dir,
        staff_file=staff_file_in_force(file.folder / table.staff_file, office),
        allow_player_edge=table.allow_player_edge,
        simulated=table.simulated or any(each.abilities().simulated for each in devices.values()),
        metrics_port=table.metrics_port,
        mqtt=mqtt,
        pool_seed=progressive.seed if progressive else None,
        gaming_day=gaming_day,
        devices=devices,
        rules=rules,
        office=office,
        edition=edition,
    )


def _read_rules(
    file: SettingsFile,
    table: TableSection | None,
    game: Game | None,
    devices: Mapping[str, DeviceSettings],
    pool: str | None,
) -> Rules | None:
    """Runs each check whose own inputs are sound, so that one mistake does not hide another."""
    house = _read_policy(file, game, pool)
    if pool and not file.has("mqtt"):
        message = "a pool is reached through the broker. Add an [mqtt] section."
        file.complain(("progressive", "pool"), message)
    # What a faulty device would have provided is unknown, so then nothing can be called absent.
    every_device_known = not file.blames("devices")
    abilities = {name: device.abilities() for name, device in devices.items()}
    wiring.check_sources(file, abilities)
    wiring.check_ports(file, devices)
    if game is None:
        return None
    rig = rig_of(table.seats if table else 7, abilities)
    wiring.check_names(file, game, rig.seats, abilities)
    rules = Rules(game=game, rig=rig, **house)
    if every_device_known:
        file.complain_of(policy.rig_conflicts(rules))
        if table and not file.blames("table", "seats"):
            wiring.check_required_spots(file, game, rig)
        if not file.has("mqtt") and not any(able.has_keys for able in abilities.values()):
            message = "the dealer has no way to press LOCK. Add a keypad, or [mqtt] for a terminal."
            file.complain(("devices",), message)
    return rules


def _read_policy(file: SettingsFile, game: Game | None, pool: str | None) -> dict[str, Any]:
    """The fields of `Rules` that are the house's to choose."""
    timing = file.validate(Timing, "timing") or Timing()
    procedure = file.validate(Procedure, "procedure") or Procedure()
    file.complain_of(policy.timing_conflicts(timing))
    if pool:
        _check_pool(file, game, procedure)
    return {
        "pool": pool,
        "limits": policy.read_limits(file, game),
        "timing": timing,
        "habits": file.validate(Habits, "habits") or Habits(),
        "procedure": procedure,
        "awards": file.validate(Awards, "awards") or Awards(),
        "deviations": policy.read_deviations(file),
    }


def _check_pool(file: SettingsFile, game: Game | None, procedure: Procedure) -> None:
    key = ("progressive", "pool")
    if game and game.progressive is None:
        file.complain(key, "this game has no progressive bet. Remove [progressive].")
    if procedure.observe_only:
        message = "a table that stops nothing must not move a pool's money. Remove [progressive]."
        file.complain(("procedure", "observe_only"), message)

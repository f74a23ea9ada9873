"""Lays the office's edition over a table's own file."""

from pathlib import Path

from upcard.contract.office import Edition
from upcard.game.rules import Game
from upcard.office_link import read_edition
from upcard.table.settings.sections import TablePolicy
from upcard_config.files import replacing
from upcard_config.problems import match, suggest
from upcard_config.reader import SettingsError, SettingsFile, read_settings

_SECTIONS = (
    *("limits", "timing", "habits", "procedure", "awards", "deviations"),
    *("gaming_day", "progressive"),
)
_TABLE_KEYS = tuple(TablePolicy.model_fields)


def laid_down(edition: Edition) -> list[tuple[str, ...]]:
    """What it leaves out of these is at its default. One with only staff lays down nothing."""
    if not (edition.game or edition.settings):
        return []
    in_table = ("game", *_TABLE_KEYS) if edition.game else _TABLE_KEYS
    return [*(("table", key) for key in in_table), *((name,) for name in _SECTIONS)]


def under(edition: Edition | None, file: SettingsFile) -> SettingsFile:
    """A copy of `file`, in which the edition's keys take the place of its own."""
    both = file.copy()
    if edition:
        laid = settings_of(edition.settings, f"edition {edition.number}, settings")
        both.take_from(laid, laid_down(edition))
    return both


def settings_of(text: str, name: str) -> SettingsFile:
    """With a problem noted for each key that is not the office's to set."""
    file = SettingsFile(Path(name), text=text)
    for section, known in (((), (*_SECTIONS, "table")), (("table",), _TABLE_KEYS)):
        typed = file.get(*section) or {}
        if not isinstance(typed, dict):
            file.complain(section, "it should be a section, not a value. Write it as [table].")
            continue
        for key in typed:
            if match(key, known) is None:
                message = f"the office does not set this. {suggest(key, known)}"
                file.complain((*section, key), message)
    return file


def game_of(text: str, name: str, file: SettingsFile) -> Game | None:
    """Or None, with its problems noted in `file`."""
    try:
        return read_settings(Path(name), Game, text=text)
    except SettingsError as error:
        file.include(error)
        return None


def last_good(data_dir: Path, table: str) -> Edition | None:
    return read_edition(data_dir, _kept_as(table))


def keep(edition: Edition, data_dir: Path, table: str) -> None:
    """For the table to start under, should a later edition be refused."""
    with replacing(data_dir / _kept_as(table)) as file:
        file.write(edition.model_copy(update={"staff": ""}).model_dump_json().encode())


def _kept_as(table: str) -> str:
    return f"{table}.edition.json"

"""The arguments, options and output that the audit commands share."""

import re
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from upcard.fields import as_time_of_day, as_time_zone, time_zone_warnings
from upcard_config.errors import UserError
from upcard_config.files import new_file
from upcard_config.problems import clip

F = TypeVar("F", bound=Callable[..., Any])

SOURCES_HELP = (
    "SOURCE is a folder, which is searched in depth; a journal, archive, ledger or backup; or the "
    "settings of a table, a pool or an office. The default is the current folder."
)
_YEARS = range(1971, 9000)
_ISO_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")

sources = click.argument(
    "sources", metavar="[SOURCE]...", nargs=-1, type=click.Path(path_type=Path)
)
table = click.option("--table", metavar="ID", help="Only this table.")
_day_starts = click.option(
    "--day-starts",
    type=as_time_of_day,
    metavar="HH:MM",
    help="When a gaming day begins.  [default: as in the settings, else 06:00]",
)


def _zone(typed: str) -> str:
    zone = as_time_zone(typed.strip())
    for warning in time_zone_warnings(zone):
        click.echo(f"Warning: {warning}", err=True)
    return zone


_time_zone = click.option(
    "--time-zone",
    type=_zone,
    metavar="ZONE",
    help="The zone of all times.  [default: as in the settings, else UTC]",
)


def gaming_day(command: F) -> F:
    return _day_starts(_time_zone(command))


def day(text: str) -> date:
    """Year first, because 01/02 is a different day on each side of the Atlantic."""
    parts = _ISO_DATE.fullmatch(text.strip())
    if parts is None or int(parts[1]) not in _YEARS:
        raise ValueError(f'"{clip(text)}" is not a date. Write it year first, as 2026-03-01.')
    return date(*map(int, parts.groups()))


def moment(text: str) -> datetime:
    date_text, _, time_text = text.strip().upper().replace("T", " ", 1).partition(" ")
    try:
        clock = re.sub(r"^(\d:)", r"0\1", time_text.strip()) or "00:00"
        return datetime.fromisoformat(f"{day(date_text)} {clock}")
    except ValueError:
        raise ValueError(
            f'"{clip(text)}" is not a time. Write it as "2026-03-01 21:30", on the 24-hour clock.'
        ) from None


def round_number(text: str) -> int:
    digits = text.strip().removeprefix("#").replace(",", "")
    if not re.fullmatch(r"[0-9]{1,15}", digits):
        raise ValueError(
            f'"{clip(text)}" is not the number of a round. `upcard rounds` lists them.'
        )
    return int(digits)


def write_file(path: Path, text: str) -> None:
    """Whole or not at all, and for its owner only. A record of play is never written over."""
    if path.suffix.lower() in (".sqlite", ".toml") or ".sqlite-" in path.name:
        raise UserError(f"{path}: that is the name of a journal or of settings. Choose another.")
    try:
        if path.exists() and not path.is_file():
            # Such as /dev/stdout, which must be written to and not replaced.
            path.write_bytes(text.encode())
            return
        with new_file(path.resolve()) as draft:
            draft.write_bytes(text.encode())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Choose another file with --output.") from None

"""The arguments, options and output that the audit commands share."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import click

from upcard.audit.recall import asking
from upcard.fields import as_time_of_day, as_time_zone, time_zone_warnings
from upcard_config.errors import UserError
from upcard_config.files import new_file

F = TypeVar("F", bound=Callable[..., Any])

SOURCES_HELP = (
    "SOURCE is a folder, which is searched in depth; a journal, archive, ledger or backup; or the "
    "settings of a table, a pool or an office. The default is the current folder."
)
day, moment, round_number = asking.day, asking.moment, asking.round_number

sources = click.argument(
    "sources", metavar="[SOURCE]...", nargs=-1, type=click.Path(path_type=Path)
)
table = click.option("--table", metavar="ID", help="Only this table.")
to = click.option("--to", type=day, metavar="DATE", help="Take in each day up to this one.")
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


def days(day: date | None, to: date | None) -> tuple[date, date] | None:
    """The first and the last of those that --day and --to give."""
    if to and (day is None or to < day):
        raise click.UsageError("--to needs a --day that is no later than it.")
    return (day, to or day) if day else None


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

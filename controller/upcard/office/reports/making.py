"""Makes a report in a process of its own, which ends with it.

A floor's day takes minutes to replay. In a thread, it would vie for Python's lock all that time,
and every check-in and page would take twice as long.
"""

import asyncio
import contextlib
import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import NamedTuple, TypeVar

from upcard.audit.output.document import Document
from upcard.audit.output.terminal import progress_bar
from upcard.audit.report.floor import report_on
from upcard.audit.sources.days import Calendar
from upcard.office.copies.shelving import office_shelf
from upcard.office.reports.own_part import own_part
from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database
from upcard.process import forbid_core_dumps
from upcard_config.errors import UserError

_NICENESS = 10


class Asked(NamedTuple):
    calendar: Calendar
    days: tuple[date, date]
    table: str | None
    veiled: bool


T = TypeVar("T")
# A function of a module, whose result can be pickled.
Job = Callable[[OfficeSettings, Asked], T]


async def make_apart(job: Job[T], settings: OfficeSettings, asked: Asked) -> T:
    """Raises UserError. Cancelling it ends the process."""
    pipe = asyncio.subprocess.PIPE
    maker = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, start_new_session=True
    )
    try:
        answer, _ = await maker.communicate(pickle.dumps((job, settings, asked)))
    finally:
        with contextlib.suppress(ProcessLookupError):
            maker.kill()
        await maker.wait()
    if maker.returncode:
        raise UserError(
            "The report stopped before it was made. See the office's log, and try again."
        )
    made: T | str = pickle.loads(answer)
    if isinstance(made, str):
        raise UserError(made)
    return made


def make(settings: OfficeSettings, asked: Asked) -> Document:
    calendar, days, table, veiled = asked
    with Database(settings) as database:
        with database.reading() as connection:
            own = own_part(connection, calendar.days(*days), calendar, table)
        with office_shelf(settings, database) as shelf:
            made, _, adrift = report_on(shelf, table, calendar, days, progress_bar, veiled=veiled)
    return own.added_to(replace(made, warnings=[*made.warnings, *adrift]))


def _answer() -> None:
    forbid_core_dumps()
    os.nice(_NICENESS)
    job, settings, asked = pickle.load(sys.stdin.buffer)
    try:
        made = job(settings, asked)
    except UserError as error:
        made = str(error)
    pickle.dump(made, sys.stdout.buffer)


if __name__ == "__main__":
    _answer()

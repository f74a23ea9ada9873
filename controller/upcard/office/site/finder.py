"""The page that finds rounds."""

import contextlib
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from aiohttp import web

from upcard.audit.recall import asking
from upcard.audit.sources.days import Calendar, Period
from upcard.clock import wall_ms
from upcard.game.money import parse_money
from upcard.game.wording import listed
from upcard.office.copies import index
from upcard.office.copies.index import Cursor, Found, Wanted
from upcard.office.copies.store import find_copies
from upcard.office.reports.arrivals import incomplete
from upcard.office.site.context import read
from upcard.office.site.door import needs
from upcard.office.site.filters import Filters, tables_among
from upcard.office.site.pages import floor_calendar, render
from upcard.round.deviations import CATALOGUE
from upcard_config.problems import clip

routes = web.RouteTableDef()

_SEATS = [*"1234567"]
_CURSOR = re.compile(r"(-?[0-9]{1,18})\.([0-9]{1,9})\.([0-9]{1,18})")


@routes.get("/rounds")
@needs("read-records")
async def _find(request: web.Request) -> web.Response:
    copies, form = await read(request, find_copies), Filters(request.query)
    tables, calendar = tables_among(copies), floor_calendar(request)
    wanted, before = _wanted(form, tables, calendar), form.read("before", _cursor)
    found: list[Found] = []
    if not form.problems:
        found = await read(request, lambda db: index.find(db, wanted, before, index.PAGE + 1))
    lacking = await read(request, lambda db: incomplete(db, copies, wanted.period, wall_ms()))
    named = [id for id in sorted(lacking) if wanted.table in (None, id)]
    page, newest = found[: index.PAGE], request.rel_url.without_query_params("before")
    older = found[index.PAGE :] and ".".join(map(str, page[-1].cursor))
    return render(
        request,
        "rounds.html",
        status=400 if form.problems else 200,
        form=form,
        tables=tables,
        seats=_SEATS,
        codes=sorted(CATALOGUE),
        calendar=calendar,
        found=page,
        lacking=named and listed(named),
        newest=before and newest,
        older=older and newest.update_query(before=older),
    )


def _wanted(form: Filters, tables: Sequence[str], calendar: Calendar) -> Wanted:
    return Wanted(
        period=_period(form, calendar),
        table=form.table(tables),
        number=form.read("number", asking.round_number),
        seat=form.read("seat", _seat),
        dealer=form.read("dealer", str),
        deviation=form.read("deviation", asking.deviation),
        min_award=form.read("award", parse_money),
        void=form.typed.get("outcome") == "void",
    )


def _period(form: Filters, calendar: Calendar) -> Period:
    day = form.read("day", asking.day)
    whole, on = calendar.days(day, day) if day else Period(), day or calendar.day_of(wall_ms())
    since = form.read("since", lambda text: _instant(text, on, calendar, ends=False))
    until = form.read("until", lambda text: _instant(text, on, calendar, ends=True))
    period = Period(max(whole.start_ms, since or 0), min(whole.end_ms, until or whole.end_ms))
    if period.start_ms >= period.end_ms:
        problem = "No time lies within all of Gaming day, From and Until. Change or clear one."
        form.problems["until" if until else "since"] = problem
    return period


def _instant(text: str, day: date, calendar: Calendar, *, ends: bool) -> int:
    """A time with no date is on the gaming day, so 02:00 may be on the morning after."""
    if re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
        with contextlib.suppress(ValueError):
            clock = time(*map(int, text.split(":")))  # type: ignore[arg-type]
            after = clock <= calendar.starts if ends else clock < calendar.starts
            return calendar.instant(datetime.combine(day + timedelta(days=after), clock))
    return calendar.instant(asking.moment(text))


def _seat(text: str) -> int:
    if text not in _SEATS:
        raise ValueError(f'"{clip(text)}" is not a seat. Choose one from 1 to {_SEATS[-1]}')
    return int(text)


def _cursor(text: str) -> Cursor:
    if parts := _CURSOR.fullmatch(text):
        return Cursor(*map(int, parts.groups()))
    raise ValueError("this address is damaged. Press Find to begin again")

"""The day's report for the floor or a table: on screen, to print, and for a spreadsheet."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from aiohttp import web

from upcard.audit.output.document import Document
from upcard.audit.output.page import as_html
from upcard.audit.output.sheet import as_csv
from upcard.audit.report.play import counted_in_a_report
from upcard.office.reports.desk import Desk, Order
from upcard.office.reports.making import Asked, make
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.door import may, needs, who
from upcard.office.site.filters import Filters, known_tables, latest_day
from upcard.office.site.pages import download, floor_calendar, read_form, render
from upcard.office.viewings import record_viewing
from upcard_config.errors import UserError

MOST_DAYS = 31
# How long a page waits for its report, before it says so and asks again.
PATIENCE_S = 4.0

_DESK = web.AppKey("desk", Desk[Document])
_FORMS = {"html": (as_html, "text/html"), "csv": (as_csv, "text/csv")}
_routes = web.RouteTableDef()


def fit(app: web.Application) -> None:
    async def staffed(_app: web.Application) -> AsyncIterator[None]:
        app[_DESK] = desk = Desk(make, app[SETTINGS])
        yield
        await desk.close()

    app.cleanup_ctx.append(staffed)
    app.add_routes(_routes)


@_routes.get("/reports")
@needs("read-records")
async def _open(request: web.Request) -> web.Response:
    tables, form = await read(request, known_tables), Filters(request.query)
    if not request.query:
        return _page(request, Filters({"day": str(await latest_day(request))}), tables)
    if (asked := _asked(request, form, tables, veiled=True)) is None:
        return _page(request, form, tables, status=400)
    order = request.app[_DESK].order(asked, request.query.get("ticket"))
    if (kind := request.query.get("format", "")) in _FORMS:
        return await _file(order, kind)
    await asyncio.wait([order.made], timeout=PATIENCE_S)
    same = request.rel_url.update_query(ticket=order.ticket)
    if not order.made.done():
        waiting = _page(request, form, tables, status=202, waiting=True)
        waiting.headers["Refresh"] = f"1; url={same}"
        return waiting
    if isinstance(made := order.made.result(), UserError):
        return _page(request, form, tables, status=503, trouble=str(made))
    return await asyncio.to_thread(
        _page, request, form, tables, document=made, same=same, at_ms=order.at_ms
    )


@_routes.post("/reports")
@needs("see-hidden-cards")
async def _count_every_hand(request: web.Request) -> web.Response:
    tables, form = await read(request, known_tables), Filters(await read_form(request))
    if (asked := _asked(request, form, tables, veiled=False)) is None:
        return _page(request, form, tables, status=400)
    file = await _file(request.app[_DESK].order(asked), "html")
    what = counted_in_a_report(asked.table, asked.days)
    await write(request, lambda connection: record_viewing(connection, who(request), what))
    return file


def _asked(
    request: web.Request, form: Filters, tables: Sequence[str], *, veiled: bool
) -> Asked | None:
    days, table = form.days(MOST_DAYS, "upcard report"), form.table(tables)
    if form.problems or days is None:
        return None
    return Asked(floor_calendar(request), days, table, veiled)


async def _file(order: Order[Document], kind: str) -> web.Response:
    made: Document | UserError = await asyncio.shield(order.made)
    if isinstance(made, UserError):
        raise made
    written, content_type = _FORMS[kind]
    days = "-to-".join(map(str, dict.fromkeys(order.asked.days)))
    name = f"{order.asked.table or 'floor'}.{days}.{kind}"
    return download(name, await asyncio.to_thread(written, made), content_type)


def _page(request: web.Request, form: Filters, tables: Sequence[str], **more: Any) -> web.Response:
    values: dict[str, Any] = {"document": None, "waiting": False, "trouble": ""} | more
    may_see = may(request, "see-hidden-cards")
    return render(request, "report.html", form=form, tables=tables, may_see=may_see, **values)

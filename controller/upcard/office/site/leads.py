"""The page of leads, each with a chart of how its evidence grew. It is for surveillance alone."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from upcard.audit.leads.chart import chart
from upcard.audit.leads.search import MOST_DAYS
from upcard.audit.leads.study import as_a_viewing
from upcard.office.reports.desk import Desk
from upcard.office.reports.leads import Searched, search
from upcard.office.reports.making import Asked
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.door import needs, who
from upcard.office.site.filters import Filters, known_tables, latest_day
from upcard.office.site.pages import floor_calendar, render
from upcard.office.site.reports import PATIENCE_S
from upcard.office.viewings import record_viewing
from upcard_config.errors import UserError

_DESK = web.AppKey("leads", Desk[Searched])


def fit(app: web.Application) -> None:
    async def staffed(_app: web.Application) -> AsyncIterator[None]:
        app[_DESK] = desk = Desk(search, app[SETTINGS])
        yield
        await desk.close()

    app.cleanup_ctx.append(staffed)
    app.router.add_get("/leads", _open, allow_head=False)


@needs("see-hidden-cards")
async def _open(request: web.Request) -> web.Response:
    tables = await read(request, known_tables)
    form = Filters(request.query or {"day": str(await latest_day(request))})
    days, table = form.days(MOST_DAYS, "upcard leads"), form.table(tables)
    page = partial(render, request, "leads.html", form=form, tables=tables, searched=None)
    if form.problems or days is None:
        return page(status=400)
    asked = Asked(floor_calendar(request), days, table, veiled=False)
    order = request.app[_DESK].order(asked, request.query.get("ticket"))
    await asyncio.wait([order.made], timeout=PATIENCE_S)
    if not order.made.done():
        waiting = page(status=202, waiting=True)
        same = request.rel_url.with_query(form.typed).update_query(ticket=order.ticket)
        waiting.headers["Refresh"] = f"1; url={same}"
        return waiting
    if isinstance(searched := order.made.result(), UserError):
        return page(status=503, trouble=str(searched))
    what = as_a_viewing(table, days)
    await write(request, lambda connection: record_viewing(connection, who(request), what))
    return await asyncio.to_thread(page, searched=searched, at_ms=order.at_ms, chart=chart)

"""The page that lists who was given hidden cards."""

import re

from aiohttp import web

from upcard.office.site.context import read
from upcard.office.site.door import needs
from upcard.office.site.pages import render
from upcard.office.viewings import viewings

routes = web.RouteTableDef()

PAGE = 100


@routes.get("/viewings")
@needs("read-records")
async def _list(request: web.Request) -> web.Response:
    asked = request.query.get("before", "")
    before = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else None
    found = await read(request, lambda connection: viewings(connection, before, PAGE + 1))
    return render(
        request,
        "viewings.html",
        viewings=found[:PAGE],
        newest=before and request.path,
        older=found[PAGE:] and request.rel_url.with_query(before=found[PAGE - 1].number),
    )

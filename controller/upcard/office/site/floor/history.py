"""Every version, newest first, with its old and new values."""

from typing import get_args

from aiohttp import web
from sqlalchemy import Connection

from upcard.office.floor import history
from upcard.office.floor.versions import Kind, newest
from upcard.office.site.context import read
from upcard.office.site.door import needs
from upcard.office.site.floor.forms import missing, number_in, show

PAGE = 50

routes = web.RouteTableDef()


@routes.get("/history")
@needs("read-records")
async def _list(request: web.Request) -> web.Response:
    kind, name = (request.query.get(key, "").strip() for key in ("kind", "name"))
    before = number_in(request.query.get("before", ""))
    if kind not in ("", *get_args(Kind)) or not name.isprintable():
        raise missing("subject")

    def look(connection: Connection) -> list[history.Told]:
        found = newest(connection, kind, name, before, PAGE + 1)
        return [history.told(connection, each) for each in found]

    found = await read(request, look)
    return show(
        request,
        "history.html",
        found=found[:PAGE],
        has_more=len(found) > PAGE,
        kinds=get_args(Kind),
        kind=kind,
        name=name,
    )

"""The first page: every PC, and what needs attention."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from upcard.audit.output.document import duration
from upcard.clock import wall_ms
from upcard.office.floor import health, requests
from upcard.office.floor.state import read_floor
from upcard.office.site.context import EDITIONS, read
from upcard.office.site.door import needs
from upcard.office.site.floor.forms import show

routes = web.RouteTableDef()


@routes.get("/")
@needs("see-floor")
async def _home(request: web.Request) -> web.Response:
    def look(connection: Connection) -> dict[str, Any]:
        now_ms, floor, unclosed = wall_ms(), read_floor(connection), requests.waiting(connection)
        standings = health.standings(connection, floor, request.app[EDITIONS], now_ms)
        return {
            "now_ms": now_ms,
            "standings": standings,
            "attention": health.attention(connection, floor, standings),
            "unclosed": [(each, requests.state_of(connection, each)) for each in unclosed],
        }

    return show(request, "home.html", duration=duration, **await read(request, look))

"""Where a second person approves a change to what tables pay, or turns it down."""

from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from upcard.office.floor import requests
from upcard.office.site.context import read, write
from upcard.office.site.door import MEMBER, may, needs
from upcard.office.site.floor.forms import missing, show
from upcard.office.site.pages import read_form
from upcard_config.errors import UserError

MAX_REASON = 200
MAX_LISTED = 100

routes = web.RouteTableDef()

_ONE = r"/requests/{number:\d{1,9}}"


@routes.get("/requests")
@needs("see-floor")
async def _list(request: web.Request) -> web.Response:
    def look(connection: Connection) -> list[tuple[requests.Request, str]]:
        found = requests.waiting(connection) + requests.closed(connection, MAX_LISTED)
        return [(each, requests.state_of(connection, each)) for each in found]

    return show(request, "requests.html", found=await read(request, look))


@routes.get(_ONE)
@needs("see-floor")
async def _open(request: web.Request) -> web.Response:
    return await _page(request)


@routes.post(f"{_ONE}/{{answer:approve|decline}}")
@needs("approve")
async def _answer(request: web.Request) -> web.Response:
    number, member = int(request.match_info["number"]), request[MEMBER]
    reason = " ".join((await read_form(request)).get("reason", "").split())
    if len(reason) > MAX_REASON:
        return await _page(request, f"Give a reason of up to {MAX_REASON} characters.", reason)
    approves = request.match_info["answer"] == "approve"
    try:
        await write(request, lambda db: requests.close(db, number, member, approves, reason))
    except UserError as error:
        return await _page(request, str(error), reason)
    raise web.HTTPSeeOther(f"/requests/{number}")


async def _page(request: web.Request, problem: str = "", reason: str = "") -> web.Response:
    number, member = int(request.match_info["number"]), request[MEMBER]

    def look(connection: Connection) -> dict[str, Any]:
        if (found := requests.find(connection, number)) is None:
            raise missing("request")
        waits = found.outcome is None
        return {
            "found": found,
            "is_own": found.staff == member.id.lower(),
            "lapsed": waits and requests.why_lapsed(connection, found),
            "barred": waits and requests.why_not_second(connection, found, member),
        }

    return show(
        request,
        "request.html",
        problem=problem,
        reason=reason,
        max_reason=MAX_REASON,
        may_answer=may(request, "approve"),
        **await read(request, look),
    )

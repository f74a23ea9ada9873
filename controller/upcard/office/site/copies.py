"""The page of the office's copies, where a manager decides about a fork."""

from typing import NamedTuple

from aiohttp import web
from sqlalchemy import Connection

from upcard.contract.base import Refused
from upcard.office.copies.forks import accept_fork
from upcard.office.copies.store import RECIPES, Copy, CopyStore, find_copies
from upcard.office.site.context import read, write
from upcard.office.site.door import may, needs, who
from upcard.office.site.pages import read_form, render
from upcard.records.store import FIRST, LAST

MAX_REASON = 200

routes = web.RouteTableDef()


class _Shown(NamedTuple):
    copy: Copy
    what: str
    last_ms: int | None


@routes.get("/copies")
@needs("read-records")
async def _list(request: web.Request) -> web.Response:
    return await _page(request)


@routes.post(r"/copies/{copy:\d{1,9}}/follow/{seq:\d{1,18}}")
@needs("change")
async def _follow(request: web.Request) -> web.Response:
    copy, seq = (int(request.match_info[name]) for name in ("copy", "seq"))
    reason = " ".join((await read_form(request)).get("reason", "").split())
    if not 0 < len(reason) <= MAX_REASON:
        return await _page(request, f"Give a reason, of up to {MAX_REASON} characters.", reason)
    try:
        await write(request, lambda store: accept_fork(store, copy, seq, who(request), reason))
    except Refused as refused:
        return await _page(request, refused.message, reason)
    raise web.HTTPSeeOther("/copies")


async def _page(request: web.Request, problem: str = "", reason: str = "") -> web.Response:
    return render(
        request,
        "copies.html",
        status=400 if problem else 200,
        copies=await read(request, _shown),
        may_decide=may(request, "change"),
        problem=problem,
        reason=reason,
        max_reason=MAX_REASON,
    )


def _shown(connection: Connection) -> list[_Shown]:
    shown = []
    for copy in sorted(find_copies(connection), key=lambda each: (each.kind, each.owner)):
        last = CopyStore(connection, copy).read(FIRST, LAST, {}, 1, back=True)
        shown.append(_Shown(copy, RECIPES[copy.kind].name, last[0][1] if last else None))
    return shown

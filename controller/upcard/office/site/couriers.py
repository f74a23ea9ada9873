"""The routes that couriers post to. Each PC is known by its credential alone."""

from aiohttp import web

from upcard.contract.office import CHECK_IN, CheckedIn, CheckIn
from upcard.display.guard import HttpRefused, read_body
from upcard.office import pcs
from upcard.office.pcs import Pc
from upcard.office.site.context import read, write

routes = web.RouteTableDef()

_MAX_CHECK_IN_BYTES = 2**16


async def caller(request: web.Request) -> Pc:
    """Asked before the body is read, so a stranger's is never taken in."""
    credential = request.headers.get("Authorization", "").removeprefix("Bearer ")
    if pc := await read(request, lambda connection: pcs.holder(connection, credential)):
        return pc
    message = "The office does not know this PC, or has revoked it. Join it again with a new code."
    raise HttpRefused(401, "not-admitted", message)


@routes.post(CHECK_IN)
async def check_in(request: web.Request) -> web.Response:
    pc = await caller(request)
    said = await read_body(request.clone(client_max_size=_MAX_CHECK_IN_BYTES), CheckIn)
    await write(request, lambda connection: pcs.hear(connection, pc, said, request.remote))
    return web.json_response(text=CheckedIn().model_dump_json())

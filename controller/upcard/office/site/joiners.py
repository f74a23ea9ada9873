"""The routes of a PC that is joining. It is known by its code, and then by its own credential."""

import asyncio
import math

from aiohttp import web
from pydantic import BaseModel
from sqlalchemy import Connection

from upcard.clock import wall_ms
from upcard.contract import joining as wire
from upcard.contract.base import Message
from upcard.contract.joining import Belongings, Invitation, Knock, Returned, Wanted, Welcome
from upcard.display.guard import HttpRefused, read_body
from upcard.office import pcs
from upcard.office.joining import codes
from upcard.office.joining.certificates import authority_pem
from upcard.office.joining.codes import Given
from upcard.office.joining.invitations import invitation
from upcard.office.joining.returning import latest_copy, returned
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.couriers import answer, caller, credential_in
from upcard.office.site.door import needs_no_sign_in
from upcard.staff.limits import Backoff

routes = web.RouteTableDef()

_GUESSES = web.AppKey("guesses", Backoff)
_SHORTEST_CREDENTIAL = 32


def fit(app: web.Application) -> None:
    app[_GUESSES] = Backoff(free=5, first_ms=5000, longest_ms=300_000, forgive_ms=300_000)
    app.add_routes(routes)


@routes.get(wire.AUTHORITY)
@needs_no_sign_in
async def _authority(request: web.Request) -> web.Response:
    pem = await asyncio.to_thread(authority_pem, request.app[SETTINGS])
    return web.Response(body=pem, content_type="application/x-pem-file")


@routes.post(wire.LOOK)
@needs_no_sign_in
async def _look(request: web.Request) -> web.Response:
    """It spends nothing, so a code that is typed at the wrong PC shuts no other PC out."""
    secret, port = await _secret(request), request.app[SETTINGS].office.broker_port

    def look(connection: Connection) -> Invitation:
        given = codes.joining(connection, credential_in(request))
        return invitation(connection, (given or _unused(connection, secret)).pc, port)

    return _recognised(request, await read(request, look))


@routes.post(wire.ENTER)
@needs_no_sign_in
async def _enter(request: web.Request) -> web.Response:
    secret, credential = await _secret(request), credential_in(request)

    def enter(connection: Connection) -> Welcome:
        if (given := codes.joining(connection, credential)) is None:
            given = _unused(connection, secret)
            if len(credential) < _SHORTEST_CREDENTIAL or pcs.holder(connection, credential):
                raise HttpRefused(400, "malformed", "Send a new, random credential.")
            codes.spend(connection, given, credential, request.remote)
        return Welcome(
            belongings=codes.belongings_of(connection, given.pc),
            has_records=latest_copy(connection, given.pc) is not None,
        )

    return _recognised(request, await write(request, enter))


@routes.post(wire.RECORDS)
@needs_no_sign_in
async def _records(request: web.Request) -> web.Response:
    """They hold folded hands and deck orders, so the fetching is recorded before any leaves."""
    given, wanted = await _joiner(request), await read_body(request, Wanted)
    await write(request, lambda connection: codes.note_fetching(connection, given))

    def parcel(connection: Connection) -> Returned:
        if (copy := latest_copy(connection, given.pc)) is None:
            raise HttpRefused(404, "not-found", f"The office has no records of {given.pc}.")
        return returned(connection, copy, wanted.after)

    return answer(await read(request, parcel))


@routes.post(wire.DONE)
@needs_no_sign_in
async def _done(request: web.Request) -> web.Response:
    pc = await caller(request)
    await write(request, lambda connection: codes.finish(connection, pc))
    return answer(Message())


@routes.post(wire.BELONGINGS)
@needs_no_sign_in
async def _belongings(request: web.Request) -> web.Response:
    pc = await caller(request)
    files = await read_body(request.clone(client_max_size=wire.MAX_BELONGINGS_BYTES), Belongings)
    await write(request, lambda connection: codes.keep_belongings(connection, pc, files))
    return answer(Message())


async def _secret(request: web.Request) -> str:
    knock = await read_body(request, Knock)
    guesses, address = request.app[_GUESSES], request.remote or ""
    if wait_ms := guesses.wait_ms(address, wall_ms()):
        message = f"Too many wrong codes have come from here. Wait {math.ceil(wait_ms / 1000)} s."
        raise HttpRefused(429, "too-many", message)
    # It counts as wrong until it is found right, so that many at once gain nothing.
    guesses.fail(address, wall_ms())
    return knock.secret


def _recognised(request: web.Request, message: BaseModel) -> web.Response:
    request.app[_GUESSES].clear(request.remote or "")
    return answer(message)


def _unused(connection: Connection, secret: str) -> Given:
    for given in codes.unused(connection, secret):
        return given
    message = "That code is used, withdrawn or over an hour old. Get a new one at the office."
    raise HttpRefused(401, "not-recognised", message)


async def _joiner(request: web.Request) -> Given:
    if given := await read(request, lambda it: codes.joining(it, credential_in(request))):
        return given
    message = "Only a PC that has just used a code may fetch records. Get a new one at the office."
    raise HttpRefused(403, "not-allowed", message)

"""The routes that couriers post to. Each PC is known by its credential alone."""

import asyncio

from aiohttp import web
from pydantic import BaseModel

from upcard.contract.base import Refused
from upcard.contract.office import (
    CHECK_IN,
    MAX_PARCEL_BYTES,
    PARCEL,
    CheckedIn,
    CheckIn,
    JournalParcel,
    LedgerParcel,
)
from upcard.display.guard import HttpRefused, read_body
from upcard.office import pcs
from upcard.office.copies.intake import take_in
from upcard.office.pcs import Pc
from upcard.office.site.context import DATABASE, EDITIONS, read, write
from upcard.office.site.door import needs_no_sign_in

routes = web.RouteTableDef()

_MAX_CHECK_IN_BYTES = 2**16


def credential_in(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def answer(message: BaseModel) -> web.Response:
    return web.json_response(text=message.model_dump_json())


async def caller(request: web.Request) -> Pc:
    """Asked before the body is read, so a stranger's is never taken in."""
    if pc := await read(request, lambda connection: pcs.holder(connection, credential_in(request))):
        return pc
    message = "The office does not know this PC, or has revoked it. Join it again with a new code."
    raise HttpRefused(401, "not-admitted", message)


@routes.post(CHECK_IN)
@needs_no_sign_in
async def check_in(request: web.Request) -> web.Response:
    pc = await caller(request)
    said = await read_body(request.clone(client_max_size=_MAX_CHECK_IN_BYTES), CheckIn)
    await write(request, lambda connection: pcs.hear(connection, pc, said, request.remote))
    edition = await read(request, lambda connection: request.app[EDITIONS].of(connection, pc))
    is_news = edition and edition.number != said.received
    return answer(CheckedIn(edition=edition if is_news else None))


@routes.post(PARCEL)
@needs_no_sign_in
async def parcel(request: web.Request) -> web.Response:
    pc = await caller(request)
    if pc.kind == "display":
        raise HttpRefused(
            403, "not-its-own", f"This is the credential of {pc}, which has no records."
        )
    roomy = request.clone(client_max_size=MAX_PARCEL_BYTES)
    sent = await (
        read_body(roomy, JournalParcel) if pc.kind == "table" else read_body(roomy, LedgerParcel)
    )
    try:
        receipt = await asyncio.to_thread(take_in, request.app[DATABASE], pc, sent)
    except Refused as refused:
        status = {"forked": 409, "not-its-own": 403}.get(refused.code, 400)
        raise HttpRefused(status, refused.code, refused.message) from None
    return answer(receipt)

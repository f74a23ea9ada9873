"""The page where a manager gets a code for a PC, or revokes one."""

from typing import NamedTuple, cast, get_args

from aiohttp import web
from sqlalchemy import Connection

from upcard.contract.office import PcKind
from upcard.contract.topics import ID_PATTERN
from upcard.fields import as_id
from upcard.office import pcs
from upcard.office.floor.state import read_floor
from upcard.office.joining import codes
from upcard.office.joining.codes import Given
from upcard.office.pcs import Known, Pc
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.door import MEMBER, needs, who
from upcard.office.site.pages import read_form, render
from upcard_config.errors import UserError

routes = web.RouteTableDef()

_KINDS = get_args(PcKind)
_ONE = f"/joining/{{kind:{'|'.join(_KINDS)}}}/{{id:{ID_PATTERN[1:-1]}}}"


class _Row(NamedTuple):
    pc: Pc
    known: Known | None
    code: Given | None


@routes.get("/joining")
@needs("change")
async def _list(request: web.Request) -> web.Response:
    return await _page(request)


@routes.post("/joining")
@needs("change")
async def _give(request: web.Request) -> web.Response:
    typed, settings = await read_form(request), request.app[SETTINGS]
    giver = who(request), request[MEMBER].id.lower()
    try:
        if typed.get("kind") not in _KINDS:
            raise ValueError("Choose what the PC is for.")
        pc = Pc(cast(PcKind, typed["kind"]), as_id(typed.get("id", "").strip()))
        code = await write(request, lambda store: codes.give(store, settings, pc, *giver))
    except (ValueError, UserError) as error:
        return await _page(request, str(error), typed)
    row = next(each for each in await read(request, _rows) if each.pc == pc)
    return render(request, "code.html", row=row, code=code, url=settings.url)


@routes.post(f"{_ONE}/withdraw")
@needs("change")
async def _withdraw(request: web.Request) -> web.Response:
    await write(request, lambda store: codes.withdraw(store, _named(request), who(request)))
    raise web.HTTPSeeOther("/joining")


@routes.get(f"{_ONE}/revoke")
@needs("change")
async def _ask(request: web.Request) -> web.Response:
    return render(request, "revoke.html", pc=_named(request))


@routes.post(f"{_ONE}/revoke")
@needs("change")
async def _revoke(request: web.Request) -> web.Response:
    await write(request, lambda store: codes.shut_out(store, _named(request), who(request)))
    raise web.HTTPSeeOther("/joining")


def _named(request: web.Request) -> Pc:
    return Pc(cast(PcKind, request.match_info["kind"]), request.match_info["id"])


async def _page(
    request: web.Request, problem: str = "", typed: dict[str, str] | None = None
) -> web.Response:
    rows, status = await read(request, _rows), 400 if problem else 200
    return render(
        request, "joining.html", status=status, rows=rows, problem=problem, typed=typed or {}
    )


def _rows(connection: Connection) -> list[_Row]:
    known = {each.pc: each for each in pcs.known(connection)}
    unused = {each.pc: each for each in codes.unused(connection)}
    every = read_floor(connection).pcs([*known, *unused])
    return [_Row(pc, known.get(pc), unused.get(pc)) for pc in every]

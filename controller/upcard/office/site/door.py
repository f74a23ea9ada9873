"""Who may open what. Every route states its right with `needs`, and one that does not is shut."""

import asyncio
from collections.abc import Callable
from typing import Literal, TypeVar
from urllib.parse import urlencode

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from upcard.clock import wall_ms
from upcard.contract.commands import Credential
from upcard.display.guard import HttpRefused
from upcard.office.floor import sign_ins, staff
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.pages import VISITOR, Visitor, read_form, render
from upcard.staff.file import Member, StaffRole
from upcard.staff.roster import NotRecognised, Recogniser

Right = Literal["see-floor", "read-records", "see-hidden-cards", "change", "approve"]

RIGHTS: dict[StaffRole, frozenset[Right]] = {
    "dealer": frozenset(),
    "supervisor": frozenset({"see-floor", "approve"}),
    "manager": frozenset({"see-floor", "read-records", "change", "approve"}),
    "auditor": frozenset({"see-floor", "read-records"}),
    "surveillance": frozenset({"see-floor", "read-records", "see-hidden-cards"}),
}

H = TypeVar("H", bound=Handler)

MEMBER = web.RequestKey("member", Member)
_RECOGNISER = web.AppKey("recogniser", Recogniser)
_NEEDED: dict[Handler, Right | None] = {}

log = structlog.get_logger()
routes = web.RouteTableDef()


def needs(right: Right) -> Callable[[H], H]:
    def state(handler: H) -> H:
        _NEEDED[handler] = right
        return handler

    return state


def needs_no_sign_in(handler: H) -> H:
    """For a route that tells nothing, or that asks for a PC's credential or a code itself."""
    _NEEDED[handler] = None
    return handler


def may(request: web.Request, right: Right) -> bool:
    return MEMBER in request and right in RIGHTS[request[MEMBER].role]


def who(request: web.Request) -> str:
    """The name and id that a version or an act is recorded under."""
    return request[MEMBER].signature


def fit(app: web.Application) -> None:
    app[_RECOGNISER] = Recogniser()
    app.middlewares.append(_door)
    app.add_routes(routes)


@web.middleware
async def _door(request: web.Request, handler: Handler) -> web.StreamResponse:
    route = request.match_info.route
    is_static = isinstance(route.resource, web.StaticResource)
    if is_static or _NEEDED.get(route.handler, "unstated") is None:
        return await handler(request)
    secret = _secret(request)
    if member := await read(request, lambda connection: sign_ins.holder(connection, secret)):
        request[MEMBER] = member
        request[VISITOR] = Visitor(member.name, member.role, RIGHTS[member.role])
    if request.match_info.http_exception:
        raise request.match_info.http_exception
    if member is None:
        raise _to_sign_in(request)
    right = _NEEDED.get(route.handler)
    if not (right and may(request, right)):
        allowed = " and ".join(role for role, rights in RIGHTS.items() if right in rights)
        only = f"It is only for: {allowed}." if allowed else "Nobody may."
        raise HttpRefused(403, "not-allowed", f"The {member.role} role may not do that. {only}")
    return await handler(request)


def _to_sign_in(request: web.Request) -> Exception:
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        return web.HTTPSeeOther(f"/sign-in?{urlencode({'next': request.raw_path})}")
    message = "You are not signed in, so nothing was done. Sign in, and try again."
    return HttpRefused(401, "not-admitted", message)


@routes.get("/sign-in")
@needs_no_sign_in
async def _offer(request: web.Request) -> web.Response:
    return await _ask(request)


async def _ask(request: web.Request, problem: str = "", id: str = "") -> web.Response:
    ready = staff.has_manager(await read(request, staff.members))
    status = 401 if problem else 200
    return render(request, "sign_in.html", status=status, ready=ready, problem=problem, id=id)


@routes.post("/sign-in")
@needs_no_sign_in
async def _sign_in(request: web.Request) -> web.Response:
    typed = await read_form(request)
    id, pin, badge = (typed.get(name, "").strip() for name in ("staff", "pin", "badge"))
    try:
        secret = await _admit(request, Credential(staff=id[:64], pin=pin[:64], badge=badge[:128]))
    except NotRecognised as refused:
        log.warning("sign-in refused", address=request.remote, code=refused.code)
        return await _ask(request, refused.message, id)
    onward = request.query.get("next", "")
    is_ours = onward.startswith("/") and not onward.startswith("//") and "\\" not in onward
    response = _see(onward if is_ours and onward.isascii() and onward.isprintable() else "/")
    secure = request.app[SETTINGS].url.startswith("https:")
    response.set_cookie(_cookie(request), secret, httponly=True, samesite="Strict", secure=secure)
    return response


async def _admit(request: web.Request, credential: Credential) -> str:
    everybody, source = await read(request, staff.members), request.remote or ""
    identify = request.app[_RECOGNISER].identify
    member = await asyncio.to_thread(identify, everybody, credential, wall_ms(), source)
    if not RIGHTS[member.role]:
        raise NotRecognised("not-allowed", "A dealer signs in at a table, not at the office.")
    await write(request, lambda connection: sign_ins.end(connection, _secret(request)))
    secret = await write(request, lambda connection: sign_ins.begin(connection, member))
    if secret is None:
        raise NotRecognised("not-recognised", "Your details have just changed. Try again.")
    log.info("signed in", address=request.remote, staff=member.id)
    return secret


@routes.post("/sign-out")
@needs_no_sign_in
async def _sign_out(request: web.Request) -> web.Response:
    await write(request, lambda connection: sign_ins.end(connection, _secret(request)))
    response = _see("/sign-in")
    response.del_cookie(_cookie(request))
    return response


def _see(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})


def _secret(request: web.Request) -> str:
    return request.cookies.get(_cookie(request), "")


def _cookie(request: web.Request) -> str:
    """Browsers share cookies between ports, so two servers on one PC need different names."""
    return f"upcard.{request.app[SETTINGS].office.port}.office"

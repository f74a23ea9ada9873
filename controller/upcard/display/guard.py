"""What every request must pass, and the headers that every response carries."""

import ipaddress
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from upcard.contract import base
from upcard.contract.base import MAX_COMMAND_BYTES
from upcard_config.errors import UserError

STATIC = Path(__file__).parent / "static"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self'; connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; "
        "base-uri 'none'; form-action '{forms}'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # A screen that reloads after an upgrade gets the new pages.
}

M = TypeVar("M", bound=BaseModel)


class HttpRefused(base.Refused):
    """Answered in the shape of a table's own refusal, so that the pages show both alike."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(code, message)
        self.status = status

    def response(self) -> web.Response:
        body = {"ok": False, "code": self.code, "message": self.message}
        return web.json_response(body, status=self.status)


def guarded_app(
    url: str,
    *,
    forms: bool = False,
    answer: Callable[[web.Request, HttpRefused], web.Response] = lambda _, why: why.response(),
) -> web.Application:
    """`url` is the address that browsers use. With `forms`, its pages may post to it."""
    allowed = "self" if forms else "none"
    headers = {name: value.format(forms=allowed) for name, value in _HEADERS.items()}

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            _check_host(request, url)
            _check_origin(request, url)
            return await handler(request)
        except HttpRefused as refused:
            return answer(request, refused)
        except UserError as error:
            return answer(request, HttpRefused(503, "unavailable", str(error)))

    async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
        for name, value in headers.items():
            response.headers.setdefault(name, value)

    app = web.Application(middlewares=[guard], client_max_size=MAX_COMMAND_BYTES)
    app.on_response_prepare.append(add_headers)
    return app


async def read_body(request: web.Request, model: type[M]) -> M:
    if request.content_type != "application/json":
        raise HttpRefused(415, "malformed", "Send JSON, as application/json.")
    try:
        return model.model_validate_json(await request.read())
    except web.HTTPRequestEntityTooLarge:
        limit = f"The limit is {request.client_max_size:,} bytes."
        raise HttpRefused(413, "too-large", limit) from None
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place = first["loc"][-1] if first["loc"] else "the request"
        raise HttpRefused(400, "malformed", f"Check {place}: {first['msg']}.") from None


def _check_host(request: web.Request, url: str) -> None:
    """Another site's name, pointed at this machine, would otherwise count as the same origin."""
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
        if name not in ("localhost", urlsplit(url).hostname):
            ipaddress.ip_address(name)
    except ValueError:
        remedy = "Set `url` in its settings to the address that browsers use."
        message = f"This server goes by another name. {remedy}"
        raise HttpRefused(421, "unknown-host", message) from None


def _check_origin(request: web.Request, url: str) -> None:
    """Browsers name the calling site on every POST and WebSocket, and no page can alter that."""
    only_reads = request.method in ("GET", "HEAD") and "Upgrade" not in request.headers
    own = (f"{request.scheme}://{request.host}", url)
    # No browser adds a bearer token by itself, so no other site can borrow one.
    is_program = request.headers.get("Authorization", "").startswith("Bearer ")
    origin = request.headers.get("Origin")
    if not only_reads and origin not in own and not (is_program and origin is None):
        raise HttpRefused(403, "cross-site", "Only this server's own pages may ask that.")

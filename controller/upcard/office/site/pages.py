"""Draws a page within the site's frame, and says in words why one cannot be had."""

from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from upcard.audit.output.document import SIMULATION, graded, printable
from upcard.audit.output.page import FILTERS, TEMPLATES
from upcard.audit.sources.days import Calendar
from upcard.display.guard import HttpRefused
from upcard.office.site.context import SETTINGS

STATIC = Path(__file__).with_name("static")


class Link(NamedTuple):
    address: str
    words: str
    right: str


class Visitor(NamedTuple):
    """Who is signed in, as far as the frame needs to know."""

    name: str
    role: str
    rights: Container[str]


VISITOR = web.RequestKey("visitor", Visitor)

# Each is shown only to someone with its right. The route itself must still ask for that right.
NAVIGATION: tuple[Link, ...] = (
    Link("/", "PCs", "see-floor"),
    Link("/tables", "Tables", "see-floor"),
    Link("/limits", "Limits", "see-floor"),
    Link("/games", "Games", "see-floor"),
    Link("/settings", "Settings", "see-floor"),
    Link("/requests", "Requests", "see-floor"),
    Link("/staff", "Staff", "read-records"),
    Link("/history", "History", "read-records"),
    Link("/rounds", "Rounds", "read-records"),
    Link("/reports", "Reports", "read-records"),
    Link("/leads", "Leads", "see-hidden-cards"),
    Link("/viewings", "Viewings", "read-records"),
    Link("/copies", "Copies", "read-records"),
    Link("/joining", "Joining", "change"),
)

_HEADINGS = {
    403: "You may not do that",
    404: "Not found",
    413: "That is too large",
    503: "The office cannot answer just now",
}


def render(
    request: web.Request, template: str, /, *, status: int = 200, **values: Any
) -> web.Response:
    """A template can call `when(at_ms)` for the floor's time, and has the filter `money`."""
    visitor = request.get(VISITOR)
    calendar = floor_calendar(request)

    def when(at_ms: int, form: str = "%Y-%m-%d %H:%M:%S") -> str:
        return calendar.local(at_ms).strftime(form)

    frame = {
        "visitor": visitor,
        "links": [link for link in NAVIGATION if visitor and link.right in visitor.rights],
        "path": request.path,
        "when": when,
    }
    page = _environment.get_template(template).render(frame | values)
    return _private(web.Response(text=page, content_type="text/html", status=status))


def _private(response: web.Response) -> web.Response:
    """The next person at this browser must not find it with Back, or in a cache."""
    response.headers["Cache-Control"] = "no-store"
    return response


def download(name: str, text: str, content_type: str) -> web.Response:
    saved = {"Content-Disposition": f'attachment; filename="{quote(name)}"'}
    return _private(web.Response(text=text, content_type=content_type, headers=saved))


def floor_calendar(request: web.Request) -> Calendar:
    day = request.app[SETTINGS].gaming_day
    return Calendar(day.starts, ZoneInfo(day.time_zone))


async def read_form(request: web.Request) -> dict[str, str]:
    """What was typed, by each field's name."""
    try:
        if request.content_type != "application/x-www-form-urlencoded":
            raise ValueError
        typed = {name: str(value) for name, value in (await request.post()).items()}
    except (ValueError, LookupError):
        raise HttpRefused(400, "malformed", "That form cannot be read. Send it again.") from None
    if any("\0" in value for value in typed.values()):
        raise HttpRefused(400, "malformed", "That form holds a NUL character. Take it out.")
    return typed


def refusal(request: web.Request, refused: HttpRefused) -> web.Response:
    """A browser gets a page, and a program gets JSON."""
    if "text/html" not in request.headers.get("Accept", ""):
        return refused.response()
    heading = _HEADINGS.get(refused.status, "That was refused")
    return render(
        request, "refused.html", status=refused.status, heading=heading, message=refused.message
    )


@web.middleware
async def in_words(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Gives aiohttp's own refusals the shape of ours."""
    try:
        return await handler(request)
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed):
        raise HttpRefused(404, "not-found", "The office has no page at this address.") from None
    except web.HTTPRequestEntityTooLarge:
        limit = f"The limit is {request.client_max_size:,} bytes. Go back, and send less."
        raise HttpRefused(413, "too-large", f"Nothing was changed. {limit}") from None


_environment = Environment(
    loader=FileSystemLoader([Path(__file__).with_name("templates"), TEMPLATES]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(simulation=SIMULATION)
_environment.filters.update(
    FILTERS,
    printable=printable,
    graded=graded,
    pairs=lambda words: [(each, each) for each in words],
)

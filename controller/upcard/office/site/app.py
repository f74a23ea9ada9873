"""Puts the office's routes behind the guard that the display's pages have."""

from aiohttp import web

from upcard.display.guard import STATIC, guarded_app
from upcard.office.settings import OfficeSettings
from upcard.office.site import copies, couriers, door, pages
from upcard.office.site.context import DATABASE, SETTINGS
from upcard.office.store.database import Database


def build_office(settings: OfficeSettings, database: Database) -> web.Application:
    app = guarded_app(settings.url, forms=True, answer=pages.refusal)
    app.middlewares.append(pages.in_words)
    door.fit(app)
    app[SETTINGS], app[DATABASE] = settings, database
    app.router.add_static("/static/office", pages.STATIC)
    app.add_routes([web.get("/healthz", _health), web.static("/static", STATIC)])
    app.add_routes(couriers.routes)
    app.add_routes(copies.routes)
    return app


@door.needs_no_sign_in
async def _health(_request: web.Request) -> web.Response:
    return web.Response(text="ok\n")

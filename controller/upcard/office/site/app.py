"""Puts the office's routes behind the guard that the display's pages have."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from aiohttp import web

from upcard.display.guard import STATIC, guarded_app
from upcard.display.server import serving
from upcard.office.floor.editions import Editions
from upcard.office.floor.edits import follow_gaming_day
from upcard.office.joining.certificates import certified
from upcard.office.joining.upkeep import Upkeep
from upcard.office.settings import OfficeSettings
from upcard.office.site import (
    copies,
    couriers,
    door,
    finder,
    joiners,
    joining,
    leads,
    pages,
    reports,
    stories,
    viewings,
)
from upcard.office.site.context import DATABASE, EDITIONS, SETTINGS
from upcard.office.site.floor import routes as floor
from upcard.office.store.database import Database


@contextlib.asynccontextmanager
async def serving_office(settings: OfficeSettings, database: Database) -> AsyncIterator[None]:
    upkeep = Upkeep(settings, database)
    async with serving(build_office(settings, database), certified(settings)) as tls:
        # The floor's broker is started once the office is ready, and needs its files.
        await upkeep.attend(tls)
        running = asyncio.create_task(upkeep.run(tls))
        try:
            yield
        finally:
            running.cancel()


def build_office(settings: OfficeSettings, database: Database) -> web.Application:
    with database.writing() as connection:
        follow_gaming_day(connection, settings.gaming_day)
    app = guarded_app(settings.url, forms=True, answer=pages.refusal)
    app.middlewares.append(pages.in_words)
    door.fit(app)
    app[SETTINGS], app[DATABASE], app[EDITIONS] = settings, database, Editions()
    app.router.add_static("/static/office", pages.STATIC)
    app.add_routes([web.get("/healthz", _health), web.static("/static", STATIC)])
    app.add_routes(couriers.routes)
    floor.fit(app)
    app.add_routes(copies.routes)
    app.add_routes([*finder.routes, *stories.routes, *viewings.routes])
    reports.fit(app)
    app.add_routes(joining.routes)
    joiners.fit(app)
    leads.fit(app)
    return app


@door.needs_no_sign_in
async def _health(_request: web.Request) -> web.Response:
    return web.Response(text="ok\n")

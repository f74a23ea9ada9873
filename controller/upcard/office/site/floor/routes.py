import asyncio

from aiohttp import web

from upcard.office.site.floor import approvals, games, history, home, house, people, tables
from upcard.office.site.floor.forms import ODDS_TURN


def fit(app: web.Application) -> None:
    app[ODDS_TURN] = asyncio.Lock()
    for pages in (home, tables, house, games, approvals, people, history):
        app.add_routes(pages.routes)

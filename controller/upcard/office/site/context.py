"""What every route can reach, and how it gets to the database without stalling the others."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from aiohttp import web
from sqlalchemy import Connection

from upcard.office.floor.editions import Editions
from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database

T = TypeVar("T")

SETTINGS = web.AppKey("settings", OfficeSettings)
DATABASE = web.AppKey("database", Database)
EDITIONS = web.AppKey("editions", Editions)


async def read(request: web.Request, job: Callable[[Connection], T]) -> T:
    def work() -> T:
        with request.app[DATABASE].reading() as connection:
            return job(connection)

    return await asyncio.to_thread(work)


async def write(request: web.Request, job: Callable[[Connection], T]) -> T:
    def work() -> T:
        with request.app[DATABASE].writing() as connection:
            return job(connection)

    return await asyncio.to_thread(work)

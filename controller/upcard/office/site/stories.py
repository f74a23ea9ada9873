"""A round's story and dispute file. A GET gives them veiled; surveillance POSTs for the rest."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from aiohttp import web
from sqlalchemy import Connection

from upcard.audit.output.document import Document
from upcard.audit.recall.cards import deck_order
from upcard.audit.recall.dispute import dispute_name, write_dispute
from upcard.audit.recall.extract import Extract, extract
from upcard.audit.recall.story import story
from upcard.audit.recall.veil import veiled
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.replay import Unsound
from upcard.display.guard import HttpRefused
from upcard.office.copies.index import Found, Wanted, find
from upcard.office.copies.shelving import one_history
from upcard.office.site.context import DATABASE, read, write
from upcard.office.site.door import may, needs, who
from upcard.office.site.pages import download, floor_calendar, render
from upcard.office.viewings import record_viewing
from upcard.records.errors import ChainBroken

T = TypeVar("T")

routes = web.RouteTableDef()

_ROUND = r"/rounds/{table:[\w.-]{1,64}}/{number:[0-9]{1,15}}"


@routes.get(_ROUND)
@needs("read-records")
async def _read(request: web.Request) -> web.Response:
    found = await _named(request)
    told = await _made(request, found, lambda whole, calendar: story(veiled(whole), calendar))
    return await _page(request, found, document=told, whole=False)


@routes.post(_ROUND)
@needs("see-hidden-cards")
async def _read_whole(request: web.Request) -> web.Response:
    found = await _named(request)
    told = await _made(request, found, _with_the_deck)
    await _record(request, found, "on a page")
    return await _page(request, found, document=told, whole=True)


@routes.get(f"{_ROUND}/dispute")
@needs("read-records")
async def _export(request: web.Request) -> web.Response:
    found = await _named(request)
    text, _ = await _made(request, found, lambda whole, days: write_dispute(veiled(whole), days))
    return _file(found, text, viewing=False)


@routes.post(f"{_ROUND}/dispute")
@needs("see-hidden-cards")
async def _export_whole(request: web.Request) -> web.Response:
    found = await _named(request)
    text, _ = await _made(request, found, write_dispute)
    await _record(request, found, "in a dispute file")
    return _file(found, text, viewing=True)


def _with_the_deck(whole: Extract, calendar: Calendar) -> Document:
    told = story(whole, calendar)
    hands, *rest = told.exhibits
    return replace(told, exhibits=[hands, deck_order(whole), *rest])


async def _named(request: web.Request) -> Found:
    table, number = request.match_info["table"], int(request.match_info["number"])
    copy = request.query.get("copy")
    alike = await read(request, lambda connection: _numbered(connection, table, number))
    for found in alike:
        if copy in (None, str(found.cursor.copy)):
            return found
    message = (
        f"The office has no round {number} of {table}. Check the number. A round arrives once it "
        "has closed, if its table can reach the office."
    )
    raise HttpRefused(404, "not-found", message)


def _numbered(connection: Connection, table: str, number: int) -> list[Found]:
    """A table that lost its records has used a number again. The one that stands is first."""
    return sorted(find(connection, Wanted(table=table, number=number)), key=lambda each: each.lost)


async def _made(request: web.Request, found: Found, make: Callable[[Extract, Calendar], T]) -> T:
    def work() -> T:
        with one_history(request.app[DATABASE], found.cursor.copy) as history:
            whole = extract(history, found.cursor.number) if history else None
        if whole is None:
            raise Unsound("its records are missing")
        return make(whole, floor_calendar(request))

    try:
        return await asyncio.to_thread(work)
    except (Unsound, ChainBroken) as error:
        cause = f"record {error.seq} {error.cause}" if isinstance(error, ChainBroken) else error
        message = f"{_words(found).capitalize()} cannot be trusted: {cause}."
        raise HttpRefused(409, "unsound", f"{message} Run `upcard verify` on the office.") from None


async def _record(request: web.Request, found: Found, how: str) -> None:
    what = f"{_words(found)}, {how}"
    await write(request, lambda connection: record_viewing(connection, who(request), what))


async def _page(request: web.Request, found: Found, **values: Any) -> web.Response:
    def around(connection: Connection) -> list[list[Found]]:
        return [_numbered(connection, found.table, found.cursor.number + by) for by in (-1, 0, 1)]

    earlier, alike, later = await read(request, around)
    return render(
        request,
        "story.html",
        found=found,
        previous=_beside(found, earlier),
        next=_beside(found, later),
        namesakes=[each for each in alike if each.cursor != found.cursor],
        may_see=may(request, "see-hidden-cards"),
        **values,
    )


def _beside(found: Found, numbered: list[Found]) -> Found | None:
    return min(numbered, key=lambda each: each.cursor.copy != found.cursor.copy, default=None)


def _file(found: Found, text: str, *, viewing: bool) -> web.Response:
    name = dispute_name(found.table, found.cursor.number, viewing=viewing)
    return download(name, text, "text/html")


def _words(found: Found) -> str:
    return f"round {found.cursor.number} at {found.table}"

"""What the forms for games, limits, settings and tables share.

Each carries `seen`, the last version when it was drawn. Only what differs from then is an edit.
"""

import asyncio
import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web
from sqlalchemy import Connection

from upcard.display.guard import HttpRefused
from upcard.office.floor import edits, requests
from upcard.office.floor.checks import Unsound
from upcard.office.floor.edits import Edit
from upcard.office.floor.keys import KEYS, LIMIT_KEYS, SETTING_KEYS, TABLE_KEYS, Values
from upcard.office.floor.requests import Asked
from upcard.office.floor.review import edges_of, review_of
from upcard.office.floor.state import Floor, read_floor
from upcard.office.floor.versions import Subject, last_number
from upcard.office.site.context import SETTINGS, read, write
from upcard.office.site.door import MEMBER, may, who
from upcard.office.site.pages import read_form, render
from upcard_config.errors import UserError

MAX_FORM_BYTES = 2**20
# Stands in a field whose tables differ. Left there, it leaves each as it is.
VARIES = "(varies)"

# The odds worker needs much memory, so one runs at a time.
ODDS_TURN = web.AppKey("odds_turn", asyncio.Lock)


@dataclass
class Form:
    floor: Floor
    seen: int
    values: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    problems: dict[str, str] = field(default_factory=dict)


def now(connection: Connection) -> Form:
    return Form(read_floor(connection), last_number(connection))


def shared(floor: Floor, subjects: Sequence[Subject], keys: Collection[str]) -> dict[str, str]:
    found = {key: {floor[each].get(key, "") for each in subjects} for key in keys}
    return {key: values.pop() if len(values) == 1 else VARIES for key, values in found.items()}


@contextlib.contextmanager
def roomy(request: web.Request) -> Iterator[web.Request]:
    try:
        yield request.clone(client_max_size=MAX_FORM_BYTES)
    except web.HTTPRequestEntityTooLarge:
        message = f"Nothing was changed. The limit is {MAX_FORM_BYTES:,} bytes. Go back."
        raise HttpRefused(413, "too-large", message) from None


async def posted(request: web.Request) -> Form:
    """What was typed, with the floor as it was when the form was drawn."""
    with roomy(request) as large:
        typed = await read_form(large)
    seen = number_in(typed.pop("seen", ""))
    if seen is None:
        raise HttpRefused(400, "malformed", "That form is incomplete. Open its page again.")
    return Form(await read(request, lambda connection: read_floor(connection, seen)), seen, typed)


def number_in(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 9 else None


async def send(
    request: web.Request, form: Form, subjects: Sequence[Subject], keys: Collection[str], back: str
) -> None:
    """Saves it, or asks for a second person, and redirects. It returns only a refused `form`."""
    wanted = {key: text for key, text in form.values.items() if key in keys and text != VARIES}
    made = [edit for each in subjects for edit in edits.edits_of(form.floor, each, wanted)]
    try:
        raise web.HTTPSeeOther(await submit(request, made, back))
    except edits.Overtaken as error:
        fresh = await read(request, now)
        own: Values = {edit.key: wanted[edit.key] for edit in made}
        form.floor, form.seen = fresh.floor, fresh.seen
        form.values |= {**shared(fresh.floor, subjects, keys), **own}
        form.problem = f"Nothing was saved. {error}\nSend it again to put yours in its place."
    except UserError as error:
        refuse(form, error)


def refuse(form: Form, error: UserError) -> None:
    form.problem = f"Nothing was saved.\n{error}"
    if isinstance(error, Unsound):
        form.problems = {it.key: it.message[:1].upper() + it.message[1:] for it in error.faults}


async def submit(request: web.Request, made: Sequence[Edit], back: str) -> str:
    """The address to go on to."""
    asked, needs_second = await weigh(request, made)
    if needs_second:
        member = request[MEMBER]
        return f"/requests/{await write(request, lambda db: requests.ask(db, asked, member))}"
    saved = await write(request, lambda connection: edits.save(connection, made, who(request)))
    return f"{back}?saved={saved[-1].number if saved else 0}"


async def weigh(request: web.Request, made: Sequence[Edit]) -> tuple[Asked, bool]:
    """What it would do, and whether that needs a second person."""

    def trial(connection: Connection) -> tuple[Floor, Floor, bool]:
        old, new = edits.tried(connection, made)
        return old, new, edits.needs_second_person(connection, old, new)

    old, new, needs_second = await read(request, trial)
    review = await asyncio.to_thread(review_of, old, new)
    cache = request.app[SETTINGS].office.data_dir / "odds"
    async with request.app[ODDS_TURN] if review.swaps else contextlib.nullcontext():
        edges = await asyncio.to_thread(edges_of, review, new, cache)
    return Asked(edits=tuple(made), review=review, edges=edges), needs_second


def show(
    request: web.Request, template: str, form: Form | None = None, /, **values: Any
) -> web.Response:
    frame = {
        "form": form,
        "keys": KEYS,
        "table_keys": TABLE_KEYS,
        "limit_keys": LIMIT_KEYS,
        "setting_keys": SETTING_KEYS,
        "varies": VARIES,
        "saved": number_in(request.query.get("saved", "")),
        "may_change": may(request, "change"),
        "may_read": may(request, "read-records"),
    }
    is_refused = (form and form.problem) or values.get("problem")
    return render(request, f"floor/{template}", status=400 if is_refused else 200, **frame | values)


def missing(what: str) -> HttpRefused:
    return HttpRefused(404, "not-found", f"The office has no such {what}.")

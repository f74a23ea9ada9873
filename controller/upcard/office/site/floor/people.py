"""The staff's pages. A PIN or a badge goes in, and is never sent back."""

from collections.abc import Callable, Mapping
from typing import get_args

from aiohttp import web
from sqlalchemy import Connection

from upcard.office.floor import staff
from upcard.office.floor.edits import Overtaken
from upcard.office.floor.state import in_order
from upcard.office.floor.versions import Subject, Version, last_number, latest
from upcard.office.site.context import read, write
from upcard.office.site.door import MEMBER, needs
from upcard.office.site.floor.forms import missing, number_in, show
from upcard.office.site.pages import read_form
from upcard.staff import changes
from upcard.staff.changes import Unusable
from upcard.staff.file import ID_PATTERN, Member, StaffRole
from upcard_config.errors import UserError

routes = web.RouteTableDef()

_ROLES: dict[str, StaffRole] = {role: role for role in get_args(StaffRole)}
_ONE = f"/staff/person/{{id:{ID_PATTERN.strip('^$')}}}"

Typed = Mapping[str, str]


@routes.get("/staff")
@needs("read-records")
async def _list(request: web.Request) -> web.Response:
    everybody, sought = await read(request, staff.members), request.query.get("q", "").strip()
    found = [
        each
        for each in sorted(everybody.values(), key=lambda each: in_order(each.id))
        if sought.casefold() in f"{each.id} {each.name} {each.role}".casefold()
    ]
    return show(request, "staff.html", found=found, sought=sought, total=len(everybody))


@routes.get("/staff/new")
@needs("change")
async def _offer(request: web.Request) -> web.Response:
    return _page(request, None, {})


@routes.post("/staff/new")
@needs("change")
async def _add(request: web.Request) -> web.Response:
    typed = await read_form(request)

    def add(_: Connection, members: dict[str, Member]) -> None:
        pin, badge = _secret(typed, "pin"), _secret(typed, "badge")
        if not (pin or badge):
            raise Unusable("pin", "Give a PIN, a badge or both.")
        id, name = typed.get("id", "").strip(), typed.get("name", "")
        changes.add(members, id, name, _role(typed), pin=pin, badge=badge)

    return _page(request, None, typed, await _edit(request, add))


@routes.get(_ONE)
@needs("change")
async def _open(request: web.Request) -> web.Response:
    return _page(request, await _last(request), {})


@routes.post(_ONE)
@needs("change")
async def _change(request: web.Request) -> web.Response:
    typed, id = await read_form(request), request.match_info["id"]
    subject, seen = Subject("staff", id.lower()), number_in(typed.get("seen", "")) or 0

    def change(connection: Connection, members: dict[str, Member]) -> None:
        last = latest(connection, subject)
        if "dismiss" in typed:
            changes.remove(members, id)  # No other change is a reason to hold a dismissal up.
        elif last and last.number != seen:
            raise Overtaken(f"{last.by} has changed this person meanwhile. Look, and save again.")
        else:
            pin, badge, name = _secret(typed, "pin"), _secret(typed, "badge"), typed.get("name")
            changes.change(members, id, name=name, role=_role(typed), pin=pin, badge=badge)

    error = await _edit(request, change)
    # What they did not touch is shown as it is now, so that saving again undoes nobody's change.
    drawn = staff.member_in(await read(request, lambda db: latest(db, subject, before=seen + 1)))
    own = {name: text for name, text in typed.items() if text != getattr(drawn, name, None)}
    return _page(request, await _last(request), own, error)


async def _edit(
    request: web.Request, change: Callable[[Connection, dict[str, Member]], None]
) -> UserError:
    """Redirects, or else returns why not."""

    def edit(connection: Connection) -> int:
        before = last_number(connection)
        with staff.editing(connection, request[MEMBER]) as members:
            change(connection, members)
        return after if (after := last_number(connection)) > before else 0

    try:
        raise web.HTTPSeeOther(f"/staff?saved={await write(request, edit)}")
    except UserError as error:
        return error


async def _last(request: web.Request) -> Version:
    subject = Subject("staff", request.match_info["id"].lower())
    version = await read(request, lambda connection: latest(connection, subject))
    if version is None or version.body is None:
        raise missing("person, or they have been dismissed")
    return version


def _role(typed: Typed) -> StaffRole:
    if role := _ROLES.get(typed.get("role", "")):
        return role
    raise Unusable("role", "Choose a role.")


def _secret(typed: Typed, name: str) -> str | None:
    """None keeps it, and an empty one withdraws it."""
    secret = typed.get(name, "").strip()
    if name == "pin" and secret != typed.get("pin-again", "").strip():
        raise Unusable("pin", "The two PINs differ. Type it twice more.")
    if name == "badge" and secret:
        changes.check_new_badge(secret)
    return secret or ("" if f"withdraw-{name}" in typed else None)


def _page(
    request: web.Request, version: Version | None, typed: Typed, error: UserError | None = None
) -> web.Response:
    member = staff.member_in(version)
    held = member.model_dump(include={"name", "role"}) if member else {}
    kept = {name: typed[name] for name in ("id", "name", "role") if name in typed}
    again = " Give the PIN or badge again." if typed.get("pin") or typed.get("badge") else ""
    return show(
        request,
        "person.html",
        member=member,
        seen=version.number if version else 0,
        values=held | kept,
        roles=_ROLES,
        problem=f"Nothing was saved. {error}{again}" if error else "",
        problems={error.field: str(error)} if isinstance(error, Unusable) else {},
    )

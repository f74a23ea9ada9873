"""The floor's games, each edited as the file that a table is sent."""

from pathlib import Path

from aiohttp import web

from upcard.display.guard import HttpRefused
from upcard.office.floor import requests
from upcard.office.floor.edits import edits_of
from upcard.office.floor.keys import TEXT
from upcard.office.floor.requests import Asked
from upcard.office.floor.state import game_in, in_force
from upcard.office.floor.versions import Subject
from upcard.office.site.context import read
from upcard.office.site.door import needs
from upcard.office.site.floor import forms
from upcard.office.site.floor.forms import Form
from upcard.office.site.pages import download
from upcard_config.errors import UserError
from upcard_config.text_files import text_of

routes = web.RouteTableDef()


@routes.get("/games")
@needs("see-floor")
async def _list(request: web.Request) -> web.Response:
    return await _games(request)


async def _games(request: web.Request, problem: str = "") -> web.Response:
    form, current = await read(request, lambda db: (forms.now(db), in_force(db)))
    versions = {it.name: each for it, each in current.items() if it.kind == "game"}
    return forms.show(request, "games.html", form, versions=versions, problem=problem)


@routes.post("/games")
@needs("change")
async def _upload(request: web.Request) -> web.Response:
    """Only opens it in the editor, where its mistakes can be mended."""
    try:
        with forms.roomy(request) as large:
            file = (await large.post()).get("file")
    except (ValueError, LookupError):
        raise HttpRefused(400, "malformed", "That form cannot be read. Send it again.") from None
    if not isinstance(file, web.FileField):
        return await _games(request, "Choose a game's file first.")
    try:
        with file.file:
            text = text_of(file.file.read(), Path(file.filename))
    except UserError as error:
        return await _games(request, str(error))
    form = await read(request, forms.now)
    form.values = {TEXT: text}
    return await _preview(request, form, "")


@routes.get("/games/{name}")
@needs("see-floor")
async def _open(request: web.Request) -> web.Response:
    form, name = await read(request, forms.now), request.match_info["name"]
    if name not in form.floor.games:
        raise forms.missing("game")
    form.values = {TEXT: form.floor.games[name]}
    return _editor(request, form, name)


@routes.get("/games/{name}/file")
@needs("see-floor")
async def _download(request: web.Request) -> web.Response:
    games, name = (await read(request, forms.now)).floor.games, request.match_info["name"]
    if name not in games:
        raise forms.missing("game")
    return download(f"{name}.toml", games[name], "text/plain")


@routes.get(r"/requests/{number:\d{1,9}}/game")
@needs("change")
async def _reopen(request: web.Request) -> web.Response:
    """So that nobody types a paytable twice because a request was turned down."""
    number = int(request.match_info["number"])
    form, found = await read(request, lambda db: (forms.now(db), requests.find(db, number)))
    if found is None or (edit := found.asked.edits[0]).key != TEXT:
        raise forms.missing("request for a game")
    form.values = {TEXT: edit.new}
    return _editor(request, form, edit.subject.name if edit.old else "")


@routes.post("/game")
@needs("change")
async def _send(request: web.Request) -> web.Response:
    form = await forms.posted(request)
    form.values[TEXT] = form.values.get(TEXT, "").replace("\r\n", "\n")
    opened = form.values.get("opened", "")
    if "ask" not in form.values:
        return await _preview(request, form, opened)
    try:
        subject = _subject(form, opened)
    except UserError as error:
        forms.refuse(form, error)
    else:
        await forms.send(request, form, [subject], [TEXT], "/games")
    return _editor(request, form, opened)


async def _preview(request: web.Request, form: Form, opened: str) -> web.Response:
    try:
        made = edits_of(form.floor, _subject(form, opened), {TEXT: form.values[TEXT]})
        asked, _ = await forms.weigh(request, made)
    except UserError as error:
        forms.refuse(form, error)
        return _editor(request, form, opened)
    return _editor(request, form, opened, asked)


def _subject(form: Form, opened: str) -> Subject:
    """A game is known by the name in its file, so another name makes another game."""
    name = game_in(form.values[TEXT]).name
    other = next((each for each in form.floor.games if each.lower() == name.lower()), None)
    if other and (other != name or opened not in ("", name)):
        raise UserError(f"There is a game named {other} already. Open it, or choose another name.")
    return Subject("game", name)


def _editor(
    request: web.Request, form: Form, opened: str, asked: Asked | None = None
) -> web.Response:
    opened = opened if opened in form.floor.games else ""
    return forms.show(request, "game.html", form, opened=opened, asked=asked)

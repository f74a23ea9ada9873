"""The list of tables, and one form that changes any number of them."""

import re
from collections.abc import Iterator

from aiohttp import web

from upcard.fields import as_table_id
from upcard.office.floor.checks import Fault, Unsound, some_of
from upcard.office.floor.edits import edits_of
from upcard.office.floor.keys import GAME, LIMIT_KEYS, SETTING_KEYS, TABLE_KEYS
from upcard.office.floor.state import LIMITS, SETTINGS, Floor
from upcard.office.floor.versions import Subject
from upcard.office.site.context import read
from upcard.office.site.door import needs
from upcard.office.site.floor import forms
from upcard.office.site.floor.forms import Form
from upcard_config.errors import UserError
from upcard_config.problems import clip

MAX_ADDED = 200


routes = web.RouteTableDef()


@routes.get("/tables")
@needs("see-floor")
async def _list(request: web.Request) -> web.Response:
    form, sought = await read(request, forms.now), request.query.get("q", "").strip()
    found = {
        id: form.floor.laid_over(table)
        for id, table in form.floor.tables.items()
        if any(sought.casefold() in text.casefold() for text in (id, *table.values()))
    }
    return forms.show(request, "tables.html", form, found=found, sought=sought)


@routes.get("/tables/change")
@needs("see-floor")
async def _open(request: web.Request) -> web.Response:
    form = await read(request, forms.now)
    if "id" not in request.query:
        raise web.HTTPSeeOther("/tables")
    subjects = _chosen(request, form.floor)
    form.values = forms.shared(form.floor, subjects, _keys(subjects))
    return _page(request, form, subjects)


@routes.post("/tables/change")
@needs("change")
async def _save(request: web.Request) -> web.Response:
    form, fresh = await forms.posted(request), await read(request, forms.now)
    subjects = _chosen(request, form.floor)
    if gone := [each.name for each in subjects if each.name not in fresh.floor.tables]:
        forms.refuse(form, UserError(f"Somebody has removed {some_of(gone)}. Go back to Tables."))
    elif "remove" in form.values:
        # With whatever it has been given meanwhile, or a part of it would be left.
        await _remove(request, form := fresh, subjects)
    else:
        await _send(request, form, subjects)
    return _page(request, form, subjects)


async def _send(request: web.Request, form: Form, subjects: list[Subject]) -> None:
    # A table with no values at all would be no table.
    if all(form.values.get(GAME, form.floor[each].get(GAME, "")).strip() for each in subjects):
        await forms.send(request, form, subjects, _keys(subjects), "/tables")
    else:
        forms.refuse(form, Unsound(Fault(GAME, "a table needs one. Choose it.")))


async def _remove(request: web.Request, form: Form, subjects: list[Subject]) -> None:
    floor = form.floor
    made = [edit for it in subjects for edit in edits_of(floor, it, dict.fromkeys(floor[it], ""))]
    try:
        raise web.HTTPSeeOther(await forms.submit(request, made, "/tables"))
    except UserError as error:
        form.values = forms.shared(floor, subjects, _keys(subjects))
        forms.refuse(form, error)


@routes.get("/tables/new")
@needs("change")
async def _offer(request: web.Request) -> web.Response:
    form = await read(request, forms.now)
    form.values = {GAME: "four-card-poker"}
    return _page(request, form, [])


@routes.post("/tables/new")
@needs("change")
async def _add(request: web.Request) -> web.Response:
    form = await read(request, forms.now)
    form.values = (await forms.posted(request)).values
    try:
        subjects = [Subject("table", id) for id in _new_ids(form.values.get("id", ""), form.floor)]
        if len(subjects) > 1 and form.values.get("table.name", "").strip():
            raise Unsound(Fault("table.name", "tables cannot share one. Name each afterwards."))
    except UserError as error:
        forms.refuse(form, error)
    else:
        await _send(request, form, subjects)
    return _page(request, form, [])


def _new_ids(typed: str, floor: Floor) -> list[str]:
    try:
        ids = list(dict.fromkeys(as_table_id(id) for id in _spelt_out(typed)))
    except ValueError as error:
        raise Unsound(Fault("id", str(error))) from None
    if not 0 < len(ids) <= MAX_ADDED:
        raise Unsound(Fault("id", f'give 1 to {MAX_ADDED} ids, such as "table-1..8".'))
    if taken := [id for id in ids if id in floor.tables]:
        raise Unsound(Fault("id", f"the floor has {some_of(taken)} already. Use another."))
    return ids


def _spelt_out(typed: str) -> Iterator[str]:
    """Spaces part ids too, because a pasted column arrives with them."""
    typed = re.sub(r" ?(?:\.{2,}|…) ?", "..", " ".join(typed.lower().split()))
    if name := re.search(r"(?<![^ ,;])([^ ,;0-9]+) ([0-9][^ ,;]*)", typed):
        joined = f"{name[1].rstrip('-')}-{name[2]}"
        raise ValueError(f'an id has no space. Write "{clip(joined)}", or put a comma between two.')
    for word in re.findall("[^ ,;]+", typed)[: MAX_ADDED + 1]:
        if run := re.fullmatch(r"(.{0,32}?)([0-9]{1,3})\.\.\1?([0-9]{1,3})", word):
            stem, first, last = run.groups()
            if int(last) < int(first):
                raise ValueError(f'"{word}" runs backwards. Put the lower number first.')
            yield from (f"{stem}{each:0{len(first)}}" for each in range(int(first), int(last) + 1))
        else:
            yield word


def _chosen(request: web.Request, floor: Floor) -> list[Subject]:
    ids = set(request.query.getall("id", ()))
    if not ids or not ids <= floor.tables.keys():
        raise forms.missing("table")
    return [Subject("table", id) for id in floor.tables if id in ids]


def _keys(subjects: list[Subject]) -> list[str]:
    own = (key for key in TABLE_KEYS if key != "table.name" or len(subjects) <= 1)
    return [*own, *LIMIT_KEYS, *SETTING_KEYS]


def _page(request: web.Request, form: Form, subjects: list[Subject]) -> web.Response:
    return forms.show(
        request,
        "table.html",
        form,
        ids=[each.name for each in subjects],
        own=[key for key in _keys(subjects) if key in TABLE_KEYS],
        floors={**form.floor[LIMITS], **form.floor[SETTINGS]},
    )

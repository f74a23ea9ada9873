"""The limits and the settings that every table has, unless it has its own."""

from aiohttp import web

from upcard.office.floor.keys import LIMIT_KEYS, SETTING_KEYS
from upcard.office.floor.state import LIMITS, SETTINGS
from upcard.office.site import context
from upcard.office.site.door import needs
from upcard.office.site.floor import forms

routes = web.RouteTableDef()

_PAGE = "/{page:limits|settings}"
_PAGES = {"limits": (LIMITS, LIMIT_KEYS), "settings": (SETTINGS, SETTING_KEYS)}


@routes.get(_PAGE)
@needs("see-floor")
async def _open(request: web.Request) -> web.Response:
    form = await context.read(request, forms.now)
    form.values = dict(form.floor[_PAGES[request.match_info["page"]][0]])
    return _page(request, form)


@routes.post(_PAGE)
@needs("change")
async def _save(request: web.Request) -> web.Response:
    (subject, keys), form = _PAGES[request.match_info["page"]], await forms.posted(request)
    await forms.send(request, form, [subject], keys, request.path)
    return _page(request, form)


def _page(request: web.Request, form: forms.Form) -> web.Response:
    subject, keys = _PAGES[request.match_info["page"]]
    return forms.show(
        request,
        "house.html",
        form,
        kind=subject.kind,
        names=keys,
        apart=[id for id, table in form.floor.tables.items() if table.keys() & keys],
        day=request.app[context.SETTINGS].gaming_day,
    )

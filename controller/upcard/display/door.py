"""Who may see a staff page: a paired browser, or a person who has signed in to it."""

import asyncio

import structlog
from aiohttp import web
from pydantic import Field

from upcard.clock import wall_ms
from upcard.contract.base import Model
from upcard.contract.commands import Credential
from upcard.display.guard import HttpRefused, read_body
from upcard.display.pairing import redeem
from upcard.display.passes import Pass, Passes, screen_id
from upcard.display.settings import DisplaySettings
from upcard.display.sign_ins import is_in_force, may_see, readable_staff, seal_of
from upcard.staff.roster import NotRecognised, Roster

SHIFT_MS = 12 * 3_600_000
COOKIE_LIFE_S = 400 * 86_400  # The most that browsers allow. Each visit renews it.

log = structlog.get_logger()


class _Knock(Model):
    code: str = Field(default="", max_length=64, repr=False)
    credential: Credential | None = None


class Door:
    def __init__(self, settings: DisplaySettings) -> None:
        self._settings = settings
        self._passes = Passes(settings.display.data_dir)
        self._roster = Roster(settings.staff_file, settings.office)

    def admits(self, request: web.Request, page: str) -> bool:
        return self._pass(request, page) is not None

    def renew(self, request: web.Request, response: web.StreamResponse, page: str) -> None:
        if self.admits(request, page):
            self._hand_over(response, page, self._secret(request, page))

    async def enter(self, request: web.Request) -> web.Response:
        page, knock = request.match_info["page"], await read_body(request, _Knock)
        if knock.credential:
            secret = await asyncio.to_thread(self._sign_in, knock.credential, page, request.remote)
        else:
            secret = await asyncio.to_thread(self._pair, knock.code, page, request)
        response = web.json_response({"ok": True})
        self._hand_over(response, page, secret)
        return response

    async def leave(self, request: web.Request) -> web.Response:
        page = request.match_info["page"]
        self._passes.revoke(self._secret(request, page))
        response = web.json_response({"ok": True})
        response.del_cookie(self._cookie(page))
        return response

    async def standing(self, request: web.Request) -> web.Response:
        """How this browser is admitted, and what `upcard display --screens` calls it."""
        page = request.match_info["page"]
        if (found := self._pass(request, page)) is None:
            raise HttpRefused(401, "not-admitted", "This screen is neither paired nor signed in.")
        screen = screen_id(self._secret(request, page))
        return web.json_response(
            {"ok": True, "kind": found.kind, "screen": screen, "name": found.name}
        )

    def _pass(self, request: web.Request, page: str) -> Pass | None:
        """Asked afresh each time, so that unpairing or a change of staff takes effect at once."""
        found = self._passes.find(self._secret(request, page), wall_ms())
        if found is None or found.page != page or found.kind == "code":
            return None
        return found if is_in_force(found, self._settings.staff_file) else None

    def _pair(self, code: str, page: str, request: web.Request) -> str:
        granted = redeem(self._passes, code, page, wall_ms())
        if granted is None:
            message = "That pairing code is wrong, used, expired, or for another page."
            raise HttpRefused(401, "not-recognised", message)
        log.info("screen paired", page=page, address=request.remote)
        granted = granted.model_copy(update={"address": request.remote})
        held, secret = self._pass(request, page), self._secret(request, page)
        if held and held.kind == "paired":  # It keeps its id, and its other tabs stay live.
            return self._passes.issue(granted, secret)
        if held:  # A sign-in's secret must not become a lasting one.
            self._passes.revoke(secret)
        return self._passes.issue(granted)

    def _sign_in(self, credential: Credential, page: str, address: str | None) -> str:
        at_ms = wall_ms()
        # Read first, so that a PIN changed during the slow check cannot seal the old one's sign-in.
        staff = readable_staff(self._settings.staff_file)
        try:
            person = self._roster.identify(credential, at_ms, source=address or "")
        except NotRecognised as error:
            log.warning("sign-in refused", page=page, address=address, code=error.code)
            raise HttpRefused(401, error.code, error.message) from None
        if not may_see(person.role, page):
            raise HttpRefused(403, "not-allowed", "The pit page is for supervisors and managers.")
        log.info("signed in", page=page, address=address, staff=person.id)
        granted = Pass(
            kind="signed-in",
            page=page,
            issued_ms=at_ms,
            expires_ms=at_ms + SHIFT_MS,
            staff=person.id,
            seal=seal_of(staff.get(person.id.lower()), credential),
            address=address,
        )
        return self._passes.issue(granted)

    def _hand_over(self, response: web.StreamResponse, page: str, secret: str) -> None:
        response.set_cookie(
            self._cookie(page),
            secret,
            max_age=COOKIE_LIFE_S,
            httponly=True,
            samesite="Strict",
            secure=self._settings.url.startswith("https:"),
        )

    def _secret(self, request: web.Request, page: str) -> str:
        return request.cookies.get(self._cookie(page), "")

    def _cookie(self, page: str) -> str:
        """Browsers share cookies between ports, so two servers on one PC need different names."""
        return f"upcard.{self._settings.display.port}.{page.replace('/', '.')}"

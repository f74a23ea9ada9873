"""Who may see a staff page: a paired browser, or a person who has signed in to it."""

import asyncio

import structlog
from aiohttp import web
from pydantic import Field

from upcard.clock import wall_ms
from upcard.contract.base import Model, Role
from upcard.contract.commands import Credential
from upcard.display.guard import HttpRefused, read_body
from upcard.display.pairing import redeem
from upcard.display.passes import PIT, Pass, Passes
from upcard.display.settings import DisplaySettings
from upcard.staff.file import current_staff
from upcard.staff.roster import NotRecognised, Roster
from upcard_config.errors import UserError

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
        self._roster = Roster(settings.display.staff_file)

    def admits(self, request: web.Request, page: str) -> bool:
        """Asked afresh each time, so that unpairing or removing a person takes effect at once."""
        found = self._passes.find(self._secret(request, page), wall_ms())
        if found is None or found.page != page:
            return False
        if found.kind == "signed-in":
            return _may_see(self._role_of(found.staff or ""), page)
        return found.kind == "paired"

    def renew(self, request: web.Request, response: web.StreamResponse, page: str) -> None:
        if self.admits(request, page):
            self._hand_over(response, page, self._secret(request, page))

    async def enter(self, request: web.Request) -> web.Response:
        page, knock = request.match_info["page"], await read_body(request, _Knock)
        if knock.credential:
            secret = await asyncio.to_thread(self._sign_in, knock.credential, page, request.remote)
        else:
            secret = await asyncio.to_thread(self._pair, knock.code, page, request.remote)
        response = web.json_response({"ok": True})
        self._hand_over(response, page, secret)
        return response

    async def leave(self, request: web.Request) -> web.Response:
        page = request.match_info["page"]
        self._passes.revoke(self._secret(request, page))
        response = web.json_response({"ok": True})
        response.del_cookie(self._cookie(page))
        return response

    def _pair(self, code: str, page: str, address: str | None) -> str:
        secret = redeem(self._passes, code, page, wall_ms())
        if secret is None:
            message = "That pairing code is wrong, used, expired, or for another page."
            raise HttpRefused(401, "not-recognised", message)
        log.info("screen paired", page=page, address=address)
        return secret

    def _sign_in(self, credential: Credential, page: str, address: str | None) -> str:
        at_ms = wall_ms()
        try:
            person = self._roster.identify(credential, at_ms, source=address or "")
        except NotRecognised as error:
            log.warning("sign-in refused", page=page, address=address, code=error.code)
            raise HttpRefused(401, error.code, error.message) from None
        if not _may_see(person.role, page):
            raise HttpRefused(403, "not-allowed", "The pit page is for supervisors and managers.")
        log.info("signed in", page=page, address=address, staff=person.id)
        ends_ms = at_ms + SHIFT_MS
        return self._passes.issue(
            Pass(kind="signed-in", page=page, issued_ms=at_ms, expires_ms=ends_ms, staff=person.id)
        )

    def _role_of(self, id: str) -> Role | None:
        try:
            member = current_staff(self._settings.display.staff_file).get(id.lower())
        except (OSError, UserError):
            return None
        return member.role if member and member.id == id else None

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


def _may_see(role: Role | None, page: str) -> bool:
    return role is not None and (page != PIT or role != "dealer")

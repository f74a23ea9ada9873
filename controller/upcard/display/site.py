"""The routes: static pages, a feed for each, and the way from a terminal to its table."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from aiohttp import WSCloseCode, web

from upcard.contract.commands import Command
from upcard.display.door import Door
from upcard.display.guard import STATIC, HttpRefused, guarded_app, read_body
from upcard.display.hub import Hub
from upcard.display.known_tables import KnownTables
from upcard.display.passes import PIT, terminal
from upcard.display.settings import DisplaySettings
from upcard.display.sources import ID, sent_to
from upcard_drivers.mqtt.bus import Bus

MAX_BROWSERS = 500
BEAT_S = 1.0  # A browser that hears nothing for four of these shows that it is not live.
PING_S = 20.0  # Bounds how long a dead browser keeps its place.
NOT_ADMITTED = 4401

_STAFF_PAGES = f"pit|dealer/{ID}"
_PAGES = f"(?:sign|meter)/{ID}|{_STAFF_PAGES}"


def build_site(settings: DisplaySettings, bus: Bus) -> web.Application:
    door = Door(settings)
    site = _Site(Hub(bus, KnownTables(settings.display.data_dir)), door)
    app = guarded_app(settings.url)
    app.add_routes(
        [
            web.get("/", site.page),
            web.get(f"/{{page:{_PAGES}}}", site.page),
            web.get(f"/feed/{{page:index|{_PAGES}}}", site.feed),
            web.post(f"/api/{{page:{_STAFF_PAGES}}}/enter", door.enter),
            web.post(f"/api/{{page:{_STAFF_PAGES}}}/leave", door.leave),
            web.post(f"/api/{{page:{_STAFF_PAGES}}}/standing", door.standing),
            web.post(f"/api/dealer/{{table:{ID}}}/command", site.command),
            web.get("/healthz", site.health),
            web.static("/static", STATIC),
        ]
    )
    app.cleanup_ctx.append(site.subscribed)
    app.on_shutdown.append(site.hang_up)
    return app


class _Site:
    def __init__(self, hub: Hub, door: Door) -> None:
        self._hub = hub
        self._door = door
        self._sockets: set[web.WebSocketResponse] = set()

    async def subscribed(self, _app: web.Application) -> AsyncIterator[None]:
        listening = asyncio.create_task(self._hub.run())
        yield
        listening.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await listening

    async def hang_up(self, _app: web.Application) -> None:
        away = WSCloseCode.GOING_AWAY
        await asyncio.gather(*(socket.close(code=away, drain=False) for socket in self._sockets))

    async def health(self, _request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def page(self, request: web.Request) -> web.StreamResponse:
        """A page is an empty shell, so anyone may have it. Its feed is what is guarded."""
        page = request.match_info.get("page", "index")
        response = web.FileResponse(STATIC / page.partition("/")[0] / "page.html")
        if _is_for_staff(page):
            self._door.renew(request, response, page)
        return response

    async def command(self, request: web.Request) -> web.Response:
        table = request.match_info["table"]
        if not self._door.admits(request, terminal(table)):
            raise HttpRefused(401, "not-admitted", "This screen is not that table's terminal.")
        reply = await self._hub.relay(table, await read_body(request, Command))
        return web.json_response(text=reply.model_dump_json())

    async def feed(self, request: web.Request) -> web.WebSocketResponse:
        if len(self._sockets) >= MAX_BROWSERS:
            raise HttpRefused(503, "full", f"This server already feeds {MAX_BROWSERS} pages.")
        socket = web.WebSocketResponse(timeout=1, heartbeat=PING_S, max_msg_size=64, compress=False)
        await socket.prepare(request)
        self._sockets.add(socket)
        sending = asyncio.create_task(self._send(request, socket))
        try:
            async for _ in socket:  # Pages send nothing; reading answers pings and sees the end.
                pass
        finally:
            sending.cancel()
            self._sockets.discard(socket)
        return socket

    async def _send(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        page = request.match_info["page"]
        with self._hub.mailbox(sent_to(page)) as box, contextlib.suppress(ConnectionError):
            while not _is_for_staff(page) or self._door.admits(request, page):
                await socket.send_str(self._hub.collect(box))
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(BEAT_S):
                        await box.wake.wait()
            # Shielded, because closing ends the reader, which cancels this task.
            await asyncio.shield(socket.close(code=NOT_ADMITTED))


def _is_for_staff(page: str) -> bool:
    return page == PIT or page.startswith(terminal(""))

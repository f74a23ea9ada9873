"""The network between the couriers and the office: a proxy on loopback that mistreats parcels."""

import asyncio
import contextlib
import random
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Literal, get_args

from upcard.contract.office import PARCEL

Fate = Literal[
    "parcel-cut",
    "parcel-stalled",
    "parcel-overtaken",
    "reply-dropped",
    "office-killed-in-parcel",
    "courier-killed-in-parcel",
]
FATES: tuple[Fate, ...] = get_args(Fate)

_HOST = "127.0.0.1"
_LONGEST_STALL_S = 3.0
# About as long as the office takes over a parcel, so that a kill can come at any step of that.
_LONGEST_INTAKE_S = 0.15
_BROKEN = (OSError, asyncio.IncompleteReadError)


class Line:
    """`kill_courier` is given the request that the courier has sent."""

    def __init__(
        self,
        office_port: int,
        rng: random.Random,
        *,
        kill_office: Callable[[], object],
        kill_courier: Callable[[bytes], object],
    ) -> None:
        self._office_port, self._rng = office_port, rng
        self._kill_office, self._kill_courier = kill_office, kill_courier
        self._fates = _in_turns(rng)
        self._calls: dict[asyncio.StreamWriter, asyncio.Task[None] | None] = {}
        self._up = True
        self.met: Counter[Fate | None] = Counter()

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[str]:
        """Its address."""
        async with await asyncio.start_server(self._carry, _HOST, 0) as server:
            try:
                yield f"http://{_HOST}:{server.sockets[0].getsockname()[1]}"
            finally:
                self._hang_up()
                await asyncio.gather(*filter(None, self._calls.values()))

    async def cut(self, seconds: float) -> None:
        """Check-ins too, and whatever is on its way."""
        self._hang_up()
        await asyncio.sleep(seconds)
        self._up = True

    def _hang_up(self) -> None:
        self._up = False
        for courier in self._calls:
            courier.transport.abort()

    async def _carry(self, reader: asyncio.StreamReader, courier: asyncio.StreamWriter) -> None:
        self._calls[courier] = asyncio.current_task()
        try:
            with contextlib.suppress(*_BROKEN):
                while self._up and (reply := await self._deliver(await _message(reader), courier)):
                    courier.write(reply)
        finally:
            courier.close()
            del self._calls[courier]

    async def _deliver(self, request: bytes, courier: asyncio.StreamWriter) -> bytes | None:
        """The reply, if the courier is to get one."""
        reader, office = await asyncio.open_connection(_HOST, self._office_port)
        with contextlib.closing(office):
            fate, rng = self._fate_of(request), self._rng
            office.write(request[: (place := rng.randrange(len(request)))])
            if fate == "parcel-cut":
                return None
            if fate == "parcel-overtaken":
                # The courier sends it again, and the first may then arrive at any step of that.
                courier.transport.abort()
            if fate in ("parcel-stalled", "parcel-overtaken"):
                await asyncio.sleep(rng.uniform(0, _LONGEST_STALL_S))
            office.write(request[place:])
            if fate in ("office-killed-in-parcel", "courier-killed-in-parcel"):
                await asyncio.sleep(_LONGEST_INTAKE_S * rng.random() ** 2)
                self._kill_office() if fate.startswith("office") else self._kill_courier(request)
            reply = await _message(reader)
        return None if fate == "reply-dropped" or courier.is_closing() else reply

    def _fate_of(self, request: bytes) -> Fate | None:
        if not request.startswith(f"POST {PARCEL} ".encode()) or b'"records":[]' in request:
            return None
        self.met[fate := next(self._fates)] += 1
        return fate


def _in_turns(rng: random.Random) -> Iterator[Fate | None]:
    """Each fate at once, so that even a short day meets them all. Then one parcel in three."""
    turn: list[Fate | None] = [*FATES]
    while True:
        yield from rng.sample(turn, len(turn))
        turn = [*FATES, *[None] * 2 * len(FATES)]


async def _message(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"(?im)^content-length: *(\d+)", head)
    return head + await reader.readexactly(int(length[1]) if length else 0)

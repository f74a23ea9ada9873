"""Reads a whole floor's connections, as one of the event loop's.

Real tables read a heartbeat on PCs of their own. Here the loop would take ten thousand in one
turn, and a bet or a sign that waited for them would be timed as the pool's delay.
"""

import asyncio
import os
import select

from upcard_sim.campaigns.bench.light_client import LightClient

_IN_ONE_TURN = 100
_READ_BYTES = 4096


class SharedReader:
    def __init__(self) -> None:
        self._clients: dict[int, LightClient] = {}
        self._ready = select.epoll()
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._ready, self._read)

    def take_over(self, client: LightClient) -> None:
        file = client.leave_reading()
        self._clients[file] = client
        self._ready.register(file, select.EPOLLIN)

    def close(self) -> None:
        self._loop.remove_reader(self._ready)
        self._ready.close()

    def _read(self) -> None:
        for file, _ in self._ready.poll(0, _IN_ONE_TURN):
            try:
                data = os.read(file, _READ_BYTES)
            except ConnectionError:
                data = b""
            if data:
                self._clients[file].feed(data)
            else:
                self._ready.unregister(file)

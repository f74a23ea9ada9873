"""One connection to a broker.

This is the only file that uses aiomqtt's private parts, for three things that it has no public way
to do: see `_Client`. So pyproject.toml caps its version, and tests/drivers/mqtt fails if they move.
"""

import asyncio
import contextlib
import logging
import math
import socket
import ssl
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import aiomqtt

from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.settings import MqttSettings

MAX_PAYLOAD_BYTES = 256 * 1024
# Bounds a TLS handshake; and the broker sends our will after one and a half times this in silence.
KEEPALIVE_S = 5

# The libraries' own lines repeat ours, once for every retry.
_SILENT = logging.Logger("mqtt", level=logging.CRITICAL + 1)


class Connection:
    """Never reused: a second use of an aiomqtt client can report success on a refusal.

    No call has a timeout of its own, because on Python 3.11 aiomqtt's can swallow a cancellation.
    """

    def __init__(
        self,
        settings: MqttSettings,
        client_id: str,
        *,
        password: str | None,
        tls: ssl.SSLContext | None,
        will: Delivery | None,
        receive: Callable[[Delivery], None],
        reads_at_once: int,
    ) -> None:
        self._client = _Client(
            settings.host,
            settings.port,
            identifier=client_id,
            username=settings.username,
            password=password,
            tls_context=tls,
            will=aiomqtt.Will(will.topic, will.payload, 1, will.retained) if will else None,
            keepalive=KEEPALIVE_S,
            timeout=math.inf,
            max_inflight_messages=0,  # No limit: the bus has its own.
            logger=_SILENT,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._client.receive, self._reads_at_once = receive, reads_at_once

    async def open(self, subscriptions: Sequence[str]) -> None:
        await self._client.__aenter__()
        self._client.read_in_bursts(self._reads_at_once)
        if subscriptions:
            await self._client.subscribe([(topic, 1) for topic in subscriptions])

    async def publish(self, message: Delivery) -> None:
        await self._client.publish(message.topic, message.payload, 1, message.retained)

    def post(self, message: Delivery, on_acknowledged: Callable[[], None]) -> None:
        """Publish without waiting. If the connection has broken, `watch` raises."""
        self._client.post(message, on_acknowledged)

    async def probe(self) -> None:
        """A round trip that needs no permission. MQTT's own ping is not ours to time."""
        await self._client.unsubscribe("upcard/probe")

    async def watch(self) -> None:
        """Raises when the connection breaks."""
        async for _ in self._client.messages:
            pass

    async def close(self) -> None:
        """Say goodbye, so that the broker discards the will."""
        await self._client.__aexit__(None, None, None)

    def abandon(self) -> None:
        self._client.abandon()


class _Client(aiomqtt.Client):
    """Adds three things that aiomqtt lacks.

    It writes a message only some turns of the loop later, which `post` does at once. It reads one
    message in a turn, and queues it, where `receive` is handed a burst. And it can only leave with
    the broker's help, which a frozen broker does not give: hence `abandon`.
    """

    receive: Callable[[Delivery], None]
    _received = 0
    _receiving = False
    _posting = False
    _abandoned = False

    @cached_property
    def _posted(self) -> dict[int, Callable[[], None]]:
        return {}

    def post(self, message: Delivery, on_acknowledged: Callable[[], None]) -> None:
        paho = self._client
        # Within one of paho's callbacks, a write that failed would deadlock it.
        self._posting = not self._receiving and not paho.want_write()
        try:
            sent = paho.publish(message.topic, message.payload, 1, message.retained)
            self._posted[sent.mid] = on_acknowledged
            if self._posting:
                paho.loop_write()
        finally:
            posted, self._posting = self._posting, False
        if posted and paho.want_write() and (link := paho.socket()):
            self._on_socket_register_write(paho, None, link)

    def _on_socket_register_write(self, *arguments: Any) -> None:
        if not self._posting:
            super()._on_socket_register_write(*arguments)

    def _on_publish(self, client: Any, userdata: Any, mid: int, *rest: Any) -> None:
        if on_acknowledged := self._posted.pop(mid, None):
            on_acknowledged()
        super()._on_publish(client, userdata, mid, *rest)

    def read_in_bursts(self, most: int) -> None:
        if link := self._client.socket():
            asyncio.get_running_loop().add_reader(link, self._read, link, most)

    def _read(self, link: object, most: int) -> None:
        enough = self._received + most
        try:
            while True:
                before = self._received
                self._client.loop_read()
                # The loop is not woken for what TLS has already decrypted.
                held = isinstance(link, ssl.SSLSocket) and link.pending()
                if not (held or before < self._received < enough):
                    return
        except Exception as error:
            if not self._disconnected.done():
                self._disconnected.set_exception(error)

    def _on_message(self, client: Any, userdata: Any, message: Any) -> None:
        """Nothing is queued, so a flood waits at the broker and not in our memory."""
        # One byte over the limit is enough for a reader to refuse the message.
        payload = bytes(message.payload[: MAX_PAYLOAD_BYTES + 1])
        self._received += 1
        self._receiving = True
        try:
            self.receive(Delivery(message.topic, payload, bool(message.retain)))
        finally:
            self._receiving = False

    def abandon(self) -> None:
        self._abandoned = True
        self._posted.clear()
        if self._connected.cancelled():
            # aiomqtt asks for its outcome when the link ends, which would raise in a callback.
            self._connected = asyncio.Future()
        self._cut()
        for outcome in (self._connected, self._disconnected):
            outcome.add_done_callback(lambda done: done.cancelled() or done.exception())

    def _client_connect(self) -> None:
        # This runs in a thread, which outlives a cancelled attempt.
        super()._client_connect()
        if self._abandoned:
            self._cut()

    def _cut(self) -> None:
        """The library then reads the end of the stream, and cleans up as for any lost link."""
        if isinstance(link := self._client.socket(), socket.socket):
            with contextlib.suppress(OSError):
                socket.socket.shutdown(link, socket.SHUT_RDWR)

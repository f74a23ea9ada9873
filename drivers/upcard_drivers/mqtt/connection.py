"""One connection to a broker: paho's client, read and written on the event loop.

aiomqtt wraps the same client. But it writes a message only some turns of the loop later, and can
leave only with the broker's help, which a frozen broker does not give.
"""

import asyncio
import socket
import ssl
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_drivers.opening import open_in_thread

MAX_PAYLOAD_BYTES = 256 * 1024
# Bounds a TLS handshake; and the broker sends our will after one and a half times this in silence.
KEEPALIVE_S = 5
UNANSWERED = "the broker closed the connection without an answer"

# A connect has no packet id, and MQTT gives this one to nothing else.
_CONNECT_ID = 0


class Connection:
    """Used once. Whatever waits raises OSError when it breaks, and has no timeout of its own."""

    def __init__(
        self,
        settings: MqttSettings,
        client_id: str,
        *,
        password: str | None,
        tls: ssl.SSLContext | None,
        will: Delivery | None,
        receive: Callable[[Delivery], None],
    ) -> None:
        self._settings = settings
        self._receive = receive
        self._loop = asyncio.get_running_loop()
        self._socket: socket.socket | None = None
        self._ended = self._loop.create_future()
        self._why_ended = UNANSWERED
        self._on_answer: dict[int, Callable[[], None]] = {}
        # paho holds a lock during its callbacks, so they only note what is to be done after them.
        self._due: deque[Callable[[], None]] = deque()
        self._paho = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        self._paho.on_connect = self._connected
        self._paho.on_message = self._heard
        self._paho.on_publish = self._paho.on_subscribe = self._paho.on_unsubscribe = self._answered
        self._paho.username_pw_set(settings.username, password)
        if tls:
            self._paho.tls_set_context(tls)
        if will:
            self._paho.will_set(will.topic, will.payload, 1, will.retained)

    async def open(self, subscriptions: Sequence[str]) -> None:
        self._socket = await open_in_thread(self._connect)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._paho.on_socket_close = lambda *_: self.abandon()
        self._loop.add_reader(self._socket, self._read)
        await self._answer_to(_CONNECT_ID)
        if subscriptions:
            await self._answer_to(self._paho.subscribe([(each, 1) for each in subscriptions])[1])

    async def publish(self, message: Delivery) -> None:
        await self._answer_to(self._publish(message))

    def post(self, message: Delivery, on_acknowledged: Callable[[], None]) -> None:
        """Write it now, and do not wait. If the connection has broken, `watch` raises."""
        self._on_answer[self._publish(message)] = on_acknowledged
        self._write()

    async def probe(self) -> None:
        """A round trip that needs no permission. MQTT's own ping is not ours to time."""
        self._paho.loop_misc()
        await self._answer_to(self._paho.unsubscribe("upcard/probe")[1])

    async def watch(self) -> None:
        """Raises when the connection breaks."""
        await self._answer_to(None)

    async def close(self) -> None:
        """Say goodbye, so that the broker discards the will."""
        self._paho.disconnect()
        self._write()
        await asyncio.wait([self._ended])

    def abandon(self) -> None:
        """Leave without a word, so that the broker sends the will."""
        if link := self._socket:
            self._socket = None
            self._loop.remove_reader(link)
            self._loop.remove_writer(link)
            link.close()
            self._ended.set_result(None)

    def _connect(self) -> socket.socket:
        self._paho.connect(self._settings.host, self._settings.port, KEEPALIVE_S)
        if (link := self._paho.socket()) is None:
            raise ConnectionError(UNANSWERED)
        return cast(socket.socket, link)

    def _publish(self, message: Delivery) -> int:
        return self._paho.publish(message.topic, message.payload, 1, message.retained).mid

    async def _answer_to(self, packet_id: int | None) -> None:
        answer = self._loop.create_future()
        if packet_id is not None:
            self._on_answer[packet_id] = partial(answer.set_result, None)
        self._write()
        await asyncio.wait([answer, self._ended], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise ConnectionError(self._why_ended)

    def _write(self) -> None:
        if self._socket:
            self._paho.loop_write()
        if self._socket and self._paho.want_write():
            self._loop.add_writer(self._socket, self._write)
        elif self._socket:
            self._loop.remove_writer(self._socket)

    def _read(self) -> None:
        try:
            self._paho.loop_read()
            # What TLS has already decrypted does not make the socket readable.
            while isinstance(self._socket, ssl.SSLSocket) and self._socket.pending():
                self._paho.loop_read()
        except Exception:  # A packet that paho cannot parse can raise anything.
            self._why_ended = "the broker sent something that is not MQTT"
            self.abandon()
        while self._due:
            self._due.popleft()()
        self._write()

    def _connected(self, paho: Client, data: Any, flags: Any, reason: ReasonCode, *_: Any) -> None:
        if reason.is_failure:
            self._why_ended = f"the broker refused the connection: {reason}"
        else:
            self._why_ended = "the broker closed the connection"
            self._answered(paho, data, _CONNECT_ID)

    def _answered(self, paho: Client, data: Any, packet_id: int, *_: Any) -> None:
        if on_answer := self._on_answer.pop(packet_id, None):
            self._due.append(on_answer)

    def _heard(self, paho: Client, data: Any, message: MQTTMessage) -> None:
        # One byte over the limit is enough for a reader to refuse the message.
        payload = bytes(message.payload[: MAX_PAYLOAD_BYTES + 1])
        delivery = Delivery(message.topic, payload, bool(message.retain))
        self._due.append(partial(self._receive, delivery))

"""The Bus over a real MQTT broker: QoS 1, in order, reconnecting for ever."""

import asyncio
import contextlib
import secrets
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import aiomqtt
import structlog

from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.connection import Connection
from upcard_drivers.mqtt.outbox import MAX_WAITING, QueuedBus
from upcard_drivers.mqtt.settings import MqttSettings

# Together, these two bound how long a frozen broker goes unnoticed.
PROBE_EVERY_S = 1.0
ANSWER_WITHIN_S = 4.0
# Bounds how long a broker can delay a clean stop.
GOODBYE_S = 1.0
FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 1.0
MAX_IN_FLIGHT = 20
# So many links in a row, each lost this soon, are no outage: another client is taking our place.
BRIEF_LINKS = 10
BRIEF_S = 2.0

_THROWN_OFF = (
    "it keeps letting this process in, and then throwing it off",
    "Another has the same id or broker user. Look for a copy of this PC, and stop it.",
)

log = structlog.get_logger()


class MqttBus(QueuedBus):
    """Raises CredentialError at once if the password or certificate cannot be read.

    `may_speak` is asked before each message and each connect. While it is false there is neither.
    `in_flight` messages may await the broker's acknowledgement at once, and as many are read in one
    turn of the loop.
    """

    def __init__(
        self,
        settings: MqttSettings,
        client_id: str,
        may_speak: Callable[[], bool] = lambda: True,
        *,
        in_flight: int = MAX_IN_FLIGHT,
    ) -> None:
        super().__init__()
        self._in_flight = in_flight
        self._may_speak = may_speak
        self._settings = settings
        self._client_id = client_id
        self._suffix = secrets.token_hex(4)
        self._password = settings.password()
        self._tls = settings.tls_context()
        self._connection: Connection | None = None
        self._broker = f"{settings.host}:{settings.port}"
        self._fault = ""
        self._brief_links = 0

    async def run(
        self,
        *,
        subscriptions: Sequence[str],
        will: Delivery | None,
        on_delivery: Callable[[Delivery], None],
        on_link: Callable[[bool], None],
    ) -> None:
        retry_s = FIRST_RETRY_S
        now_s = asyncio.get_running_loop().time
        while True:
            listener, began_s = _Listener(on_delivery, on_link), now_s()
            try:
                if self._may_speak():
                    await self._connect_once(subscriptions, will, listener)
            except (aiomqtt.MqttError, OSError) as error:
                brief = listener.linked and now_s() - began_s < BRIEF_S
                self._brief_links = self._brief_links + 1 if brief else 0
                self._report(error)
            retry_s = FIRST_RETRY_S if listener.linked else min(retry_s * 2, LONGEST_RETRY_S)
            if listener.linked:
                on_link(False)
            await asyncio.sleep(retry_s)

    async def _connect_once(
        self, subscriptions: Sequence[str], will: Delivery | None, listener: "_Listener"
    ) -> None:
        connection = Connection(
            self._settings,
            # A broker throws off the last connection with this id. So a killed process's will
            # comes before its successor's first word; but one with no will displaces nobody.
            self._client_id if will else f"{self._client_id}-{self._suffix}",
            password=self._password,
            tls=self._tls,
            will=will,
            receive=listener.receive,
            reads_at_once=self._in_flight,
        )
        try:
            async with asyncio.timeout(ANSWER_WITHIN_S):
                await connection.open(subscriptions)
            if self._brief_links < BRIEF_LINKS:
                log.info("broker connected", broker=self._broker, dropped=self._outbox.dropped)
                self._fault = ""
            self._outbox.rewind()
            listener.link_up()
            await self._serve(connection)
        except asyncio.CancelledError:
            if listener.linked and self._may_speak():
                await self._say_goodbye(connection, will)
            raise
        finally:
            listener.mute()
            connection.abandon()

    async def _serve(self, connection: Connection) -> None:
        """Until the first fault."""
        watchers = [
            asyncio.create_task(job) for job in (connection.watch(), _keep_probing(connection))
        ]
        self._connection = connection
        try:
            self._flush()
            ended, _ = await asyncio.wait(watchers, return_when=asyncio.FIRST_COMPLETED)
            raise ended.pop().exception() or aiomqtt.MqttError("the broker closed the connection")
        finally:
            self._connection = None
            for task in watchers:
                task.cancel()
                task.add_done_callback(lambda done: done.cancelled() or done.exception())

    def _flush(self) -> None:
        """At once, so that a message does not wait for whatever its sender goes on to do."""
        while self._connection and self._outbox.in_flight < self._in_flight and self._may_speak():
            if (taken := self._outbox.take()) is None:
                return
            ticket, message = taken
            self._connection.post(message, partial(self._acknowledged, ticket))

    def _acknowledged(self, ticket: int) -> None:
        self._outbox.acknowledge(ticket)
        if len(self._outbox) > self._outbox.in_flight:
            asyncio.get_running_loop().call_soon(self._flush)

    async def _say_goodbye(self, connection: Connection, will: Delivery | None) -> None:
        last = [message for _, message in iter(self._outbox.take, None)] + ([will] if will else [])
        with contextlib.suppress(aiomqtt.MqttError, OSError):
            async with asyncio.timeout(GOODBYE_S):
                await asyncio.gather(*map(connection.publish, last))
                await connection.close()

    def _report(self, error: BaseException) -> None:
        """Once for each cause, however many retries it takes."""
        cause, remedy = _THROWN_OFF if self._brief_links >= BRIEF_LINKS else _explain(error)
        if cause != self._fault:
            self._fault = cause
            log.warning("broker unavailable", broker=self._broker, cause=cause, remedy=remedy)


class _Listener:
    """Tells its owner that the link is up before it hands over any message."""

    def __init__(
        self, on_delivery: Callable[[Delivery], None], on_link: Callable[[bool], None]
    ) -> None:
        self._on_delivery = on_delivery
        self._on_link = on_link
        self._early: deque[Delivery] = deque(maxlen=MAX_WAITING)
        self._open = False
        self.linked = False

    def link_up(self) -> None:
        self.linked = self._open = True
        self._on_link(True)
        while self._early:
            self.receive(self._early.popleft())

    def receive(self, delivery: Delivery) -> None:
        if not self._open:
            self._early.append(delivery)
            return
        try:
            self._on_delivery(delivery)
        except Exception as error:
            # No message may take the link down. The error's text could quote a PIN.
            log.error("message not handled", topic=delivery.topic[:200], error=type(error).__name__)

    def mute(self) -> None:
        self._open = False


async def _keep_probing(connection: Connection) -> None:
    while True:
        await asyncio.sleep(PROBE_EVERY_S)
        async with asyncio.timeout(ANSWER_WITHIN_S):
            await connection.probe()


def _explain(error: BaseException) -> tuple[str, str]:
    if isinstance(error, TimeoutError):
        return f"no answer in {ANSWER_WITHIN_S:g} s", "Check the broker, and its port and TLS."
    cause = str(error)
    if "CERTIFICATE" in cause:
        return cause, "Check ca_file, that the certificate names this host, and this PC's clock."
    if "authori" in cause or "password" in cause:
        return cause, "Check the username and its password."
    return cause, "Check that the broker is running and can be reached."

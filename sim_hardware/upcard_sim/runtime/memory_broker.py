"""A broker for virtual time, with the faults of a real network on demand."""

import asyncio
from collections.abc import Callable, Sequence
from functools import lru_cache

from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.outbox import QueuedBus

# Given a client's name and a message for it, the delay in seconds of each copy that arrives:
# () loses it, (0, 0) repeats it, and (2.5,) lets later messages overtake it.
Fate = Callable[[str, Delivery], Sequence[float]]


@lru_cache(maxsize=4096)  # Every message is held against every subscription.
def matches(pattern: str, topic: str) -> bool:
    wanted, levels = pattern.split("/"), topic.split("/")
    if wanted[-1] == "#":
        wanted.pop()
        levels = levels[: len(wanted)]
    return len(wanted) == len(levels) and all(
        want in ("+", level) for want, level in zip(wanted, levels, strict=True)
    )


class MemoryBroker:
    """`log` has every message published, unless `keep_log` is off for a long run."""

    def __init__(self, *, keep_log: bool = True) -> None:
        self.log: list[Delivery] = []
        self.retained: dict[str, bytes] = {}
        self.fate: Fate = lambda _name, _delivery: (0,)
        self._keep_log = keep_log
        self._running = True
        self._cut_off: set[str] = set()
        self._clients: list[MemoryClient] = []
        self._watchers: list[tuple[str, Callable[[Delivery], None]]] = []

    def client(self, name: str) -> "MemoryClient":
        return MemoryClient(self, name)

    def watch(self, pattern: str, callback: Callable[[Delivery], None]) -> None:
        """Called with what is retained now, then at the moment of each publish. Never faulty."""
        self._watchers.append((pattern, callback))
        for delivery in self._retained_for([pattern]):
            callback(delivery)

    def publish(self, topic: str, payload: bytes, *, retained: bool = False) -> None:
        if not self._running:
            return
        published = Delivery(topic, payload, retained)
        if self._keep_log:
            self.log.append(published)
        if retained and payload:
            self.retained[topic] = payload
        elif retained:
            self.retained.pop(topic, None)
        # As in MQTT, only a message that was kept for a later subscriber arrives marked retained.
        for client in self._clients:
            if client.linked and any(matches(each, topic) for each in client.subscriptions):
                client.deliver(Delivery(topic, payload))
        for pattern, callback in self._watchers:
            if matches(pattern, topic):
                callback(published)

    def stop(self) -> None:
        """A crash: retained messages are forgotten, and no will is sent."""
        self._running = False
        self.retained.clear()
        self._relink()

    def start(self) -> None:
        self._running = True
        self._relink()

    def partition(self, name: str) -> None:
        """Cut one client off until `heal`. Its will is sent."""
        self._cut_off.add(name)
        self._relink()

    def heal(self, name: str) -> None:
        self._cut_off.discard(name)
        self._relink()

    def attach(self, client: "MemoryClient") -> None:
        self._clients.append(client)
        self._relink()

    def detach(self, client: "MemoryClient") -> None:
        self._clients.remove(client)
        client.unlink()

    def _relink(self) -> None:
        for client in list(self._clients):
            reachable = self._running and client.name not in self._cut_off
            if reachable and not client.linked:
                client.link(self._retained_for(client.subscriptions))
            elif client.linked and not reachable:
                client.unlink()
                client.on_link(False)

    def _retained_for(self, patterns: Sequence[str]) -> list[Delivery]:
        return [
            Delivery(topic, payload, retained=True)
            for topic, payload in self.retained.items()
            if any(matches(pattern, topic) for pattern in patterns)
        ]


class MemoryClient(QueuedBus):
    def __init__(self, broker: MemoryBroker, name: str) -> None:
        super().__init__()
        self.name = name
        self.linked = False
        self.subscriptions: Sequence[str] = ()
        self.on_link: Callable[[bool], None] = lambda _: None
        self._on_delivery: Callable[[Delivery], None] = lambda _: None
        self._broker = broker
        self._will: Delivery | None = None
        self._connection = 0

    async def run(
        self,
        *,
        subscriptions: Sequence[str],
        will: Delivery | None,
        on_delivery: Callable[[Delivery], None],
        on_link: Callable[[bool], None],
    ) -> None:
        """Raises whatever `on_delivery` raises, so that a simulation cannot miss it."""
        self.subscriptions, self._will = subscriptions, will
        self._on_delivery, self.on_link = on_delivery, on_link
        self._failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        try:
            self._broker.attach(self)
            await self._failure
        finally:
            self._broker.detach(self)

    def link(self, retained: Sequence[Delivery]) -> None:
        self.linked = True
        self._outbox.rewind()
        for delivery in retained:
            self.deliver(delivery)
        self.on_link(True)
        self._flush()

    def unlink(self) -> None:
        was_linked, self.linked = self.linked, False
        self._connection += 1
        if was_linked and (will := self._will):
            self._broker.publish(will.topic, will.payload, retained=will.retained)

    def deliver(self, delivery: Delivery) -> None:
        loop = self._failure.get_loop()
        for delay_s in self._broker.fate(self.name, delivery):
            if delay_s:
                loop.call_later(delay_s, self._arrive, self._connection, delivery)
            else:
                loop.call_soon(self._arrive, self._connection, delivery)

    def _arrive(self, connection: int, delivery: Delivery) -> None:
        if connection != self._connection or self._failure.done():
            return
        try:
            self._on_delivery(delivery)
        except Exception as error:
            self._failure.set_exception(error)

    def _flush(self) -> None:
        while self.linked and (taken := self._outbox.take()):
            ticket, message = taken
            self._outbox.acknowledge(ticket)
            self._broker.publish(message.topic, message.payload, retained=message.retained)

"""What is waiting for the broker, in order. A message leaves once it is acknowledged."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator

from upcard_drivers.mqtt.bus import Delivery

MAX_WAITING = 1000


class Outbox:
    def __init__(self) -> None:
        self._state: dict[str, Delivery] = {}
        # State is keyed by topic, so that a newer snapshot takes an unsent one's place in line.
        self._unsent: dict[str | int, Delivery] = {}
        self._in_flight: dict[int, Delivery] = {}
        self._tickets = itertools.count()
        self.dropped = 0

    def __len__(self) -> int:
        return len(self._unsent) + len(self._in_flight)

    def __iter__(self) -> Iterator[Delivery]:
        return itertools.chain(self._in_flight.values(), self._unsent.values())

    @property
    def in_flight(self) -> int:
        return len(self._in_flight)

    def retain(self, topic: str, payload: bytes) -> None:
        self._state[topic] = self._unsent[topic] = Delivery(topic, payload, retained=True)

    def send(self, topic: str, payload: bytes) -> None:
        """A full outbox gives up its oldest message, and never its state."""
        self._unsent[next(self._tickets)] = Delivery(topic, payload)
        if len(self) > MAX_WAITING:
            del self._unsent[next(key for key in self._unsent if isinstance(key, int))]
            self.dropped += 1

    def take(self) -> tuple[int, Delivery] | None:
        if not self._unsent:
            return None
        ticket = next(self._tickets)
        self._in_flight[ticket] = self._unsent.pop(next(iter(self._unsent)))
        return ticket, self._in_flight[ticket]

    def acknowledge(self, ticket: int) -> None:
        self._in_flight.pop(ticket, None)

    def rewind(self) -> None:
        """For a new connection: all state first, then every message that was not acknowledged."""
        waiting = [*self]
        self._in_flight = {}
        self._unsent = {message.topic: message for message in self._state.values()}
        self._unsent.update((next(self._tickets), each) for each in waiting if not each.retained)


class QueuedBus(ABC):
    """The publishing half of a Bus, real or simulated."""

    def __init__(self) -> None:
        self._outbox = Outbox()

    def retain(self, topic: str, payload: bytes) -> None:
        self._outbox.retain(topic, payload)
        self._flush()

    def send(self, topic: str, payload: bytes) -> None:
        self._outbox.send(topic, payload)
        self._flush()

    def forget(self) -> None:
        self._outbox = Outbox()

    @property
    def waiting(self) -> int:
        return len(self._outbox)

    def is_waiting(self, topic: str) -> bool:
        return any(message.topic == topic for message in self._outbox)

    @abstractmethod
    def _flush(self) -> None:
        """Hand the broker all that it can take now."""

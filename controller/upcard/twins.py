"""Keeps an id to one process: a copied PC or a restored backup must not run beside the first.

Each process retains its `Presence` on one topic, and lists there every other boot that it hears.
A boot is random, so only a process that is alive now can list mine. That is the one proof of a
twin: no stale, late or replayed message can give it, and no clock has a say. Because the message
is retained, it also passes between two that a broker lets in only by turns, as it does any two
clients or bridges with one user.
"""

import asyncio
import contextlib
import hashlib
import math
import os
import secrets
import socket
from collections import deque
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import structlog
from pydantic import ValidationError

from upcard.contract import topics
from upcard.contract.presence import MAX_HEARD, Presence, Seniority
from upcard_config.errors import UserError
from upcard_config.files import beside, replacing
from upcard_drivers.mqtt.bus import Bus, Delivery

# Bounds the wait for one's own message, which a broker's ACLs may never let through.
ECHO_S = 0.5
# How long the holder of another lock has to answer, before it is taken to be gone.
ANSWER_S = 3.0
# Presence is repeated in case it was lost: while listening, and ever after.
ASK_EVERY_S = 0.5
REPEAT_EVERY_S = 5
LATELY_S = 600
# A twin repeats its last message, while its journal or ledger records that it stopped.
PARTING_S, PARTING_EVERY_S = 2.0, 0.2

_MANUAL = 'See "Twins" in docs/recovery.md.'

log = structlog.get_logger()


class StoodDown(UserError):
    """This process is the twin, or its store has been."""


@dataclass(frozen=True, slots=True)
class Holder:
    """A process, and the lock by which it is its store's only writer.

    Two that give the same `lock` are never twins, and the second starts without waiting. So a
    standby gives the name of the lock that it shares with the active pool.
    """

    lock: str
    where: str

    @classmethod
    def of_lock(cls, name: str) -> "Holder":
        host = ascii(socket.gethostname())[1:-1]
        digest = hashlib.sha256(name.encode()).hexdigest()[:16]
        return cls(digest, f"process {os.getpid()} on {host}")

    @classmethod
    def of_file(cls, store: Path) -> "Holder":
        """A file's lock lives in one running kernel. A cloned disk has all else in common."""
        try:
            kernel = Path("/proc/sys/kernel/random/boot_id").read_text()
        except OSError:
            kernel = secrets.token_hex()
        file = store.stat()
        return cls.of_lock(f"{kernel} {file.st_dev} {file.st_ino}")


SIMULATED = Holder("", "a simulated process")


@dataclass(frozen=True, slots=True)
class Claimant:
    """Who claims an id. `store` is its journal's or ledger's path, which holds `records`."""

    kind: Literal["table", "pool"]
    id: str
    boot: str
    holder: Holder
    store: Path
    records: int


class _Sample(NamedTuple):
    at_s: float
    round: int
    linked: bool


class SoleBus:
    """A Bus that is silent until it has listened for a twin, and for ever if it is the twin.

    `on_twin` is given a sentence to record, at the one that goes on and at the one that stops.
    Raises `StoodDown`: from `run`, and at once for a store that has been a twin's.
    """

    def __init__(
        self,
        bus: Bus,
        me: Claimant,
        on_twin: Callable[[str], object],
        rounds: Callable[[], int] = lambda: 0,
    ) -> None:
        self._bus, self._me, self._on_twin, self._rounds = bus, me, on_twin, rounds
        self._topic = (topics.table_presence if me.kind == "table" else topics.pool_presence)(me.id)
        # Only a pool's twin could take money, so only a pool has a second way to hear of one.
        self._heartbeats = (topics.pool_status(me.id),) if me.kind == "pool" else ()
        self._unanswered = 0
        self._bar = beside(me.store, ".twin")
        if self._bar.exists():
            raise self._refusal()
        self._state: dict[str, bytes] = {}
        self._since_s = math.inf
        self._samples: deque[_Sample] = deque(maxlen=LATELY_S // REPEAT_EVERY_S)
        self._heard: dict[str, Seniority] = {}
        self._found: Presence | None = None
        self._named: set[str] = set()
        self._weighed_s: dict[str, float] = {}
        self._linked, self._echoed, self._lost = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def retain(self, topic: str, payload: bytes) -> None:
        self._state[topic] = payload
        if self._speaking:
            self._bus.retain(topic, payload)

    def send(self, topic: str, payload: bytes) -> None:
        if self._speaking:
            self._bus.send(topic, payload)

    def forget(self) -> None:
        self._state.clear()
        self._bus.forget()

    @property
    def waiting(self) -> int:
        return self._bus.waiting

    def is_waiting(self, topic: str) -> bool:
        return self._bus.is_waiting(topic)

    async def run(
        self,
        *,
        subscriptions: Sequence[str],
        will: Delivery | None,
        on_delivery: Callable[[Delivery], None],
        on_link: Callable[[bool], None],
    ) -> None:
        def deliver(delivery: Delivery) -> None:
            if delivery.topic == self._topic:
                self._hear(delivery)
            elif self._speaking:
                on_delivery(delivery)

        def relink(up: bool) -> None:
            self._note_link(up)
            on_link(up)

        self._say()
        await _race(self._connect_unseen(), self._listen(), self._lost.wait())
        if not self._lost.is_set():
            self._since_s = _now_s()
            self._take_stock()
            self._restate()
            link = self._bus.run(
                subscriptions=(self._topic, *subscriptions),
                will=will,
                on_delivery=deliver,
                on_link=relink,
            )
            await _race(link, self._keep_saying(), self._lost.wait())
        await self._part()
        raise self._refusal()

    @property
    def _speaking(self) -> bool:
        return self._since_s < math.inf and not self._lost.is_set()

    async def _connect_unseen(self) -> None:
        """With no will, which would mark the one that is running as offline."""

        def deliver(delivery: Delivery) -> None:
            if delivery.topic == self._topic:
                self._hear(delivery)
            elif not delivery.retained:
                self._unanswered = 0

        await self._bus.run(
            subscriptions=(self._topic, *self._heartbeats),
            will=None,
            on_delivery=deliver,
            on_link=self._note_link,
        )

    def _note_link(self, up: bool) -> None:
        if up:
            self._linked.set()
        else:
            self._linked.clear()

    async def _listen(self) -> None:
        """What the broker had retained comes before the echo, so most starts wait no longer.

        An answer may be held up, so one that does wait goes on for as long as a heartbeat does.
        """
        await self._linked.wait()
        await _within(ECHO_S, self._echoed)
        unsure = self._heard or (self._heartbeats and not self._echoed.is_set())
        while unsure and self._unanswered < ANSWER_S / ASK_EVERY_S:
            self._unanswered += 1
            await asyncio.sleep(ASK_EVERY_S)
            await self._linked.wait()
            self._say()

    async def _keep_saying(self) -> None:
        await asyncio.sleep(REPEAT_EVERY_S)
        if not self._echoed.is_set():
            log.warning(
                "a twin would not be noticed",
                cause=f"the broker does not pass on {self._topic}",
                remedy="Run `upcard broker` again, and install what it writes.",
            )
        while True:
            self._take_stock()
            await asyncio.sleep(REPEAT_EVERY_S)

    def _take_stock(self) -> None:
        """Seniority stays fixed against a twin that is named, so that the two come to agree."""
        self._samples.append(_Sample(_now_s(), self._rounds(), self._linked.is_set()))
        self._heard |= dict.fromkeys(self._heard.keys() - self._named, self._as_running())
        self._say()

    async def _part(self) -> None:
        """After the will, so that the other's answer to this has the last word on every topic."""
        self.forget()
        await _race(self._connect_unseen(), self._repeat(), asyncio.sleep(PARTING_S))

    async def _repeat(self) -> None:
        """The other can name this twin only if one of these reaches it."""
        while True:
            self._say()
            await asyncio.sleep(PARTING_EVERY_S)

    def _say(self) -> None:
        holder = self._me.holder
        mine = Presence(boot=self._me.boot, lock=holder.lock, where=holder.where, heard=self._heard)
        self._bus.retain(self._topic, mine.model_dump_json().encode())

    def _restate(self) -> None:
        for topic, payload in self._state.items():
            self._bus.retain(topic, payload)

    def _hear(self, delivery: Delivery) -> None:
        try:
            other = Presence.model_validate_json(delivery.payload)
        except ValidationError:
            return
        if other.boot == self._me.boot:
            self._echoed.set()
            return
        self._found = self._found or other
        if other.lock == self._me.holder.lock or self._lost.is_set():
            return
        its = other.heard.get(self._me.boot)
        if its is None or other.boot not in self._heard:
            self._heard.setdefault(other.boot, self._seniority(other))
            self._heard = dict(list(self._heard.items())[-MAX_HEARD:])
            self._say()
        if its is None:
            return
        if self._is_junior(its, other.boot):
            self._weigh_again(other.boot)
        if self._is_junior(its, other.boot):
            self._stand_down(other)
        else:
            self._go_on(other)

    def _is_junior(self, its: Seniority, boot: str) -> bool:
        return _rank(its, boot) > _rank(self._heard[boot], self._me.boot)

    def _weigh_again(self, boot: str) -> None:
        """The other's figures may be newer. Not twice running, or each could outbid the other."""
        if self._speaking and _now_s() - self._weighed_s.get(boot, -math.inf) >= ANSWER_S:
            self._weighed_s[boot] = _now_s()
            self._heard[boot] = self._as_running()
            self._say()

    def _seniority(self, other: Presence) -> Seniority:
        if self._speaking:
            return self._as_running()
        last = self._found or other
        mine, its = (last.lock == lock for lock in (self._me.holder.lock, other.lock))
        return Seniority(
            restarting=mine - (its and last.boot != other.boot), records=self._me.records
        )

    def _as_running(self) -> Seniority:
        now_s = _now_s()
        lately = [each for each in self._samples if now_s - each.at_s < LATELY_S]
        return Seniority(
            rounds=self._rounds() - lately[0].round if lately else 0,
            linked_minutes=sum(each.linked for each in lately) * REPEAT_EVERY_S // 60,
            running_ms=1 + int((now_s - self._since_s) * 1000),
        )

    def _go_on(self, twin: Presence) -> None:
        if self._speaking:
            self._restate()
        if twin.boot not in self._named:
            self._named.add(twin.boot)
            self._on_twin(
                f'A second {self._me.kind} was started with the id "{self._me.id}", as '
                f"{twin.where}. That one stops, and must be taken off the network. "
                "This one goes on."
            )

    def _stand_down(self, first: Presence) -> None:
        self._lost.set()
        what = (
            f'This {self._me.kind} stopped because it is a twin: "{self._me.id}" was already '
            f"running, as {first.where}."
        )
        self._on_twin(what)
        try:
            with replacing(self._bar) as file:
                file.write(f"{what}\n".encode())
        except OSError as error:
            log.error("the twin may start again", file=str(self._bar), why=error.strerror)

    def _refusal(self) -> StoodDown:
        kind = self._me.kind
        return StoodDown(
            f'{self._me.store}: this {kind} is a twin: it was started while another "{self._me.id}"'
            f" was running, and only one may. Take this PC off the network, or give it an id of "
            f"its own. If this is the {kind} to keep, stop the other for good, and then delete "
            f"{self._bar.name} from this folder. {_MANUAL}"
        )


def _now_s() -> float:
    return asyncio.get_running_loop().time()


def _rank(seniority: Seniority, boot: str) -> tuple[int | str, ...]:
    return *seniority.model_dump().values(), boot


async def _within(seconds: float, event: asyncio.Event) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def _race(*jobs: Coroutine[Any, Any, object]) -> None:
    """Returns once one has ended, and the others have been stopped."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in ended:
        task.result()

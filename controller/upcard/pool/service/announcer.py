"""The pool's public face: the retained meter, and the heartbeat that says it can be trusted."""

import asyncio
from collections.abc import Callable

from upcard.contract import topics
from upcard.contract.base import Status
from upcard.contract.pool import Mark, Meter, MeterHit, MeterLevel, PoolStatus
from upcard.pool.book.entries import MUST_HIT_BY
from upcard.pool.book.levels import Level
from upcard.pool.book.state import PoolState
from upcard.pool.book.terms import Terms
from upcard.pool.settings.file import PoolSettings
from upcard.records.store import Head
from upcard_drivers.mqtt.bus import Bus, Delivery

# The broker copies each snapshot to every sign, so a busy floor's changes are sent together.
METER_GAP_MS = 25
TAKEN_POLL_MS = 5
PENDING_SHOWN = 50


class Announcer:
    def __init__(
        self, settings: PoolSettings, bus: Bus, boot: str, wall_ms: Callable[[], int]
    ) -> None:
        self._settings = settings
        self._bus = bus
        self._first_boot = self._boot = boot
        self._wall_ms = wall_ms
        self._admits: tuple[Terms, bool] | None = None
        self._head: Mark | None = None
        self._meter: Meter | None = None
        self._changed = asyncio.Event()

    @property
    def will(self) -> Delivery:
        payload = Status(online=False, boot=self._first_boot).model_dump_json().encode()
        return Delivery(topics.pool_status(self._settings.id), payload, retained=True)

    def beat(self, *, online: bool, behind_ms: int = 0) -> None:
        status = PoolStatus(
            online=online,
            boot=self._boot,
            at_ms=self._wall_ms(),
            behind_ms=behind_ms,
            head=self._head,
        )
        self._bus.retain(topics.pool_status(self._settings.id), status.model_dump_json().encode())

    def show(self, state: PoolState, head: Head) -> None:
        """Call only with every entry committed."""
        # A stopped pool may be a twin, whose head a table would carry to the real one and stop it.
        mark = Mark(era=state.era, entry=head[0], hash=head[1].hex())
        self._head = None if state.breaks else mark
        admits = state.terms, bool(state.breaks)
        if self._admits not in (None, admits):
            # A new boot makes every table join again, and signs distrust the meter that they have.
            self._boot = f"{self._first_boot}.{state.seq}"
            self.beat(online=True)
        self._admits = admits
        if state.breaks:
            self._meter = None
            return
        meter = self._snapshot(state)
        if self._meter is None or _news(meter) != _news(self._meter):
            self._meter = meter
            self._changed.set()

    async def run(self) -> None:
        topic = topics.meter(self._settings.id)
        while True:
            await self._changed.wait()
            self._changed.clear()
            if self._meter is not None:
                payload = self._meter.model_dump_json().encode()
                self._bus.retain(topic, payload)
            await asyncio.sleep(METER_GAP_MS / 1000)
            # With thousands of signs the copying takes longer, and answers would queue behind it.
            while self._bus.is_waiting(topic):
                await asyncio.sleep(TAKEN_POLL_MS / 1000)

    def _snapshot(self, state: PoolState) -> Meter:
        # A table shows its win only after the reveal, so the floor must not hear of it sooner.
        pending = [hit for hit in state.pending() if hit.line != MUST_HIT_BY][:PENDING_SHOWN]
        levels = tuple(_shown(level, pending) for level in state.levels.values())
        return Meter(
            boot=self._boot,
            seq=state.seq,
            at_ms=self._wall_ms(),
            pool=self._settings.id,
            name=self._settings.name,
            currency=state.opened.currency,
            locale=self._settings.locale,
            simulated=state.opened.simulated,
            cents=levels[0].cents,
            hits=levels[0].hits,
            pending=levels[0].pending,
            alarms=len(state.alarms),
            levels=levels,
        )


def _shown(level: Level, pending: list[MeterHit]) -> MeterLevel:
    terms = level.terms
    return MeterLevel(
        name=terms.name,
        title=terms.title,
        cents=level.balances.cents("meter"),
        hits=tuple(level.hits),
        pending=tuple(hit for hit in pending if hit.level == terms.name),
        must_hit_by=terms.must_hit_by,
        commitment=level.draw.commitment if level.draw else None,
    )


def _news(meter: Meter) -> tuple[object, ...]:
    return meter.boot, meter.levels, meter.alarms

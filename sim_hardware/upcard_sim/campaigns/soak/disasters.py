"""The faults that make a second history: stores that step back, twins, and wrong clocks."""

import asyncio
import contextlib
import random
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Literal, TypeVar, cast

from upcard.contract.views import DealerState
from upcard_sim.campaigns.soak.floor import SoakFloor
from upcard_sim.campaigns.soak.pcs import WITNESS, Image, Pc
from upcard_sim.campaigns.soak.report import Fault, SoakReport
from upcard_sim.campaigns.soak.technician import Technician

T = TypeVar("T")
Harm = Literal["log-damaged", "restored", "rolled-back", "replaced"]
Moment = Callable[[], Awaitable[object]]

_OF_A_JOURNAL: tuple[Harm, ...] = ("log-damaged", "restored", "rolled-back")
_OF_A_LEDGER: tuple[Harm, ...] = (*_OF_A_JOURNAL, "replaced")
_OF_A_DATABASE: tuple[Harm, ...] = ("restored",)
# The mean time between two losses, two twins, or two wrong clocks.
_GAP_S = 100.0
_LONGEST_WAIT_S = 45.0
# Longer than a start listens for a twin; and than two take to meet, if messages are delayed.
_SETTLED_S, _MEETING_S = 4.0, 40.0
_GLANCE_S = 0.1
_MOST_VISITS = 8
_HALF_AN_HOUR_MS, _YEAR_MS = 1_800_000, 365 * 86_400_000


class Disasters:
    """`on_step_back` is told of a table at once. What it returns is awaited once the PC is on."""

    def __init__(
        self,
        floor: SoakFloor,
        rng: random.Random,
        report: SoakReport,
        on_step_back: Callable[[str], Awaitable[None]],
    ) -> None:
        self._floor, self._rng, self._report = floor, rng, report
        self._on_step_back = on_step_back
        self.technician = Technician(floor, rng)
        # Held from a harm until each PC is up again, since a backup would be refused meanwhile.
        self._in_hand = asyncio.Lock()
        self._stop = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    def start(self, tables: Sequence[str]) -> None:
        rng = self._rng
        sides = _in_turns(rng, ("journal", "journal", "ledger", "both"))
        # A database has no files to harm, and a second pool on it is a standby, not a twin.
        in_files = self._floor.pool_settings.database is None
        journals = _in_turns(rng, _OF_A_JOURNAL)
        ledgers = _in_turns(rng, _OF_A_LEDGER if in_files else _OF_A_DATABASE)

        async def lose() -> None:
            side, table = next(sides), rng.choice(tables)
            harms = {} if side == "ledger" else {table: next(journals)}
            harms |= {} if side == "journal" else {"pool": next(ledgers)}
            await self.lose(harms, *self._moments(table))

        def some_pcs() -> list[str]:
            table = rng.choice(tables)
            return rng.choice(([table], ["pool"], [table, "pool"]))

        async def twins() -> None:
            names = [name for name in some_pcs() if in_files or name != "pool"]
            await asyncio.gather(*map(self.start_a_twin, names))

        async def clocks() -> None:
            error_ms = rng.choice((-_HALF_AN_HOUR_MS, -self._floor.wall_ms(), _YEAR_MS))
            await asyncio.gather(*(self.boot_with_clock(name, error_ms) for name in some_pcs()))

        spawn = self._floor.spawn
        losing, *others = (spawn(self._now_and_then(each)) for each in (lose, twins, clocks))
        # A table with a loss in hand may be waiting for the pool.
        self._tasks = [losing, *others, spawn(self.patrol(lambda: not losing.done()))]

    async def stop(self) -> None:
        self._stop.set()
        await asyncio.gather(*self._tasks)

    async def patrol(self, on_duty: Callable[[], bool]) -> None:
        while on_duty():
            await self.technician.come()
            await self._attend()

    async def mend(self) -> None:
        """Until the technician finds nothing more to do, or gives up."""
        for _ in range(_MOST_VISITS):
            if not await self._attend():
                return
            await self.technician.come()

    async def lose(self, harms: Mapping[str, Harm], copied: Moment, struck: Moment) -> None:
        """Each PC is backed up and imaged at one moment, and harmed at a later one."""
        pcs = [self._floor.pcs[name] for name in harms]
        await copied()
        images = {pc: pc.image() for pc in pcs}
        backups = {pc: self.technician.back_up(pc) for pc in pcs}
        await struck()
        async with self._in_hand:
            to_do = []
            async with contextlib.AsyncExitStack() as dark:
                for pc in pcs:
                    await dark.enter_async_context(pc.off())
                for pc in pcs:
                    harm = harms[pc.name]
                    self._harm(pc, harm, images[pc])
                    if harm == "restored" or pc.records() is None:
                        harm = "restored"
                        self.technician.restore(pc, backups[pc])
                    if self._floor.note_harm(pc, restored=harm == "restored"):
                        to_do.append(self._on_step_back(pc.name))
            await asyncio.gather(*map(self._until_settled, pcs))
        await asyncio.gather(*to_do)

    async def start_a_twin(self, name: str) -> None:
        """It is switched off if the first goes down, since it would then rightly take its place."""
        pc, history = self._floor.pcs[name], self._floor.history
        await self._until_settled(pc)
        self._report.faults["pool-twin" if name == "pool" else "table-twin"] += 1
        link, named = pc.link, history.twin_started(name)
        pc.twin = twin = self._floor.spawn(self._floor.run_twin(pc))
        for _ in range(round(_MEETING_S / _GLANCE_S)):
            await asyncio.sleep(_GLANCE_S)
            if not (link and link is pc.link and link.linked) or (twin.done() and named()):
                break
        else:
            history.twin_went_unnoticed(name, stopped=twin.done())
        self._report.histories["twin-stopped"] += twin.done() and not twin.cancelled()
        twin.cancel()

    async def boot_with_clock(self, name: str, error_ms: int) -> None:
        """It is set right while it runs."""
        self._report.faults["wrong-clock"] += 1
        async with (pc := self._floor.pcs[name]).off():
            pc.clock_error_ms = error_ms
        await self.technician.come()
        pc.clock_error_ms = 0

    def _harm(self, pc: Pc, harm: Harm, earlier: Image) -> None:
        store = "ledger" if pc.name == "pool" else "journal"
        self._report.faults[cast(Fault, f"{store}-{harm}")] += 1
        match harm:
            case "log-damaged":
                pc.damage_the_log(self._rng)
            case "rolled-back":
                pc.put_back(earlier)
            case "replaced":
                on_a_new_pc = self._rng.random() < 0.5
                pc.put_back({} if on_a_new_pc else {WITNESS: pc.image()[WITNESS]})

    def _moments(self, name: str) -> tuple[Moment, Moment]:
        """A step back matters most to a prize, and chance alone would seldom find one open."""
        terminal = self._floor.tables[name].terminal

        def when(seen: Callable[[DealerState], object]) -> Moment:
            return lambda: terminal.shows_within(_LONGEST_WAIT_S, seen)

        async def any_time() -> None:
            await asyncio.sleep(_LONGEST_WAIT_S * self._rng.random() ** 2)

        async def just_paid() -> None:
            await opened()
            await when(lambda state: not state.prizes)()
            await asyncio.sleep(self._rng.random() ** 4)

        opened = when(lambda state: state.prizes)
        verified = when(lambda state: any(prize.verified_by for prize in state.prizes))
        return self._rng.choice(
            (
                (any_time, any_time),
                (any_time, opened),
                (any_time, just_paid),
                (opened, just_paid),
                (verified, just_paid),
            )
        )

    async def _until_settled(self, pc: Pc) -> None:
        link, steady_s = None, 0.0
        while steady_s < _SETTLED_S:
            await asyncio.sleep(_GLANCE_S)
            steady_s = steady_s + _GLANCE_S if link and link is pc.link and link.linked else 0
            link = pc.link

    async def _now_and_then(self, strike: Callable[[], Awaitable[None]]) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stop.wait(), self._rng.expovariate(1 / _GAP_S))
                return
            await strike()

    async def _attend(self) -> bool:
        async with self._in_hand:
            return await self.technician.look_after_the_pool()


def _in_turns(rng: random.Random, choices: Sequence[T]) -> Iterator[T]:
    """So that a short run meets them all."""
    while True:
        yield from rng.sample(choices, len(choices))

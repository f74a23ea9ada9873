"""A soak's shift is played onto real files, while real couriers carry them to a real office.

The tables are in virtual time, in a thread. They stand still whenever this side is looking, so the
seed fixes all that they do. What each fault meets depends on the clock too.
"""

import asyncio
import random
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from upcard.contract.pool import FixedPrizes
from upcard.round.events.play import Locked
from upcard.round.events.progressive import Requested
from upcard.table.settings.template import RIGS
from upcard_config.errors import UserError
from upcard_sim.campaigns.day.checks import Auditor, Truth
from upcard_sim.campaigns.day.line import FATES, Line
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.campaigns.soak.pools import IN_TURN
from upcard_sim.campaigns.soak.report import RoundEnding, SoakReport
from upcard_sim.campaigns.soak.shift import Shift, Work
from upcard_sim.campaigns.soak.staging import Stage
from upcard_sim.floor import EPOCH_MS, POOL_ID
from upcard_sim.plans import RoundPlan
from upcard_sim.rig.office import Office
from upcard_sim.runtime.processes import Child, start_upcard
from upcard_sim.virtual_time import run_virtual

# The tables wait for the couriers after so many rounds, and a report is made so often in a day.
_ROUNDS_AHEAD, _REPORTS = 3, 20
# The mean time between two faults that come at any moment, and the longest cut.
_FAULT_GAP_S, _LONGEST_CUT_S = 8.0, 5.0
_PATIENCE_S, _LOOK_S = 120.0, 0.05
# However the soak's clocks jump, every record is filed within so long of the start.
_ABOUT = timedelta(days=15)


@dataclass
class Day:
    """`counts` say what was played, and what the office went through."""

    auditor: Auditor
    truths: dict[str, Truth] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)


def shift_of(seed: int, rounds: int, rigs: tuple[str, ...] = tuple(RIGS)) -> Shift:
    """With no history lost, since only a manager can mend that at the office."""
    return Shift(seed, 1, rounds, rigs, IN_TURN[seed % len(IN_TURN)], disasters=False)


async def work_a_day(office: Office, shift: Shift, on_round: Callable[[], None]) -> Day:
    return await _Run(office, shift, on_round).run()


class _Tables(Work):
    def __init__(self, shift: Shift, folder: Path, on_round: Callable[[], None]) -> None:
        super().__init__(shift, folder, on_round)
        self._void: defaultdict[str, dict[int, bool]] = defaultdict(dict)

    async def play(
        self, table: SoakTable, plan: RoundPlan, stage: Stage | None = None
    ) -> RoundEnding:
        round_, ending = table.round, await super().play(table, plan, stage)
        self._void[table.id][round_.number or 0] = round_.void
        return ending

    def in_play(self) -> Iterator[tuple[str, int]]:
        """Each table that is in a round, and the number of the record of its lock."""
        for name, shadow in self.floor.shadows.items():
            if shadow.state.round:
                records = enumerate(self.floor.history.tables[name].records, 1)
                yield name, max(seq for seq, each in records if isinstance(each.event, Locked))

    def truth(self, name: str) -> Truth:
        """Where the table could not know the hands, its word is taken for the fixed prizes."""
        takings, purses = self.takings[name], self.tables[name].purses
        events = (each.event for each in takings.history.records)
        asked = (event.request.body for event in events if isinstance(event, Requested))
        fixed = (body for body in asked if isinstance(body, FixedPrizes))
        misled = sum(body.prizes + body.envy for body in fixed if body.round in takings.misled)
        return Truth(
            self._void[name],
            bets_cents=takings.wagered_cents.total(),
            fixed_cents=sum(takings.fixed_cents.values()) + misled,
            slips_cents=purses.slips.total() + sum(purses.wins.values()),
        )


class _Run:
    _tables: _Tables

    def __init__(self, office: Office, shift: Shift, on_round: Callable[[], None]) -> None:
        self._office, self._shift, self._on_round = office, shift, on_round
        self._folder, self._rng = office.path.parent, random.Random(f"{shift.seed}/day")
        self._loop = asyncio.get_running_loop()
        self._children: dict[str, Child] = {}
        self._line = Line(
            office.settings.office.port,
            random.Random(f"{shift.seed}/line"),
            kill_office=lambda: self._restart("office"),
            kill_courier=lambda request: self._restart(self._sender_of(request)),
        )
        stores = {rig: self._folder / f"{rig}.journal.sqlite" for rig in shift.rigs}
        stores[POOL_ID] = self._folder / f"{POOL_ID}.ledger.sqlite"
        start = datetime.fromtimestamp(EPOCH_MS / 1000, UTC).date()
        days = start - _ABOUT, start + _ABOUT
        self._day = Day(Auditor(office.path, office.database, stores, days))
        self._dealt = self._parcels = 0
        self._called_off = False
        # Held while the tables move. A process that is being started briefly shares their files'
        # locks, and would keep a controller that restarts just then out of its own journal.
        self._moving = threading.Lock()

    async def run(self) -> Day:
        day, office = self._day, self._office
        try:
            async with self._line.open() as office.url:
                self._start("office", "office", office.path)
                troubles = asyncio.create_task(self._make_trouble())
                try:
                    played = await self._play()
                    await self._catch_up()
                finally:
                    if not troubles.cancel():
                        troubles.result()
        finally:
            self._kill_all()
        day.truths = {name: self._tables.truth(name) for name in self._tables.tables}
        day.violations += [*map(str, played.violations), *day.auditor.at_the_end(day.truths)]
        self._count(played)
        return day

    async def _play(self) -> SoakReport:
        async def play() -> SoakReport:
            self._tables = _Tables(self._shift, self._folder, self._stand_still)
            self._tables.floor.office = self._office
            with self._moving:
                return await self._tables.run()

        playing = asyncio.ensure_future(asyncio.to_thread(run_virtual, play()))
        try:
            return await asyncio.shield(playing)
        finally:
            self._called_off = True
            await playing

    def _stand_still(self) -> None:
        """In the tables' thread. One table has closed a round, and the others are anywhere."""
        self._moving.release()
        try:
            self._look()
        finally:
            self._moving.acquire()

    def _look(self) -> None:
        self._dealt += 1
        self._on_round()
        if self._dealt % _ROUNDS_AHEAD == 0:
            self._in_real_time(self._wait_for_a_parcel())
        heads = self._office.heads()
        for table, lock in self._tables.in_play():
            self._day.counts["rounds-in-play-looked-for"] += 1
            if heads.get(table, 0) >= lock:
                said = f"secrecy: the office has record {lock} of {table}, whose round is in play"
                self._day.violations.append(said)
        if heads and self._dealt % max(_ROUNDS_AHEAD, self._shift.rounds // _REPORTS) == 0:
            self._day.counts["mid-day-reports"] += 1
            self._day.violations += self._day.auditor.in_mid_day()

    def _in_real_time(self, job: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(job, self._loop).result()

    async def _wait_for_a_parcel(self) -> None:
        self._start_couriers()
        end_s = self._loop.time() + _PATIENCE_S
        while self._line.met.total() == self._parcels or self._called_off:
            if self._called_off or self._loop.time() > end_s:
                raise UserError("Rounds have closed, and no courier sends them.")
            await asyncio.sleep(_LOOK_S)
        self._parcels = self._line.met.total()

    async def _catch_up(self) -> None:
        """The faults go on to the last."""
        self._start_couriers()
        if behind := await self._office.catch_up(self._tables.floor.keepers(), _PATIENCE_S):
            self._day.violations.append(f"liveness: {', '.join(behind)} never caught up")

    def _start_couriers(self) -> None:
        for name, pc in self._tables.floor.keepers().items():
            if name not in self._children:
                self._start(name, "courier", pc.path)

    def _start(self, name: str, command: str, settings: Path) -> None:
        log = self._folder / f"{name}.log"
        self._children[name] = start_upcard(command, settings, log=log)

    def _restart(self, name: str) -> None:
        child = self._children[name]
        self._note_any_exit(name)
        child.kill()
        with self._moving:
            child.start()
        self._day.counts["office-kills" if name == "office" else "courier-kills"] += 1

    def _note_any_exit(self, name: str) -> None:
        if not (child := self._children[name]).running:
            self._day.violations.append(f"liveness: {child.log.name} ends in an exit of its own")

    def _sender_of(self, request: bytes) -> str:
        pcs = self._tables.floor.keepers().items()
        return next(
            name
            for name, pc in pcs
            if pc.office and pc.office.credential_file.read_bytes() in request
        )

    async def _make_trouble(self) -> None:
        rng = self._rng
        while True:
            # The gap begins with a parcel, or a busy PC would never finish starting anything.
            parcels = self._line.met.total()
            while self._line.met.total() == parcels:
                await asyncio.sleep(_LOOK_S)
            await asyncio.sleep(rng.expovariate(1 / _FAULT_GAP_S))
            if victim := rng.choice((None, "office", rng.choice([*self._children]))):
                self._restart(victim)
            else:
                self._day.counts["network-cuts"] += 1
                await self._line.cut(rng.uniform(0, _LONGEST_CUT_S))

    def _kill_all(self) -> None:
        for name, child in self._children.items():
            self._note_any_exit(name)
            child.kill()

    def _count(self, played: SoakReport) -> None:
        void = [each for truth in self._day.truths.values() for each in truth.void.values()]
        of_the_tables = played.faults.total() - sum(
            played.faults[each] for each in ("mistake", "jackpot", "must-hit-by")
        )
        self._day.counts = Counter(
            {
                "rounds": len(void),
                "voids": sum(void),
                "jackpots": played.faults["jackpot"] + played.faults["must-hit-by"],
                "faults-at-the-tables": of_the_tables,
                "records": sum(self._office.heads().values()),
                "parcels": self._line.met.total(),
                **{fate: self._line.met[fate] for fate in FATES},
                **dict(sorted(self._day.counts.items())),
            }
        )

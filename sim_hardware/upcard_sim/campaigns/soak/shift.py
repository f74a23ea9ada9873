"""One shift: a new floor plays its rounds under faults, then recovers and is audited.

A long run is many shifts. Each has its own seed, so they can run at once, and one that fails can
be run again by itself.
"""

import asyncio
import itertools
import random
import traceback
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from upcard.contract import topics
from upcard.contract.pool import Meter
from upcard.records.errors import StoreRefused
from upcard.table.settings.template import RIGS
from upcard_drivers.mqtt.bus import Delivery
from upcard_sim.campaigns.soak.checkers.books import Books, Takings
from upcard_sim.campaigns.soak.checkers.purses import PurseChecker
from upcard_sim.campaigns.soak.checkers.reports import check_reports
from upcard_sim.campaigns.soak.checkers.rounds import RoundChecker
from upcard_sim.campaigns.soak.checkers.secrecy import Secrecy
from upcard_sim.campaigns.soak.checkers.wins import WinChecker
from upcard_sim.campaigns.soak.disasters import Disasters
from upcard_sim.campaigns.soak.disks import Gremlin
from upcard_sim.campaigns.soak.floor import PATIENCE_S, SoakFloor
from upcard_sim.campaigns.soak.network import Network
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.people import SoakTable, is_whole
from upcard_sim.campaigns.soak.planning import bet_the_progressive, plan_round
from upcard_sim.campaigns.soak.pools import IN_TURN, PoolKind, games_on, pool_sections
from upcard_sim.campaigns.soak.report import RoundEnding, SoakReport
from upcard_sim.campaigns.soak.saboteur import Saboteur
from upcard_sim.campaigns.soak.staging import Stage, Staging, pick_stage
from upcard_sim.floor import POOL_ID
from upcard_sim.people.terminal import Stuck
from upcard_sim.plans import RoundPlan
from upcard_sim.rig.settings_files import Sections
from upcard_sim.world.habits import SUPERVISORS_WALK_MS

T = TypeVar("T")

ROUNDS_IN_A_SHIFT = 250
# A faulty deck or a short packet may still be in the shuffler when the faults stop.
_ROUNDS_TO_RECOVER = 3
# Longer than any message is delayed, with time for the resends after it.
_REST_S = 16.0
# At 4 most rounds meet a restart. Calm shifts let whole rounds, and their mistakes, run unbroken.
_STRENGTHS = (0.25, 0.25, 0.25, 0.5, 0.5, 1, 1, 4)
_LONGEST_WALK_S = 15.0
# A round may also have to wait, once, for a supervisor who is away.
_LONGEST_ROUND_S = 2 * PATIENCE_S + max(SUPERVISORS_WALK_MS) / 1000
_BLINDING = ("restart", "device-fault", "source-lost", "device-warning")


@dataclass(frozen=True, slots=True)
class Shift:
    seed: int
    number: int
    rounds: int
    rigs: tuple[str, ...] = tuple(RIGS)
    pool: PoolKind = "meter"
    in_postgres: bool = False
    disasters: bool = True


def shifts(seed: int, rounds: int, *, in_postgres: bool = False) -> list[Shift]:
    starts = zip(range(0, rounds, ROUNDS_IN_A_SHIFT), itertools.cycle(IN_TURN))
    return [
        Shift(seed, n, min(ROUNDS_IN_A_SHIFT, rounds - start), pool=pool, in_postgres=in_postgres)
        for n, (start, pool) in enumerate(starts, 1)
    ]


async def work(shift: Shift, folder: Path, on_round: Callable[[], None]) -> SoakReport:
    return await Work(shift, folder, on_round).run()


class Work:
    def __init__(
        self, shift: Shift, folder: Path, on_round: Callable[[], None] = lambda: None
    ) -> None:
        self._shift, self._on_round = shift, on_round
        self._notebook = Notebook(shift.number)
        self._report = report = self._notebook.report
        self.gremlin = Gremlin(self._random("disks"), report)
        self._network = Network(self._random("network"), report)
        seed = self._random("floor").getrandbits(48)
        self.floor = SoakFloor(folder, seed, self._notebook, self.gremlin)
        self._saboteur = Saboteur(self.floor, self._random("saboteur"), report)
        self.disasters = Disasters(self.floor, self._random("disasters"), report, self._step_back)
        self.tables: dict[str, SoakTable] = {}
        self._secrecy = Secrecy(self.tables, self.floor.history.draws, self._notebook)
        self._checkers: dict[str, RoundChecker] = {}
        self._purses: dict[str, PurseChecker] = {}
        self.takings: dict[str, Takings] = {}
        self._wins: dict[str, WinChecker] = {}
        self._left = shift.rounds
        self._walks = self._random("walks")
        self._in_play: dict[str, asyncio.Task[None]] = {}
        self._attended: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def run(self) -> SoakReport:
        try:
            with self._secrecy.reading_logs(), _store(self._shift) as store:
                async with self.floor.running():
                    await self._open(store)
                    await self.make_trouble()
                    await self._recover()
                    self._audit()
                    if self._shift.in_postgres:
                        self.disasters.technician.back_up(self.floor.pcs["pool"])
        except Stuck as stuck:
            self._notebook.complain("liveness", "the floor", str(stuck))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            self._notebook.complain("liveness", where, f"{type(error).__name__}: {error}")
        return self._notebook.sign_off()

    async def make_trouble(self) -> None:
        """Shifts differ in which faults are common, so that one kind does not mask another."""
        rng = self._random("strengths")
        disks, messages, equipment = (rng.choice(_STRENGTHS) for _ in range(3))
        self.gremlin.strength, self._network.strength = disks, messages
        self._saboteur.start(equipment)
        if self._shift.disasters:
            self.disasters.start([name for name, it in self.tables.items() if not self._rests(it)])
        await asyncio.wait([self.floor.spawn(self._deal(table)) for table in self.tables.values()])
        await self.disasters.stop()
        self.gremlin.strength = self._network.strength = 0
        await self._saboteur.stop()

    async def play(
        self, table: SoakTable, plan: RoundPlan, stage: Stage | None = None
    ) -> RoundEnding:
        await table.supervisor.end_old_prizes()
        began_s = asyncio.get_running_loop().time()
        round_ = await _in_time(table, "the round", Staging(self.floor, table).play(plan, stage))
        noisy = self._saboteur.noisy_until_s[table.id] > began_s
        blinded = noisy or not set(_BLINDING).isdisjoint(round_.codes)
        unaware = bool(self.floor.history.tables[table.id].unnamed)
        outcome = self._checkers[table.id].judge(round_, blinded=blinded, unaware=unaware)
        self._purses[table.id].judge(round_, outcome)
        self._secrecy.closed(table, round_, as_recorded=outcome in ("settled", "void"))
        self.takings[table.id].add(round_, outcome)
        self._wins[table.id].add(round_)
        self._report.faults["mistake"] += round_.mistake_made
        self._report.rulings.update(given.partition(": ")[2] for given in round_.rulings)
        self._report.cards_asked += len(round_.cards_asked)
        return outcome

    async def play_unless_lost(
        self, table: SoakTable, plan: RoundPlan, stage: Stage | None = None
    ) -> None:
        async def play() -> None:
            self._report.outcomes[await self.play(table, plan, stage)] += 1

        async with self._attended[table.id]:
            self._in_play[table.id] = playing = self.floor.spawn(play())
            await asyncio.wait([playing])
        self._report.outcomes["lost"] += playing.cancelled()

    def _step_back(self, name: str) -> Awaitable[None]:
        """The checkers forget the rounds that the journal has lost, or has open again."""
        table, state = self.tables[name], self.floor.shadows[name].state
        reopened = {prize.round for prize in state.prizes}
        if (playing := self._in_play.get(name)) and playing.cancel() and table.round.number:
            # It may have closed, and be whole in the journal, while its dealer still clears up.
            self.takings[name].add(table.round, "lost")
            self._wins[name].add(table.round)
        if table.round.number:
            self._secrecy.closed(table, table.round, as_recorded=False)
        for checker in (self.takings[name], self._purses[name]):
            checker.write_off(lambda number: number >= state.number or number in reopened)
        unplayed = state.number + (state.round is not None)
        self._secrecy.forget_rounds(name, unplayed)
        table.forget_rounds(unplayed)
        return self.floor.spawn(self._start_afresh(table, self.floor.controllers[name].state.boot))

    async def _start_afresh(self, table: SoakTable, last_boot: str) -> None:
        async with self._attended[table.id]:
            await table.terminal.until(lambda state: state.boot != last_boot, "a new start")
            await asyncio.sleep(self._walks.uniform(0, _LONGEST_WALK_S))
            await _in_time(table, "a loss", table.start_afresh())
            self._checkers[table.id].forget()

    def _random(self, purpose: str) -> random.Random:
        return random.Random(f"{self._shift.seed}/{self._shift.number}/{purpose}")

    async def _open(self, store: Sections) -> None:
        floor, rng = self.floor, self._random("layout")
        floor.broker.fate = self._network.fate
        floor.broker.watch("#", self._overhear)
        games = games_on(self._shift.pool)
        await floor.add_pool(games[0], pool_sections(self._shift.pool, rng) | {"pool": store})
        games = tuple(rng.sample(games, len(games)))
        for place, rig in enumerate(rng.sample(self._shift.rigs, len(self._shift.rigs))):
            seats = 3 if rig == "rfid" else rng.choice((3, 4, 5, 7))
            game, one_unit = games[place % len(games)], rng.random() < 0.85
            scans_all = rig == "retrofit" and self._shift.number % 3 == 0
            self.tables[rig] = table = await floor.build_table(
                game, rig, seats, one_unit=one_unit, scans_all=scans_all
            )
            self._checkers[rig] = RoundChecker(table, self._notebook)
            self._purses[rig] = PurseChecker(table, self._notebook)
            self.takings[rig] = Takings(table, floor.history.tables[rig])
            self._wins[rig] = WinChecker(table, floor.history, self._notebook)
        await asyncio.gather(*(table.open() for table in self.tables.values()))

    def _overhear(self, delivery: Delivery) -> None:
        self._secrecy.read(delivery)
        # An anchor is salted with a secret that no seed decides.
        if b'"anchor"' not in delivery.payload:
            self._notebook.note(delivery.payload)

    async def _deal(self, table: SoakTable) -> None:
        rng = self._random(f"plans/{table.id}")
        most = max(2, self._shift.rounds // 60) if self._rests(table) else self._left
        for _ in range(most):
            if not self._left:
                return
            self._left -= 1
            stage = pick_stage(table, rng)
            await self.play_unless_lost(table, plan_round(table, rng, stage), stage)
            self._on_round()
        if self._rests(table):
            await self._saboteur.spare(table.id)
            await table.controller.stop()

    def _rests(self, table: SoakTable) -> bool:
        """Antennas are polled all the time, which is dear, so their table closes early."""
        return table.id == "rfid" and len(self.tables) > 1

    async def _recover(self) -> None:
        await asyncio.sleep(_REST_S)
        for table in self.tables.values():
            await table.controller.start()
        await self.disasters.mend()
        await asyncio.gather(*map(self._deal_again, self.tables.values()))
        await self.disasters.mend()
        await asyncio.sleep(1)

    async def _deal_again(self, table: SoakTable) -> None:
        await table.terminal.work_until(is_whole, table.accept_a_loss, "its devices and the pool")
        for _ in range(_ROUNDS_TO_RECOVER):
            plan = table.random_plan(noise=False)
            for seat in plan.ante_seats():
                bet_the_progressive(table, plan, seat)
            if await self.play(table, plan) == "settled":
                await table.supervisor.end_old_prizes()
                return
        self._notebook.complain("liveness", table.id, "it settles no round, after the faults")

    def _audit(self) -> None:
        floor = self.floor
        for name, table in self.tables.items():
            state = floor.controllers[name].state
            floor.shadows[name].compare(state, "at the end")
            floor.shadows[name].check_file(table.settings.journal_path)
            if state.requests or state.prizes:
                self._notebook.complain("liveness", name, "a request or a prize is still open")
            for won in table.supervisor.rejected_late:
                self.takings[name].winners.pop(won, None)
        self._report.faults["jackpot"] = sum(len(each.winners) for each in self.takings.values())
        sign = floor.broker.retained.get(topics.meter(POOL_ID))
        meter = Meter.model_validate_json(sign) if sign else None
        floor.history.check_at_rest()
        levels = floor.history.check_levels(floor.pool_settings.terms)
        for wins in self._wins.values():
            wins.check(levels)
        books = Books(floor.pool_settings, floor.history, self._notebook)
        books.check(list(self.takings.values()), meter)
        # The books have already complained of a ledger that cannot be read.
        with suppress(StoreRefused):
            for name, purses in self._purses.items():
                purses.judge_jackpots(floor.pool_settings, floor.history.tables[name])
        stores = [pc.settings if pc.database else pc.store for pc in floor.pcs.values()]
        try:
            check_reports(stores, floor.history, self._notebook)
        except StoreRefused as error:
            self._notebook.complain("reports", "the floor", f"none can be made: {error}")


async def _in_time(table: SoakTable, what: str, ending: Awaitable[T]) -> T:
    """Each restart renews the staff's own patience, so they could go round in a circle for ever."""
    try:
        async with asyncio.timeout(_LONGEST_ROUND_S):
            return await ending
    except TimeoutError:
        raise table.terminal.stuck(f"{what} to be ended") from None


@contextmanager
def _store(shift: Shift) -> Iterator[Sections]:
    """The keys of `[pool]` that say where its ledger is."""
    if not shift.in_postgres:
        yield {}
        return
    # Only here, since psycopg is an extra.
    from upcard_sim.runtime.postgres import running_postgres, url_of

    with running_postgres() as server:
        yield {"database": url_of(server), "database_password_file": server.password_file}

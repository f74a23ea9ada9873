"""Linked tables deal on, while each process is killed again and again and started at once."""

import asyncio
import contextlib
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from upcard.contract import topics
from upcard.contract.base import Status
from upcard_sim.campaigns.crash.history import TableHistory
from upcard_sim.campaigns.crash.report import CrashReport, judge
from upcard_sim.campaigns.crash.witness import Witness
from upcard_sim.floor import PATIENCE_S, POOL_ID, RealFloor, real_floor
from upcard_sim.people.terminal import Stuck
from upcard_sim.plans import RoundPlan
from upcard_sim.runtime.services import Service
from upcard_sim.table import Table

TABLES = (
    ("four-card-poker", "standard"),
    ("crazy-4-poker", "standard"),
    ("four-card-poker", "basic"),
    ("crazy-4-poker", "shoe"),
)
PACE = 0.25
JACKPOT_CHANCE = 0.2
VOID_CHANCE = 0.15
# The pool lives longer, because no progressive bet is taken while it is away.
TABLE_LIFE_S, POOL_LIFE_S = 4.0, 8.0
START_S = 1.0
KILLED_STARTING_CHANCE = 0.1


@dataclass
class _Victim:
    """`speaks_on` are the topics on which it acknowledges things."""

    kind: str
    service: Service
    status_topic: str
    speaks_on: list[str]
    longest_life_s: float


class CrashRun:
    """The seed fixes the plans and the delays. Real processes keep their own time."""

    def __init__(self, floor: RealFloor, kills: int, seed: int, on_kill: Callable[[], None]):
        self.kills: Counter[str] = Counter()
        self.witness = Witness(floor.wall_ms)
        self.violations: list[str] = []
        self._floor, self._wanted, self._seed, self._on_kill = floor, kills, seed, on_kill

    async def run(self) -> None:
        floor = self._floor
        floor.spawn(self.witness.listen(floor.client("witness")))
        await self.witness.linked.wait()
        await floor.add_pool()
        for game, rig in TABLES:
            self.witness.watch_shuffler(await floor.add_table(game=game, rig=rig, pace=PACE))
        killers = [floor.spawn(self._keep_killing(victim)) for victim in self._victims()]
        await asyncio.gather(*map(self._deal, floor.tables.values()))
        await asyncio.wait(killers)
        await asyncio.gather(*map(_settle_up, floor.tables.values()))
        # Not stopped, so that no last words can put right what a kill would have left.
        for service in floor.services:
            await service.kill()

    def report(self) -> CrashReport:
        journals = [table.settings.journal_path for table in self._floor.tables.values()]
        report = judge(journals, self._floor.pool_settings.ledger_path, self.witness)
        report.violations += self.violations
        return report

    def _victims(self) -> list[_Victim]:
        tables = self._floor.tables
        answers = [topics.pool_answer(POOL_ID, name) for name in tables]
        victims = [
            _Victim("pool", self._floor.pool, topics.pool_status(POOL_ID), answers, POOL_LIFE_S)
        ]
        for name, table in tables.items():
            speaks_on = [topics.dealer_state(name), topics.pool_request(POOL_ID, name)]
            status = topics.table_status(name)
            victims.append(_Victim("controller", table.controller, status, speaks_on, TABLE_LIFE_S))
        return victims

    async def _keep_killing(self, victim: _Victim) -> None:
        luck = random.Random(f"{self._seed}/{victim.status_topic}")
        while self.kills.total() < self._wanted:
            await self._wait_for_a_moment(victim, luck)
            if self.kills.total() < self._wanted:
                self.kills[victim.kind] += 1
                await victim.service.restart()
                self._on_kill()

    async def _wait_for_a_moment(self, victim: _Victim, luck: random.Random) -> None:
        """Half the kills follow a message at once, when a commit that lagged it would be lost."""
        if luck.random() < KILLED_STARTING_CHANCE:
            await asyncio.sleep(luck.uniform(0, START_S))
            return
        await self._online(victim)
        await asyncio.sleep(luck.uniform(0, victim.longest_life_s))
        if luck.random() < 0.5:
            messages = [asyncio.create_task(self.witness.next_on(t)) for t in victim.speaks_on]
            await asyncio.wait(messages, timeout=TABLE_LIFE_S, return_when=asyncio.FIRST_COMPLETED)
            for message in messages:
                message.cancel()

    async def _online(self, victim: _Victim) -> None:
        heard = self.witness.payloads[victim.status_topic]
        async with asyncio.timeout(PATIENCE_S):
            await self.witness.next_on(victim.status_topic)
            while not Status.model_validate_json(heard[-1]).online:
                await self.witness.next_on(victim.status_topic)

    async def _deal(self, table: Table) -> None:
        luck = random.Random(f"{self._seed}/{table.id}/plans")
        try:
            while self.kills.total() < self._wanted:
                round_ = await table.play(_plan(table, luck))
                for difference in table.differences(round_):
                    self.violations.append(f"{table.id}: round {round_.number}: {difference}")
        except Stuck as stuck:
            self.violations.append(str(stuck))


def _plan(table: Table, luck: random.Random) -> RoundPlan:
    """Everyone bets on the progressive, and it is hit often."""
    plan, progressive = table.random_plan(noise=False), table.settings.rules.game.progressive
    seats = [plan.seats[number] for number in plan.ante_seats()]
    for seat in seats:
        seat.bets["progressive"] = progressive.stake if progressive else 0
    if seats and luck.random() < JACKPOT_CHANCE:
        seats[0].hand, seats[0].play = "royal-flush", 1
    plan.ruling = "void" if luck.random() < VOID_CHANCE else None
    return plan


async def _settle_up(table: Table) -> None:
    """Whatever is still unpaid or unanswered when patience runs out, the checks will name."""
    journal = table.settings.journal_path
    with contextlib.suppress(TimeoutError, Stuck):
        async with asyncio.timeout(PATIENCE_S):
            while (state := TableHistory(journal).state).requests or state.prizes:
                await table.supervisor.attend_prize()
                await asyncio.sleep(0.5)


async def crash(folder: Path, kills: int, seed: int, on_kill: Callable[[], None]) -> CrashRun:
    async with real_floor(folder, seed=seed) as floor:
        run = CrashRun(floor, kills, seed, on_kill)
        await run.run()
    return run

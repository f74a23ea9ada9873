"""The technician, who runs the product's commands as docs/recovery.md says."""

import asyncio
import contextlib
import random
import shutil
from pathlib import Path
from unittest import mock

import click
from click.testing import CliRunner

from upcard.cli import backup, recover, restore
from upcard.cli.main import main
from upcard.contract.base import Refused
from upcard.game.money import format_money
from upcard.pool.book.entries import Changed, SettlePrize
from upcard.pool.book.state import PoolState
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.errors import StoreRefused
from upcard_sim.campaigns.soak.floor import SoakFloor
from upcard_sim.campaigns.soak.ids import round_of, won_by
from upcard_sim.campaigns.soak.pcs import Pc
from upcard_sim.people.terminal import ANSWER_S
from upcard_sim.rig.staff import MANAGER_1, SUPERVISOR_1

# Several rounds at the soak's pace, in which the other tables and the base game go on.
_SOONEST_S, _LATEST_S = 5.0, 40.0
_TWO_PEOPLE = f"Checked\n{SUPERVISOR_1.person.id}\n{SUPERVISOR_1.pin}\n\n{MANAGER_1.badge}\n"


class Technician:
    def __init__(self, floor: SoakFloor, rng: random.Random) -> None:
        self._floor, self._rng = floor, rng
        self._backups = floor.folder / "backups"

    def back_up(self, pc: Pc) -> Path:
        folder = self._backups / pc.name
        shutil.rmtree(folder, ignore_errors=True)
        _run(pc, backup.command, pc.settings, folder)
        return next(folder.iterdir())

    def restore(self, pc: Pc, copy: Path) -> None:
        _run(pc, restore.command, copy, pc.settings, "--replace")

    async def come(self) -> None:
        await asyncio.sleep(self._rng.uniform(_SOONEST_S, _LATEST_S))

    async def look_after_the_pool(self) -> bool:
        """False if `upcard meter` shows nothing to do."""
        state = self._meter()
        if state.breaks:
            await self._recover()
        elif orphans := self._orphans(state):
            await self._settle(orphans[0])
        return bool(state.breaks or orphans)

    def _meter(self) -> PoolState:
        with LedgerReader(self._floor.pool_settings.ledger) as ledger:
            return ledger.state()

    async def _recover(self) -> None:
        floor = self._floor
        async with (pool := floor.pcs["pool"]).off():
            fresh = self._backups / "for-recovery"
            shutil.rmtree(fresh, ignore_errors=True)
            for name in floor.tables:
                try:
                    _run(floor.pcs[name], backup.command, floor.pcs[name].settings, fresh)
                except StoreRefused as refusal:
                    if "start the table" not in str(refusal):
                        raise
                    return  # It has yet to record a loss of its own, so this waits for a visit.
            _run(pool, recover.command, pool.settings, fresh)
            floor.history.read_ledger(floor.pool_settings.ledger)

    def _orphans(self, state: PoolState) -> list[SettlePrize]:
        """Those that a table has said it lost, and does not have. The slips say which were paid."""
        found = []
        for hit in state.pending():
            name, claim, seat = hit.id.split("/")
            table = self._floor.history.tables[name]
            amount, number = format_money(hit.cents), round_of(claim).partition("-")[2]
            # `recover` repeats the second, if the pool has since lost the prize's end too.
            said = (
                f"{amount} is set aside for seat {seat} ",
                f"Seat {seat}'s {amount} in round {number} ",
            )
            if any(line.startswith(said) for line in table.told) and not self._holds(name, claim):
                paid = won_by(claim, int(seat)) in table.paid
                found.append(SettlePrize(table=name, claim=claim, seat=int(seat), paid=paid))
        return found

    def _holds(self, table: str, claim: str) -> bool:
        state = self._floor.controllers[table].state
        in_play = state.round is not None and claim.startswith(f"{state.round.id}-")
        return in_play or bool(state.requests) or any(p.claim == claim for p in state.prizes)

    async def _settle(self, prize: SettlePrize) -> None:
        """As `upcard meter` asks it of the pool, but for the socket, which needs real time."""
        people = SUPERVISOR_1.person, MANAGER_1.person
        changed = Changed(change=prize, reason="Slips", asked_by=people[0], approved_by=people[1])
        with contextlib.suppress(Refused, TimeoutError):
            await asyncio.wait_for(self._floor.serving.change(changed), ANSWER_S)


def _run(pc: Pc, command: click.Command, *arguments: str | Path) -> None:
    """By that PC's clock, and with the group's settings, since a command remembers its first."""
    with mock.patch(f"{command.callback.__module__}.wall_ms", pc.wall_ms):
        result = CliRunner().invoke(
            command,
            list(map(str, arguments)),
            input=_TWO_PEOPLE,
            catch_exceptions=False,
            **main.context_settings,
        )
    if result.exit_code:
        raise RuntimeError(result.output)

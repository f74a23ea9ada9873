"""Things that go wrong with the equipment in a scenario, and are put right after a while."""

import asyncio

from upcard_sim.campaigns.scenario.file import PlannedFault
from upcard_sim.floor import Floor
from upcard_sim.table import Table


class Strike:
    """Waits for the round to be in the fault's phase."""

    def __init__(self, fault: PlannedFault, floor: Floor, table: Table) -> None:
        self._struck = False
        self._task = floor.spawn(self._strike(fault, floor, table))

    async def end(self) -> bool:
        """Wait until it is mended. False if its phase never came."""
        if not self._struck:
            self._task.cancel()
        await asyncio.wait([self._task])
        return self._struck

    async def _strike(self, fault: PlannedFault, floor: Floor, table: Table) -> None:
        await table.terminal.until(lambda state: state.phase == fault.during, fault.during)
        self._struck = True
        await _break(fault, floor, table)
        await asyncio.sleep(fault.seconds)
        await _mend(fault, floor, table)


async def _break(fault: PlannedFault, floor: Floor, table: Table) -> None:
    shuffler = table.equipment.shuffler
    match fault.what:
        case "unplug":
            table.equipment.unplug(fault.device)
        case "jam" if shuffler and shuffler.decks:
            shuffler.jam()
        case "open-lid" if shuffler:
            shuffler.open_lid()
        case "kill-controller":
            await table.controller.kill()
        case "kill-pool":
            await floor.pool.kill()
        case "stop-broker":
            floor.broker.stop()


async def _mend(fault: PlannedFault, floor: Floor, table: Table) -> None:
    shuffler = table.equipment.shuffler
    match fault.what:
        case "unplug":
            table.equipment.replug(fault.device)
        case "jam" if shuffler:
            shuffler.clear_jam()
        case "open-lid" if shuffler:
            shuffler.close_lid()
        case "kill-controller":
            await table.controller.start()
        case "kill-pool":
            await floor.pool.start()
        case "stop-broker":
            floor.broker.start()

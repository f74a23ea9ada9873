import asyncio
import itertools
import logging
import secrets
import shlex
import sys
from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from upcard.audit.output.document import counted
from upcard.contract import topics
from upcard.game.wording import listed
from upcard.logs import configure_logging
from upcard.process import until_stopped
from upcard.table.settings.template import RIGS
from upcard_config.errors import UserError
from upcard_config.problems import printable
from upcard_sim.cli.folders import working_folder
from upcard_sim.cli.options import data_dir_option, game_option, game_reference, rig_option
from upcard_sim.demo.bulletins import Bulletins
from upcard_sim.demo.dealing import Dealing
from upcard_sim.demo.narration import Narrator, Teller
from upcard_sim.demo.programme import ordinary_play, programme
from upcard_sim.demo.showroom import Showroom, showroom
from upcard_sim.floor import POOL_ID, RealFloor
from upcard_sim.rig.shipped import FASTEST_PACE
from upcard_sim.rig.staff import OFFICE_STAFF, STAFF
from upcard_sim.table import Table

ROUNDS_WITH_NO_TERMINAL = 3
# Somebody who is watching gets a real table's pace, and time to read each round.
WATCHED_PACE, READING_S = 1.0, 4.0
BRISK_PACE = 0.4
# One process plays every device, and polls come faster at a brisker pace. So more tables go slower.
MOST_TABLES, PACE_FOR_EACH_TABLE = 12, 0.1
# How long the office may go without getting a record: at the end, and after Ctrl-C.
_PATIENCE_S, _STOPPING_S = 60.0, 4.0

_PAGES = {"sign": "Table sign", "meter": "Meter", "dealer": "Dealer terminal", "pit": "Pit"}
_AT_THE_OFFICE = {
    "dealer": "works only at a table",
    "supervisor": "sees the floor at the office",
    "manager": "changes staff, limits and games",
    "auditor": "reads rounds and reports",
    "surveillance": "reads them with the hidden cards",
}


@click.command()
@game_option
@rig_option
@click.option("--rounds", type=click.IntRange(min=1), help="Deal this many, briskly, and stop.")
@click.option(
    "--tables",
    type=click.IntRange(min=1),
    help=f"Run this many, with an office. At most {MOST_TABLES}.",
)
@data_dir_option(help="Keep the journals, the ledger, the settings and the logs here.")
@click.option("--seed", type=int, help="Deal the same cards as another run with this seed.")
def command(
    game: str,
    rig: str,
    rounds: int | None,
    tables: int | None,
    data_dir: Path | None,
    seed: int | None,
) -> None:
    """Deal rounds at a simulated table, and tell them from the MQTT messages.

    A broker, a controller, a progressive pool and the display server run as real processes, on
    this PC only. In round 2 the dealer makes a mistake, and round 3 is a royal flush. With
    --game four-card-poker-levels, four jackpot levels are won by round 5.

    With --tables, an office and its couriers run too. The tables follow what you change on its
    pages, and --data-dir is left with an office.toml that has every round.

    On a terminal it deals until Ctrl-C. With no terminal it deals three rounds.
    """
    if tables and tables > MOST_TABLES:
        raise UserError(
            f"--tables {tables}: the demo runs at most {MOST_TABLES}, since each is two processes "
            "and its devices, all on this PC. `upcard-sim bench office` fills an office of forty."
        )
    game = game_reference(game)
    rounds = rounds or (None if sys.stdout.isatty() else ROUNDS_WITH_NO_TERMINAL)
    seed = secrets.randbits(32) if seed is None else seed
    configure_logging(logging.CRITICAL)
    console = Console(highlight=False)
    with working_folder(data_dir, resumes=True) as folder:
        asyncio.run(until_stopped(_run(console, folder, game, rig, rounds, tables, seed)))
    if data_dir:
        console.print(Text(f"The records are in {printable(str(data_dir))}."), soft_wrap=True)
    if data_dir and tables:
        office = printable(shlex.quote(str(data_dir / "office.toml")))
        console.print(Text(f"List them:   upcard rounds {office}"), soft_wrap=True)
        console.print(Text(f"Serve them:  upcard office {office}"), soft_wrap=True)


async def _run(
    console: Console,
    folder: Path,
    game: str,
    rig: str,
    rounds: int | None,
    tables: int | None,
    seed: int,
) -> None:
    watched = rounds is None
    wanted = WATCHED_PACE if watched else BRISK_PACE
    pace = max(wanted, FASTEST_PACE[rig], PACE_FOR_EACH_TABLE * (tables or 1))
    others = f"{counted(tables, 'table')}, an office" if tables else "a controller"
    console.print(Text(f"Starting a broker, {others}, a pool and the displays...", "dim"))
    async with showroom(folder, game=game, rig=rig, pace=pace, seed=seed, tables=tables) as show:
        _introduce(console, show, rig)
        if watched:
            console.print("\nCtrl-C stops it.")
        try:
            dealt = await _deal(
                console, show.floor, rounds, quick=not watched and pace > BRISK_PACE
            )
        except asyncio.CancelledError:
            if behind := await _hand_in(show.floor, _STOPPING_S):
                console.print(Text(f"{behind} A new run sends them."))
            raise
        if behind := await _hand_in(show.floor, _PATIENCE_S):
            raise UserError(f"{behind} Their couriers' logs say why.")
        if not all(dealt):
            raise UserError(f"{counted(dealt.count(False), 'table')} stopped early, as told above.")
        console.print()
        console.print("Each result was checked against the cards and chips on the simulated felt.")
        if tables:
            console.print("Every round has reached the office.")


async def _deal(
    console: Console, floor: RealFloor, rounds: int | None, *, quick: bool
) -> list[bool]:
    """Whether each table dealt to the end. With an office, one that cannot go on stops alone."""

    async def deal_at(place: int, table: Table) -> bool:
        teller = _teller(console, floor, table)
        dealing = Dealing(table, teller, quick=quick, reading_s=0 if rounds else READING_S)
        try:
            await dealing.run(
                ordinary_play(table, ahead=place) if place else programme(table), rounds
            )
        except UserError as error:
            if floor.office is None:
                raise
            teller.say("STOPPED", str(error), "bold red")
            if rounds is None:
                # The office's pages stay open.
                await asyncio.Event().wait()
            return False
        return True

    if len(floor.tables) > 1:
        console.print()
    return await asyncio.gather(*itertools.starmap(deal_at, enumerate(floor.tables.values())))


def _teller(console: Console, floor: RealFloor, table: Table) -> Teller:
    if len(floor.tables) > 1:
        return Bulletins(console, table.terminal)
    before = table.terminal.state.round.number - 1
    narrator = Narrator(console, table.id, POOL_ID, after_round=before)
    floor.spawn(narrator.run(floor.client("narrator")))
    return narrator


async def _hand_in(floor: RealFloor, patience_s: float) -> str:
    """Closes the tables, and waits for any office to have their records. Says what it lacks."""
    if floor.office is None:
        return ""
    await floor.close()
    behind = await floor.office.catch_up(floor.keepers(), patience_s)
    return f"Some records of {listed(behind)} have not reached the office." if behind else ""


def _introduce(console: Console, show: Showroom, rig: str) -> None:
    game = printable(show.table.settings.rules.game.title)
    console.print()
    console.print(Text.assemble(("Upcard", "bold green"), (f"  {game}, {rig} rig", "bold")))
    console.print(
        f"The rig is {RIGS[rig]}.\n"
        "The felt, the people and the devices are simulated, down to their bytes.\n"
        "The controller is real, and knows only what those bytes tell it.",
        soft_wrap=True,
    )
    console.print()
    width = max(map(len, _PAGES.values())) + 2
    broker, office = show.floor.broker, show.floor.office
    lines = {"Office": office.url} if office else {}
    lines |= {_PAGES[name]: address for name, address in show.pages.items()}
    lines["MQTT"] = f"mosquitto_sub -p {broker.port} -v -t '{topics.ROOT}/#'"
    for label, what in lines.items():
        console.print(Text.assemble("  ", (label.ljust(width), "cyan"), what), soft_wrap=True)
    for each in OFFICE_STAFF if office else (member.employee for member in STAFF):
        login = f"id {each.id}, PIN {each.pin}"
        may = f"  {_AT_THE_OFFICE[each.role]}" if office else ""
        console.print(Text(f"  {each.name:{width}}{login}{may}", "dim"), soft_wrap=True)

import logging
from pathlib import Path

import click
from rich.console import Console
from rich.text import Text

from upcard.logs import configure_logging
from upcard_config.problems import printable
from upcard_sim.campaigns.scenario.file import ScriptedRound, shipped_scenarios
from upcard_sim.campaigns.scenario.run import Played, Script, play_script, read_script
from upcard_sim.cli.folders import working_folder
from upcard_sim.cli.options import data_dir_option
from upcard_sim.demo.narration import Narrator
from upcard_sim.floor import POOL_ID, Floor
from upcard_sim.table import Table
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.mistakes import MISTAKES


@click.command()
@click.argument("scenario", required=False, metavar="SCENARIO.toml")
@click.option("--list", "list_them", is_flag=True, help="List the shipped scenarios.")
@data_dir_option(help="Keep the journal in this new or empty folder.")
def command(scenario: str | None, list_them: bool, data_dir: Path | None) -> None:
    """Play a scenario through the real drivers and controller, and check what it expects.

    Give a file, or the name of a shipped scenario such as top-card-as-sixth. The exit status is 1
    if anything is not as expected. docs/simulator.md describes the format.
    """
    console = Console(highlight=False)
    if list_them:
        _list(console)
        return
    if scenario is None:
        raise click.UsageError("Give a scenario's file or name. --list shows the shipped ones.")
    script = read_script(scenario)
    configure_logging(logging.CRITICAL)
    # Virtual time always begins at the same moment, so it cannot go on with an old journal.
    with working_folder(data_dir, resumes=False) as folder:
        played = run_virtual(_Telling(console, script).play(folder))
    failed = sum(bool(each.surprises) for each in played)
    rounds = f"{len(played)} round{'s' * (len(played) > 1)}"
    console.print()
    if failed:
        console.print(Text(f"Not as expected: {failed} of {rounds}.", "bold red"))
        raise SystemExit(1)
    console.print(Text(f"As expected: {rounds}.", "bold green"))


def _list(console: Console) -> None:
    width = max(map(len, shipped_scenarios()))
    for name in shipped_scenarios():
        console.print(Text(f"{name:{width}}  {read_script(name).scenario.title}"), soft_wrap=True)


class _Telling:
    def __init__(self, console: Console, script: Script) -> None:
        self._console = console
        self._script = script

    async def play(self, folder: Path) -> list[Played]:
        return await play_script(
            self._script,
            folder,
            on_table=self._introduce,
            on_round=self._begin,
            on_played=self._judge,
        )

    def _introduce(self, floor: Floor, table: Table) -> None:
        scenario = self._script.scenario
        if scenario.title:
            self._console.print(Text(printable(scenario.title), "bold"))
        game = printable(table.settings.rules.game.title)
        self._console.print(Text(f"{game}, on the {scenario.rig} rig.", "dim"))
        self._narrator = Narrator(self._console, table.id, POOL_ID)
        floor.spawn(self._narrator.run(floor.client("narrator")))

    def _begin(self, number: int, scripted: ScriptedRound) -> None:
        staged = [MISTAKES[scripted.mistake].what] if scripted.mistake else []
        staged += [fault.in_words() for fault in scripted.faults]
        self._narrator.begin_round(number, " ".join(staged))

    def _judge(self, played: Played) -> None:
        for surprise in played.surprises:
            self._narrator.say("FAILED", Text(printable(surprise), "bold"), "bold red")

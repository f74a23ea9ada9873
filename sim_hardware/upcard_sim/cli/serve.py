import asyncio
import contextlib
import logging
import random
import signal
import threading
from concurrent.futures import CancelledError
from pathlib import Path

import click

from upcard.clock import wall_ms
from upcard.logs import configure_logging
from upcard_config.text import decode
from upcard_sim.cli.folders import working_folder
from upcard_sim.cli.options import data_dir_option, game_option, game_reference, rig_option
from upcard_sim.cli.running import until_stopped
from upcard_sim.cli.typed_moves import HELP, Handler
from upcard_sim.rig.equipment import Equipment
from upcard_sim.rig.shipped import install, rig_sections
from upcard_sim.wire.real import RealBench
from upcard_sim.world.pace import Pace

MAX_LINE = 1000


@click.command(epilog="\b\nLines on standard input move the chips and cards:\n" + HELP)
@game_option
@rig_option
@click.option("--tcp", is_flag=True, help="Serve serial devices as socket:// ports on loopback.")
@data_dir_option(
    help="Put the ports and the table's settings here, so that their names do not change."
)
def command(game: str, rig: str, tcp: bool, data_dir: Path | None) -> None:
    """Run only a rig's simulated devices, for testing other software against them.

    It prints each device's port, and writes settings with which `upcard run`, `upcard probe` and
    `upcard commission` reach them. It runs until Ctrl-C or "quit".
    """
    game = game_reference(game)
    configure_logging(logging.CRITICAL)
    with working_folder(data_dir, resumes=True) as folder:
        asyncio.run(until_stopped(_serve(folder.absolute(), game, rig, tcp)))


async def _serve(folder: Path, game: str, rig: str, tcp: bool) -> None:
    async with RealBench(folder / "ports") as bench:
        now_ms = wall_ms()
        equipment = Equipment(
            bench, Pace(1, random.Random()), seed=str(now_ms), first_shuffle=now_ms
        )
        sections = rig_sections(game, rig, equipment.pace.scale, table_id="table-1", mqtt_port=None)
        for number, device in enumerate(sections["devices"].values() if tcp else (), 1):
            if "port" in device:
                device["port"] = f"socket://127.0.0.1:{number}"  # Replaced by the one that is free.
        table = await install(folder / "table-1.toml", rig, sections, equipment)
        for name, device in table.devices.items():
            click.echo(f"{name:10}{device.driver:17}{_address(equipment.cables[name].settings)}")
        click.echo(f"\nSettings that reach them: {table.path}")
        click.echo('Type "help" for what can be done to them. Ctrl-C stops.')
        await _obey(Handler(equipment, table))


def _address(keys: dict[str, object]) -> str:
    if "port" in keys:
        return f"{keys['port']}  {keys['baud']} baud"
    return f"USB {keys['vendor']}:{keys['product']}  simulator backend at {keys['backend_address']}"


async def _obey(handler: Handler) -> None:
    lines = _typed_lines()
    while (line := await lines.get()).strip().lower() != "quit":
        if answer := await handler.obey(line):
            click.echo(answer)


def _typed_lines() -> "asyncio.Queue[str]":
    """The end of input is not the end of serving, so the devices can be left in the background."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[str] = asyncio.Queue(1)

    def read() -> None:
        """In a thread, which works alike for a terminal, a pipe and a file."""
        stopping = contextlib.suppress(OSError, RuntimeError, CancelledError)
        with stopping, open(0, "rb", buffering=0, closefd=False) as typed:
            while line := typed.readline(MAX_LINE):
                text = decode(line, "replace")
                asyncio.run_coroutine_threadsafe(lines.put(text), loop).result()

    # A job in the background would be stopped for reading its terminal, unless it ignores this.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    threading.Thread(target=read, daemon=True).start()
    return lines

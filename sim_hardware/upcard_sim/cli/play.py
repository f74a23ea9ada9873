import asyncio
import contextlib
import logging
import secrets
import signal
import tempfile
from pathlib import Path

import click

from upcard.logs import configure_logging
from upcard_config.errors import UserError
from upcard_sim.play.site import playroom
from upcard_sim.processes import is_listening
from upcard_sim.rigs import FASTEST_PACE
from upcard_sim.staff import STAFF


@click.command()
@click.option("--game", default="four-card-poker", show_default=True, help="A name or a file.")
@click.option(
    "--rig",
    type=click.Choice(list(FASTEST_PACE), case_sensitive=False),
    default="standard",
    show_default=True,
    help="Which devices the table has.",
)
@click.option("--port", type=click.IntRange(1, 65535), help="On loopback. Default: a free one.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the settings, journal, ledger and logs in this folder.",
)
def command(game: str, rig: str, port: int | None, keep: Path | None) -> None:
    """Deal and play on a simulated felt in the browser, beside the real pages.

    Your clicks move only simulated chips, cards and cables. A real controller learns of them
    through its real drivers. Stop it with Ctrl-C.
    """
    if port and is_listening(port):
        raise UserError(f"Port {port} is in use. Choose another, or leave out --port.")
    if Path(game).is_file():
        game = str(Path(game).absolute())
    with tempfile.TemporaryDirectory(prefix="upcard-") as scratch:
        folder = keep or Path(scratch)
        with contextlib.suppress(asyncio.CancelledError):
            asyncio.run(_play(folder, game, rig, port))


async def _play(folder: Path, game: str, rig: str, port: int | None) -> None:
    configure_logging(level=logging.ERROR)
    playing = asyncio.current_task()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, lambda: playing and playing.cancel())
    click.echo("Starting a broker, a pool and a table...")
    async with playroom(folder, game=game, rig=rig, port=port, seed=secrets.randbits(32)) as room:
        click.echo(f"\nThis is a simulation. Open the felt:\n\n  {room.url}\n")
        for member in STAFF:
            click.echo(f"  {member.person.name:<13} id {member.person.id}, PIN {member.pin}")
        click.echo("\nCtrl-C stops everything.")
        await asyncio.Event().wait()

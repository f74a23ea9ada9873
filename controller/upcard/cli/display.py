import asyncio
import contextlib
import signal
from datetime import datetime
from pathlib import Path

import click
import structlog

from upcard.clock import wall_ms
from upcard.contract.base import HEARTBEAT_MS
from upcard.display.pairing import pairing_link
from upcard.display.passes import PIT, Passes, terminal
from upcard.display.server import connect, serving
from upcard.display.settings import DisplaySettings, load_display
from upcard.display.site import build_site
from upcard.fields import as_id
from upcard.logs import configure_logging
from upcard.systemd import notify


def _screen(typed: str) -> str:
    return as_id(typed.strip())


@click.command()
@click.argument("settings_file", metavar="SETTINGS", type=click.Path(path_type=Path))
@click.option(
    "--pair",
    metavar="TABLE|pit",
    type=_screen,
    help="Print a link and a code that pair one browser as that table's terminal, or the pit's.",
)
@click.option(
    "--unpair",
    metavar="TABLE|pit",
    type=_screen,
    help="Shut out every browser that is paired or signed in to that page.",
)
@click.option("--screens", is_flag=True, help="List the paired and signed-in browsers.")
def command(settings_file: Path, pair: str | None, unpair: str | None, screens: bool) -> None:
    """Serve the sign, meter, dealer and pit pages.

    With an option, do only that and exit. The options work while the server runs.
    """
    settings = load_display(settings_file)
    passes = Passes(settings.display.data_dir)
    if unpair:
        page = PIT if unpair == PIT else terminal(unpair)
        click.echo(f"Passes and codes revoked for /{page}: {passes.revoke_page(page)}.")
    if pair:
        link = pairing_link(settings, None if pair == PIT else pair)
        click.echo(f"Open this link on the screen, within an hour. It works once.\n\n  {link}\n")
        click.echo(f"Or open the page, and type the pairing code {link.rpartition('=')[2]}.")
    if screens:
        _list_screens(passes)
    if not (pair or unpair or screens):
        configure_logging()
        asyncio.run(_serve(settings))


def _list_screens(passes: Passes) -> None:
    current = passes.current(wall_ms())
    for each in current:
        how = {"code": "unused code", "paired": "paired"}.get(each.kind, f"staff {each.staff}")
        since = datetime.fromtimestamp(each.issued_ms / 1000).astimezone()
        click.echo(f"/{each.page:<24} {how:<16} since {since:%Y-%m-%d %H:%M %Z}")
    if not current:
        click.echo("No browser is paired or signed in.")


async def _serve(settings: DisplaySettings) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with serving(build_site(settings, connect(settings)), settings.display):
        structlog.get_logger().info("serving pages", url=settings.url)
        notify("READY=1")
        while not stop.is_set():
            notify("WATCHDOG=1")
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), HEARTBEAT_MS / 1000)

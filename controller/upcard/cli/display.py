import asyncio
import secrets
from datetime import datetime
from pathlib import Path

import click
import structlog
from pydantic import TypeAdapter, ValidationError

from upcard.clock import wall_ms
from upcard.display.known_tables import KnownTables
from upcard.display.pairing import pairing_link
from upcard.display.passes import PIT, Passes, terminal
from upcard.display.server import serving
from upcard.display.settings import DisplaySettings, load_display
from upcard.display.sign_ins import is_in_force
from upcard.display.site import build_site
from upcard.fields import DisplayName, as_id
from upcard.logs import configure_logging, log_crashes
from upcard.process import forbid_core_dumps, until_stopped
from upcard.systemd import stay_alive
from upcard_config.errors import UserError
from upcard_config.problems import clip
from upcard_drivers.mqtt.client import MqttBus

TABLES_NAMED = 10


def _name(typed: str) -> str:
    try:
        return str(TypeAdapter(DisplayName).validate_python(typed))
    except ValidationError:
        raise ValueError("Use up to 60 characters of plain text.") from None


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
@click.option("--name", metavar="TEXT", type=_name, help="With --pair: what to call that screen.")
@click.option("--force", is_flag=True, help="With --pair: accept a table not yet heard from.")
@click.option(
    "--unpair",
    metavar="TABLE|pit",
    type=_screen,
    help="Shut out every browser that is paired or signed in to that page.",
)
@click.option(
    "--unpair-screen",
    metavar="ID",
    help="Shut out one browser, by its id in --screens.",
)
@click.option("--screens", is_flag=True, help="List the paired and signed-in browsers.")
def command(
    settings_file: Path,
    pair: str | None,
    name: str | None,
    force: bool,
    unpair: str | None,
    unpair_screen: str | None,
    screens: bool,
) -> None:
    """Serve the sign, meter, dealer and pit pages.

    With an option, do only that and exit. The options work while the server runs.
    """
    if (name is not None or force) and not pair:
        raise click.UsageError("--name and --force go with --pair.")
    settings = load_display(settings_file)
    passes = Passes(settings.display.data_dir)
    if pair and pair != PIT and not force:
        _check_table(settings, pair)
    if unpair_screen is not None:
        _unpair_screen(passes, unpair_screen)
    if unpair:
        page = PIT if unpair == PIT else terminal(unpair)
        click.echo(f"Passes and codes revoked for /{page}: {passes.revoke_page(page)}.")
    if pair:
        link = pairing_link(settings, None if pair == PIT else pair, name or "")
        click.echo(f"Open this link on the screen, within an hour. It works once.\n\n  {link}\n")
        click.echo(f"Or open the page, and type the pairing code {link.rpartition('=')[2]}.")
    if screens:
        _list_screens(settings, passes)
    if not (pair or unpair or screens) and unpair_screen is None:
        configure_logging()
        log_crashes()
        forbid_core_dumps()
        asyncio.run(until_stopped(_serve(settings)))


def _check_table(settings: DisplaySettings, table: str) -> None:
    known = KnownTables(settings.display.data_dir).ids()
    if not known:
        click.echo(
            f'Warning: this server has heard from no table yet, so "{table}" is not checked.',
            err=True,
        )
    elif table not in known:
        listed = ", ".join(known[:TABLES_NAMED]) + (", ..." if len(known) > TABLES_NAMED else "")
        raise UserError(
            f'This server has heard from no table "{table}", only from {listed}. '
            "For a table that has yet to start, add --force."
        )


def _unpair_screen(passes: Passes, typed: str) -> None:
    id = typed.strip().lower()
    if (revoked := passes.revoke_screen(id)) is None:
        raise UserError(f"No screen has the id {clip(id)!r}. See --screens.")
    click.echo(f"Screen {id} is shut out of /{revoked.page}.")


def _list_screens(settings: DisplaySettings, passes: Passes) -> None:
    staff_file = settings.staff_file
    current = {id: p for id, p in passes.current(wall_ms()).items() if is_in_force(p, staff_file)}
    for id, each in current.items():
        how = {"code": "unused code", "paired": "paired"}.get(each.kind, f"staff {each.staff}")
        since = datetime.fromtimestamp(each.issued_ms / 1000).astimezone()
        marks = f"id {id}", each.address and f"from {each.address}", each.name
        which = "  ".join(filter(None, marks))
        click.echo(f"/{each.page:<24} {how:<16} since {since:%Y-%m-%d %H:%M %Z}  {which}")
    if not current:
        click.echo("No browser is paired or signed in.")


async def _serve(settings: DisplaySettings) -> None:
    bus = MqttBus(settings.mqtt, f"display-{secrets.token_hex(4)}")
    async with serving(build_site(settings, bus), settings.display):
        structlog.get_logger().info("serving pages", url=settings.url)
        await stay_alive()

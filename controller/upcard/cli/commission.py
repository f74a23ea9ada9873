"""`upcard commission`: the walk test, and the known deck."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path

import click

from upcard.game.cards import parse_card
from upcard.install import usb
from upcard.install.machine import SETTINGS, Machine, can_install
from upcard.table.settings.file import TableSettings, load_table
from upcard.technician import finding, known_deck, rewriting
from upcard.technician.bench import running
from upcard.technician.walk import Walk, WalkResult
from upcard.technician.wiring import plan_walk, walking_order
from upcard_config.errors import UserError
from upcard_config.problems import printable
from upcard_drivers.device import DeviceSettings
from upcard_drivers.links import LinkSettings, SystemPorts
from upcard_drivers.modbus.terminals import MAX_CHANNEL


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
@click.option("--only", type=click.Choice(["spots", "deck"]), help="Run one of the two tests.")
@click.option("--seat", type=click.IntRange(1, 7), help="Walk only this seat's spots.")
@click.option(
    "--channels",
    type=click.IntRange(1, MAX_CHANNEL),
    help="Inputs on each Modbus unit, to watch those above the highest in the settings.",
)
@click.option(
    "--wait",
    type=click.FloatRange(1, 600),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait at each spot.",
)
@click.option("--write", is_flag=True, help="Find the devices too, and write it all into TABLE.")
def command(
    table: Path, only: str | None, seat: int | None, channels: int | None, wait: float, write: bool
) -> None:
    """Prove the wiring and the card source of the table whose settings file is TABLE.

    First put a chip on each spot in turn. A spot that is not where the settings say is found, and
    its correct line is printed. Then deal a packet and type its end cards, to prove which end is
    the bottom.

    Clear the felt and stop the controller first. With --write, it offers to stop an installed one,
    and starts it again afterwards. The exit status is 1 if anything is still wrong.
    """
    settings = load_table(table, without_maps=only == "spots")
    with _out_of_service(table) if write else contextlib.nullcontext():
        if write:
            _find_devices(settings)
            settings = load_table(table, without_maps=only == "spots")
        outcome = WalkResult()
        if only != "deck":
            outcome = asyncio.run(_walk(settings, seat, channels or 0, wait))
        try:
            if write and outcome.mendable:
                outcome = _mend(settings, outcome)
            if only != "spots":
                outcome.faults += _prove_source(settings, required=only == "deck")
        finally:
            # A walk takes minutes, and must not be lost with a shuffler that will not answer.
            _report(outcome)
    if outcome.faults:
        raise SystemExit(1)
    click.secho("\nAll that was tested is right.", fg="green")


@contextlib.contextmanager
def _out_of_service(table: Path) -> Iterator[None]:
    """For the table that this PC's service runs. It comes back with the devices that were found."""
    if not (table.resolve() == SETTINGS / "table.toml" and can_install()):
        yield
        return
    machine, unit = Machine(), "upcard-table"
    if was_running := machine.is_running(unit):
        click.confirm("The controller has the devices. Is the table closed?", abort=True)
        machine.run("systemctl", "stop", unit)
    try:
        yield
    finally:
        try:
            usb.grant(machine, load_table(table, without_maps=True).devices.values())
        finally:
            if was_running:
                machine.run("systemctl", "start", unit)


def _find_devices(settings: TableSettings) -> None:
    for name, device in settings.devices.items():
        if isinstance(device, LinkSettings) and asyncio.run(finding.is_absent(device)):
            _say(f"{name} ({device.driver}): nothing is at {device.place()}.")
            _find(settings.path, name, device)


def _find(table: Path, name: str, device: LinkSettings) -> None:
    while True:
        before = finding.attached()
        typed = click.prompt(
            "  Unplug it and press ENTER, or type its port", "", show_default=False
        )
        try:
            keys = finding.address(device, typed, before)
            rewriting.write(table, {"devices": {name: keys}})
        except (ValueError, UserError) as error:
            _say(f"  {error}")
            continue
        _say("  Written: " + ", ".join(f"{key} = {it}" for key, it in keys.items() if it) + ".")
        if not typed.strip():
            click.prompt("  Plug it into the same socket, and press ENTER", "", show_default=False)
        return


def _mend(settings: TableSettings, outcome: WalkResult) -> WalkResult:
    """What is left to put right."""
    try:
        rewriting.write(settings.path, rewriting.rewired(settings.devices, outcome))
    except UserError as error:
        click.echo(f"The wiring is not written, since the settings would be unsound:\n{error}")
        return outcome
    _say(f"The wiring as it was found is written into {settings.path}. Lamps are as they were.")
    return WalkResult([fault for fault in outcome.faults if fault not in outcome.mendable])


async def _walk(
    settings: TableSettings, seat: int | None, channels: int, wait_s: float
) -> WalkResult:
    plan = plan_walk(settings.devices, SystemPorts(), channels)
    spots = walking_order(set(plan.wires), settings.rules.game.bets)
    spots = [spot for spot in spots if seat is None or spot.seat == seat]
    if not spots:
        raise UserError(f"--seat: this table has no seat {seat}. Choose one that it has.")
    _say("Walk test. Lift the chip when its result is shown.")
    async with running(plan.drivers) as bench:
        return await Walk(bench, plan, _say, wait_s).run(spots)


def _prove_source(settings: TableSettings, *, required: bool) -> list[str]:
    source = next((each for each in settings.devices.items() if each[1].abilities().deals), None)
    if source is None:
        if required:
            raise UserError(f"{settings.path}: no device deals cards. Add a shuffler or a shoe.")
        return []
    _say("Known deck.")
    reported = asyncio.run(_deal(*source))
    bottom = _ask_card("The bottom card, which would touch the felt")
    fault = known_deck.fault_in(reported, bottom, _ask_card("The top card"))
    _say(f"  WRONG: {fault}" if fault else "  ok: it reports the cards as they lie.")
    return [f"{source[0]}: {fault}"] if fault else []


async def _deal(name: str, device: DeviceSettings) -> known_deck.ReadCards:
    packets = device.abilities().deals == "packets"
    async with running({name: device.build(SystemPorts())}) as bench:
        return await (known_deck.deal_packet if packets else known_deck.draw_packet)(bench, _say)


def _ask_card(question: str) -> str:
    while True:
        try:
            return parse_card(click.prompt(question))
        except ValueError as error:
            _say(f"  {error}.")


def _report(outcome: WalkResult) -> None:
    if outcome.faults:
        click.secho("\nTo put right:", fg="red")
    for fault in outcome.faults:
        _say(f"  {fault}")
    if outcome.moved:
        click.echo("\nMove those wires, or replace their lines in the settings with these:")
    for section in sorted({wire.section for _, wire in outcome.moved}):
        _say(section)
        for spot, wire in outcome.moved:
            if wire.section == section:
                _say(wire.setting(spot))


def _say(text: str) -> None:
    click.echo(printable(text))

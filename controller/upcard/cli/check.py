"""`upcard check`: say what is wrong with a settings file, or what it adds up to."""

import os
from pathlib import Path

import click
from rich.console import Console

from upcard.broker.floor import rehearse
from upcard.cli import check_report as report
from upcard.cli.edges import (
    Edge,
    game_edges,
    refuse_player_edge,
    table_edges,
    terms_told,
    vet_edition,
)
from upcard.cli.pool import edge_refusal, pricing_warnings
from upcard.cli.pricing import pace_option, players_option, price
from upcard.display.settings import load_display
from upcard.fields import time_zone_warnings
from upcard.game.advice import paytable_warnings
from upcard.game.library import load_game, shipped_games
from upcard.game.rules import Game
from upcard.game.wording import bet_title
from upcard.odds.long_run_words import long_run_warnings
from upcard.office.settings import load_office
from upcard.pool.settings.file import read_pool
from upcard.records.postgres.address import Address
from upcard.staff.file import Staff, anyone_can_rule, read_staff
from upcard.table.settings.advice import edition_warnings, table_warnings
from upcard.table.settings.file import read_table
from upcard.technician.map_faults import map_faults
from upcard_config.errors import UserError
from upcard_config.passwords import CredentialError
from upcard_config.problems import match, printable
from upcard_config.reader import SettingsError, SettingsFile
from upcard_drivers.mqtt.settings import MqttSettings

_WORKING = "Working out the house edges"


@click.command()
@click.argument("file")
@pace_option
@players_option
def command(file: str, pace: int, players: int | None) -> None:
    """Check the settings of a table, a pool, a display or an office, or a game.

    FILE is a TOML file, or the name of a shipped game. Every error is reported at once, with its
    line and its remedy. For a table, this also shows each bet's house edge, how often it will ask
    for a stake, and which mistakes its devices can catch. For a pool, and a table that has joined
    one, it shows the progressive's long-run return. No device is opened: `upcard probe` does that.

    The exit status is 1 if the file cannot be used. Warnings do not change it.
    """
    console = Console(highlight=False, markup=False, emoji=False)
    if shipped := match(file, shipped_games()):
        _check_game(console, load_game(shipped))
    else:
        _check_file(console, SettingsFile(Path(file)), pace, players)
    console.print(f"{printable(file)}: no errors.", style="green", soft_wrap=True)


def _check_file(console: Console, file: SettingsFile, pace: int, players: int | None) -> None:
    """Two sections mark each kind of file, so that misspelling one does not hide the kind."""

    def has(*names: str) -> bool:
        return any(isinstance(file.get(name), dict) for name in names)

    if has("table", "devices"):
        _check_table(console, file, pace, players)
    elif has("pool", "meter"):
        _check_pool(console, file, pace, players)
    elif has("deal", "showdown"):
        _check_game(console, load_game(file.path))
    elif has("display"):
        _check_display(console, file)
    elif has("office"):
        _check_office(console, file)
    else:
        file.complain(
            (),
            "this has no [table], [pool], [display], [office] or [deal] section, so it is neither "
            "settings nor a game. `upcard init` writes settings to start from. A floor's file is "
            "checked by `upcard broker`, and a scenario by `upcard-sim run`.",
        )
        raise file.error()


def _check_table(console: Console, file: SettingsFile, pace: int, players: int | None) -> None:
    _check_login(file)
    settings = read_table(file, vet_edition)
    faults = map_faults(settings.devices)
    file.complain_of((("devices", it.device, it.key), it.message) for it in faults if it.total)
    staff_warnings = _check_records(file, "table", settings.staff_file, settings.data_dir)
    report.show_table(console, settings)
    game, seats, terms = settings.rules.game, settings.rules.rig.seats, terms_told(settings)
    with console.status(_WORKING):
        edges = [edge for edge in table_edges(settings) if not (terms and edge.bet.pooled)]
    report.show_edges(console, edges, settings.currency)
    if terms:
        title = f"Progressive, on the terms that pool {settings.rules.pool} last gave"
        run = price(game, terms, players or seats)
        report.show_long_run(console, title, run, pace, settings.currency)
        report.show_warnings(console, long_run_warnings(price(game, terms, seats)))
    report.show_asking(console, settings.rules)
    report.show_coverage(console, settings.rules)
    report.show_warnings(console, paytable_warnings(game))
    report.show_warnings(console, [fault.message for fault in faults])
    report.show_warnings(console, [*table_warnings(settings, told=bool(terms)), *staff_warnings])
    report.show_warnings(console, edition_warnings(settings))
    if settings.allow_player_edge:
        report.show_warnings(console, _edge_warnings(edges))
    else:
        refuse_player_edge(settings, edges)


def _check_pool(console: Console, file: SettingsFile, pace: int, players: int | None) -> None:
    _check_login(file)
    settings = read_pool(file)
    _check_database(file, "pool", settings.database)
    staff_warnings = _check_records(file, "pool", settings.staff_file, settings.data_dir)
    report.show_pool(console, settings)
    game, terms = settings.game, settings.terms.told
    report.show_long_run(console, "Levels", price(game, terms, players), pace, settings.currency)
    report.show_warnings(console, [*paytable_warnings(game), *pricing_warnings(settings)])
    report.show_warnings(console, time_zone_warnings(settings.gaming_day.time_zone))
    report.show_warnings(console, staff_warnings)
    may_exist = settings.database or os.path.exists(settings.ledger_path)  # noqa: PTH110
    if not may_exist and (refusal := edge_refusal(settings)):
        raise refusal


def _check_display(console: Console, file: SettingsFile) -> None:
    settings = load_display(file.path)
    _check_login(file)
    own = settings.display
    staff_warnings = _check_records(file, "display", settings.staff_file, own.data_dir)
    broker = f"{settings.mqtt.host}, port {settings.mqtt.port}"
    report.show_facts(console, "Display", {"Pages": settings.url, "Broker": broker})
    report.show_warnings(console, staff_warnings)


def _check_office(console: Console, file: SettingsFile) -> None:
    settings = load_office(file.path)
    own, store = settings.office, settings.store
    _check_database(file, "office", store if isinstance(store, Address) else None)
    if os.path.isfile(own.data_dir):  # noqa: PTH113
        file.complain(("office", "data_dir"), f"{own.data_dir} is a file. Name a folder.")
    if own.cert_file and (
        cause := rehearse(settings.name, own.cert_file, own.key_file, own.ca_file)
    ):
        message = (
            f"a PC could not connect with these files ({cause}). Use a current certificate for "
            f"{settings.name}, its key with no passphrase, and its authority as ca_file."
        )
        file.complain(("office", "cert_file"), message)
    file.raise_problems()
    facts = {
        "Pages": settings.url,
        "Certificate": str(own.cert_file or ("its own" if settings.makes_certificate else "none")),
        "Floor's broker": f"{settings.name}, port {own.broker_port}",
        "Records": str(store),
    }
    report.show_facts(console, "Office", facts)
    report.show_warnings(console, time_zone_warnings(settings.gaming_day.time_zone))
    if own.is_local:
        report.show_warnings(console, ['No other PC can reach it. Set url, and host = "0.0.0.0".'])
    if own.cert_file and not own.ca_file:
        report.show_warnings(console, ["No PC can join until ca_file names the authority."])


def _check_game(console: Console, game: Game) -> None:
    bets = ", ".join(map(bet_title, game.bets))
    report.show_facts(console, game.title, {"Game": game.name, "Bets": bets})
    with console.status(_WORKING):
        edges = game_edges(game)
    report.show_edges(console, edges)
    report.show_warnings(console, [*paytable_warnings(game), *_edge_warnings(edges)])


def _check_login(file: SettingsFile) -> None:
    """The files that [mqtt] names are otherwise read only when the service connects."""
    mqtt = file.optional(MqttSettings, "mqtt")
    if mqtt is None:
        return
    for key, read in (("password_file", mqtt.password), ("ca_file", mqtt.tls_context)):
        try:
            if getattr(mqtt, key):
                read()
        except CredentialError as error:
            file.complain(("mqtt", key), str(error))


def _check_database(file: SettingsFile, section: str, address: Address | None) -> None:
    """Like the broker, it is not called."""
    if address is None:
        return
    try:
        address.need_driver()
        address.password()
    except UserError as error:
        file.complain((section, "database"), str(error))


def _check_records(file: SettingsFile, section: str, staff_file: Path, data_dir: Path) -> list[str]:
    """Raises every problem found so far, and otherwise returns warnings."""
    if os.path.isfile(data_dir):  # noqa: PTH113 (Path's own raises in a closed folder)
        file.complain((section, "data_dir"), f"{data_dir} is a file. Name a folder.")
    staff: Staff = {}
    try:
        staff = read_staff(staff_file)
    except SettingsError as error:
        file.include(error)
    file.raise_problems()
    if anyone_can_rule(staff):
        return []
    return [f"{staff_file} names no supervisor or manager who can sign in. See `upcard staff`."]


def _edge_warnings(edges: list[Edge]) -> list[str]:
    return [f"The player has {edge.as_players()}." for edge in edges if edge.share < 0]

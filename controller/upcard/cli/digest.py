from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

import click

from upcard.audit.output.document import counted, printable
from upcard.audit.sources.history import History
from upcard.audit.sources.shelf import open_shelf
from upcard.cli import auditing
from upcard.cli.edges import vet_edition
from upcard.game.library import load_game, shipped_games
from upcard.round.events.changes import SetupAdopted
from upcard.round.events.table import Started
from upcard.table.digests import code_digest, digests, software_version
from upcard.table.settings.file import load_table


@click.command()
@auditing.sources
def command(sources: tuple[Path, ...]) -> None:
    """Print the version, and the SHA-256 digests of the code, rules and settings, for a test lab.

    With no SOURCE, they are those of this installation and its shipped games. With a table's
    settings, they are what its next start will record. With those, a journal or a folder, it also
    prints what each start and each edition did record, and marks what changed.

    \b
      upcard digest /etc/upcard/table.toml
    """
    installed = {"version": software_version(), "code": code_digest()}
    if not sources:
        games = {name: load_game(name).digest() for name in shipped_games()}
        click.echo("\n".join(_block("Installed", installed | games)))
        return
    with open_shelf(sources) as shelf:
        paths = [owner.path for owner in shelf.owners if owner.named and owner.is_table]
        histories = shelf.tables()
        if not paths and not histories:
            raise shelf.nothing("journal and no table's settings")
        tables = (load_table(path, vet=vet_edition) for path in paths)
        now = {table.id: installed | digests(table) for table in tables}
        blocks = []
        last: dict[str, dict[str, str]] = {}
        for history in histories:
            for title, recorded in _starts(history):
                blocks.append(_block(title, recorded, last.get(history.table)))
                last[history.table] = recorded
    for name, values in now.items():
        blocks.append(_block(f"{name}, if started now", values, last.get(name)))
    if not now:
        blocks.append(_block("Installed", installed))
    click.echo("\n\n".join(map("\n".join, blocks)))


def _starts(history: History) -> Iterator[tuple[str, dict[str, str]]]:
    """Starts and editions in a row with the same digests are given once."""
    runs: list[tuple[dict[str, str], int, list[Started | SetupAdopted]]] = []
    for found in history.records(history.first, kinds=[Started.kind, SetupAdopted.kind]):
        record = next(history.checked(found.seq))
        match event := history.event(record):
            case Started():
                values = {"version": event.version, **event.digests}
            case SetupAdopted(setup=setup):
                values = {"version": setup.software, **setup.digests}
            case _:
                continue
        if not runs or runs[-1][0] != values:
            runs.append((values, record.at_ms, []))
        runs[-1][2].append(event)
    for values, at_ms, events in runs:
        when = f"{datetime.fromtimestamp(at_ms // 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"
        what = counted(sum(isinstance(each, Started) for each in events), "start")
        if isinstance(first := events[0], SetupAdopted):
            what = f"edition {first.setup.edition}"
        yield f"{history.table}, {what} from {when}", values


def _block(
    title: str, values: Mapping[str, str], before: Mapping[str, str] | None = None
) -> list[str]:
    width = max(len("settings"), *map(len, values))
    lines = [
        f"  {name:<{width}}  {value}{'  changed' if before and before.get(name) != value else ''}"
        for name, value in values.items()
    ]
    return [printable(line) for line in (title, *lines)]

"""`--as`, by which surveillance asks an office for hidden cards, and is recorded doing so."""

from collections.abc import Sequence
from pathlib import Path

import click

from upcard.cli.secrets import ask
from upcard.cli.sources import office_among
from upcard_config.errors import UserError

viewer = click.option(
    "--as",
    "viewer",
    metavar="ID",
    help="From an office, take in the hidden cards. It asks for this surveillance officer's PIN, "
    "and records the viewing.",
)


def sees_hidden_cards(sources: Sequence[Path], viewer: str | None, what: str) -> bool:
    """Call it last before the output. `what` completes "the hidden cards of".

    Files are open to whoever can read them. An office gives hidden cards only to surveillance.
    """
    office = office_among(sources)
    if office and viewer is not None:
        _record(office, viewer, what)
    elif viewer is not None:
        raise click.UsageError(
            "--as needs an office's settings as a SOURCE. Files show every card."
        )
    return office is None or viewer is not None


def _record(office: Path, viewer: str, what: str) -> None:
    # Imported only now, because SQLAlchemy is slow to load.
    from upcard.office.settings import load_office
    from upcard.office.store.database import Database
    from upcard.office.viewers import admit_viewer

    pin = ask("PIN")
    with Database(load_office(office)) as database, database.writing() as connection:
        refusal = admit_viewer(connection, viewer, pin, what)
    if refusal:
        raise UserError(f"{office}: {refusal}")

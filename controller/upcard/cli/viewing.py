"""`--as`, by which surveillance asks an office for hidden cards, and is recorded doing so."""

from collections.abc import Sequence
from pathlib import Path

import click

from upcard.cli.secrets import ask
from upcard.cli.sources import office_among
from upcard.clock import wall_ms
from upcard.contract.commands import Credential
from upcard.staff.roster import NotRecognised, Recogniser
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
        _record(office, viewer, f"{what}, on the command line")
    elif viewer is not None:
        raise click.UsageError(
            "--as needs an office's settings as a SOURCE. Files show every card."
        )
    return office is None or viewer is not None


def _record(office: Path, viewer: str, what: str) -> None:
    # Imported only now, because SQLAlchemy is slow to load.
    from upcard.office.floor import staff
    from upcard.office.settings import load_office
    from upcard.office.store.database import Database
    from upcard.office.viewings import record_viewing

    credential = Credential(staff=viewer[:64], pin=ask("PIN")[:64])
    with Database(load_office(office)) as database:
        with database.reading() as connection:
            everybody = staff.members(connection)
        try:
            member = Recogniser().identify(everybody, credential, wall_ms(), "")
        except NotRecognised as refused:
            raise UserError(f"{office}: {refused.message} Check both, or leave --as out.") from None
        if member.role != "surveillance":
            raise UserError(
                f"{office}: hidden cards are for surveillance alone, and the role of {member.id} "
                f"is {member.role}. Leave --as out."
            )
        with database.writing() as connection:
            record_viewing(connection, member.signature, what)

"""Finding the one round that a person means."""

from upcard.audit.recall.dispute import read_dispute
from upcard.audit.recall.extract import Extract, extract
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.history import History
from upcard.audit.sources.shelf import Shelf
from upcard.game.wording import listed
from upcard_config.errors import UserError


def find_round(shelf: Shelf, number: int, table: str | None) -> tuple[Extract, Calendar | None]:
    """From a journal, or with none here from a dispute file, which brings its own calendar."""
    histories = shelf.tables(table if shelf.journals else None)
    if not histories:
        others = []
        for path in shelf.disputes:
            dispute = read_dispute(path)
            others.append(f"round {dispute.extract.number} at {dispute.extract.table}")
            if dispute.extract.number == number and table in (None, dispute.extract.table):
                return dispute.extract, dispute.calendar
        if others:
            raise UserError(f"{shelf.where}: that round is not here. There is {listed(others)}.")
        raise shelf.nothing("journal or dispute file")
    holding = [history for history in histories if history.start_of(number) is not None]
    tables = sorted({history.table for history in holding})
    if len(tables) > 1:
        raise UserError(f"There is a round {number} at {listed(tables)}. Choose with --table.")
    if len(holding) > 1:
        files = listed(history.files[-1].path for history in holding)
        remedy = "The office's Rounds page gives each" if shelf.office else "Name one file"
        raise UserError(f"{tables[0]} has a round {number} in each of {files}. {remedy}.")
    found = extract(holding[0], number) if holding else None
    if found is None:
        held = "; ".join(map(_rounds_in, histories))
        raise UserError(f"{shelf.where}: there is no round {number} here. {held}.")
    if not (found.closed or shelf.journal_files):
        # The office has only what came before the lock, and cannot tell whether it has closed.
        raise UserError(
            f"{shelf.where}: round {number} at {found.table} has not arrived. A round arrives once "
            "it has closed, if its table can reach the office."
        )
    return found, None


def _rounds_in(history: History) -> str:
    first, last = next(history.records(history.first), None), history.last_record()
    if first is None or last is None:
        return f"{history.table} has no rounds"
    archived = ", and others in an archive that is not here" if history.gaps() else ""
    return f"{history.table} has rounds {first.round} to {last.round}{archived}"

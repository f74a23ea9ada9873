"""Brings the index up to a copy's head. After a crash it is simply done again."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select, update

from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary, summaries
from upcard.contract.office import TOO_LARGE
from upcard.office.copies.index import listed, marks_of
from upcard.office.copies.store import Copy, copy_numbered, find_copies, open_journal
from upcard.office.store.database import Database
from upcard.office.store.schema import copies, marks, rounds
from upcard.records.errors import ChainBroken
from upcard.table.views.account import NOTED

_NOTED = {event.kind for event in NOTED}
# PostgreSQL indexes up to about 2,700 bytes.
_LONGEST_MARK = 600


def index_all(database: Database) -> None:
    """For a start: the last run may have ended too soon, or been of too old a release."""
    with database.reading() as connection:
        behind = find_copies(connection, copies.c.indexed_seq < copies.c.head_seq)
    for copy in behind:
        index(database, copy)


def index(database: Database, copy: Copy) -> None:
    """The replay is done before the writing begins, so that no other courier waits for it."""
    if copy.kind != "table" or copy.indexed_seq == copy.head_seq:
        return
    found: list[Summary] = []
    trouble = ""
    with database.looking() as connection:
        try:
            history = History([open_journal(connection, copy._replace(superseded=False))])
            seqs = range(history.replay_from(copy.settled_seq), history.last + 1)
            # Most parcels only tell of chips being put down, and a replay is up to 16 rounds.
            news = (record.kind for record in history.records(copy.indexed_seq + 1))
            if not copy.trouble and _NOTED.isdisjoint(news):
                seqs = range(0)
            for summary in summaries(history, seqs, lambda _: None):
                if not _fits(summary):
                    cause = "begins a round with a number or a name that no table writes"
                    raise history.broken(summary.locked_seq, cause)
                if summary.locked_seq >= copy.settled_seq:
                    found.append(summary)
        except ChainBroken as error:
            trouble = (
                f"Later rounds are kept but cannot be found: record {error.seq} {error.cause}."
            )
    # A round can be disputed until the next is locked, and its prize can stay open for longer.
    unsettled = [each for each in found if each.account.is_owing] or found[-1:]
    moved = {
        "settled_seq": unsettled[0].locked_seq if unsettled else copy.settled_seq,
        "indexed_seq": copy.indexed_seq if trouble else copy.head_seq,
        "trouble": trouble,
    }
    with database.writing() as connection:
        now = copy_numbered(connection, copy.copy)
        if now and now.indexed_seq < copy.head_seq:
            _put(connection, copy, [each for each in found if each.closed])
            connection.execute(update(copies).where(copies.c.copy == copy.copy).values(moved))


def _fits(summary: Summary) -> bool:
    """A row that the store refused would fail every parcel after it, and the office's start."""
    numbers = summary.number, summary.largest_award or 0
    return all(abs(number) < TOO_LARGE for number in numbers) and all(
        len(mark) <= _LONGEST_MARK and "\0" not in mark for mark in marks_of(summary)
    )


def _put(connection: Connection, copy: Copy, closed: Sequence[Summary]) -> None:
    if not closed:
        return
    again = rounds.c.copy == copy.copy, rounds.c.number >= closed[0].number
    for number, locked_ms, old in connection.execute(
        select(rounds.c.number, rounds.c.locked_ms, rounds.c.marks).where(*again)
    ).all():
        its = marks.c.locked_ms == locked_ms, marks.c.copy == copy.copy, marks.c.number == number
        connection.execute(delete(marks).where(marks.c.mark.in_(old), *its))
    connection.execute(delete(rounds).where(*again))
    rows, marked = [], []
    for summary in closed:
        key = {"copy": copy.copy, "number": summary.number, "locked_ms": summary.locked_ms}
        found_by = sorted(marks_of(summary))
        marked += [{**key, "mark": mark} for mark in found_by]
        rows.append(
            {
                **key,
                "closed_seq": summary.closed_seq,
                "award": summary.largest_award or 0,
                "marks": found_by,
                "listed": listed(summary).model_dump_json(),
            }
        )
    connection.execute(insert(rounds), rows)
    connection.execute(insert(marks), marked)

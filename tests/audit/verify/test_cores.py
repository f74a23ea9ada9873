"""A full verification in several processes finds what one replay would."""

from dataclasses import fields, replace

from tests.audit.day import first, rewrite
from tests.audit.verify.pieces import small_pieces
from tests.support.command_line import upcard
from tests.support.journals import tamper
from upcard.audit.sources import facts
from upcard.audit.sources.shelf import open_shelf
from upcard.audit.verify.pieces import pieces
from upcard.round.state import State


def test_two_processes_find_the_same_in_sound_files_and_in_bad_ones(copy, journal, ledger):
    for path in (journal, ledger):
        upcard("backup", path, copy / "backups")
    [backup] = (copy / "backups").glob("table-1*")
    tamper(backup, "UPDATE records SET body = body || ' ' WHERE seq = 20")
    rewrite(
        other := copy / "table-2.journal.sqlite", first(other, "settled", 2).seq, "{", '{"x":1,'
    )
    whole = upcard("verify", copy).stdout
    assert f"FAULT  {backup}: record 20 " in whole
    assert f"FAULT  {other}: record " in whole
    assert "ok     pool floor: the chain holds" in whole

    with small_pieces():
        with open_shelf([journal]) as shelf:
            assert len([*pieces(shelf.histories[0], 1)]) == 4
        assert upcard("verify", copy, "--jobs", 2).stdout == whole


def test_a_ledgers_pieces_do_not_trust_its_index(copy, ledger):
    tamper(
        ledger,
        """DROP INDEX lasting_entries;
        CREATE INDEX lasting_entries ON entries (seq) WHERE lasting AND seq != 2;
        PRAGMA writable_schema = ON;
        UPDATE sqlite_master SET sql = replace(sql, ' AND seq != 2', '');""",
    )
    whole = upcard("verify", copy).stdout
    assert f"FAULT  {ledger}: record " in whole
    assert "terms give" not in whole
    with small_pieces():
        assert upcard("verify", copy, "--jobs", 1).stdout == whole


def test_what_a_piece_takes_on_trust_from_a_checkpoint_is_known():
    """Before adding a field here, see that no check reads it, and no fact follows from it."""
    state, unchecked = State(), set()
    for each in fields(State):
        try:
            if facts.of_table(replace(state, **{each.name: "other"})) == facts.of_table(state):
                unchecked.add(each.name)
        except (AttributeError, TypeError):
            continue
    words, habits = {"notice", "notice_code", "pool_trouble"}, {"past", "slips"}
    of_losses = {"served", "served_unnumbered", "dealt_since_loss"}
    assert unchecked == {*words, *habits, *of_losses, "simulated"}

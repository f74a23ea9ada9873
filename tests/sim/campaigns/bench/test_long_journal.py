from upcard.journal.reader import JournalReader
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard_sim.campaigns.bench.histories import long_journal


def test_a_long_journal_replays_from_its_first_record_to_each_checkpoint(tmp_path, stretch):
    path = tmp_path / "long.sqlite"
    long_journal.write(stretch, path, "long", rounds=95)

    state, checkpoints = State(), 0
    with JournalReader(path) as journal:
        for record in journal.checked():
            assert record.round == state.number
            event = load_event(record.kind, record.body)
            if isinstance(event, Checkpoint):
                assert event.state == state
                checkpoints += 1
            state = evolve(state, event)

    assert (state.number, state.round, checkpoints) == (96, None, 5)
    assert len(state.previous.round.seats) == 7

"""Reading events that other releases wrote."""

import json

import pytest

from tests.release.stored import FLOORS, JOURNAL, query, unpack
from upcard.round.events.table import Checkpoint
from upcard.round.places import Place, Spot
from upcard.round.state import State
from upcard.round.stored import load_event


def is_within(old, new):
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) <= len(new) and all(map(is_within, old, new))
    return old == new


@pytest.mark.parametrize("name", FLOORS)
def test_no_field_of_a_released_event_is_lost_in_the_reading(name, tmp_path):
    journal = unpack(name, tmp_path) / JOURNAL
    for kind, body in query(journal, "SELECT kind, body FROM records WHERE kind != 'checkpoint'"):
        assert is_within(json.loads(body), json.loads(load_event(kind, body).dump())), kind


def test_an_upgraded_checkpoint_is_written_and_read_again_as_the_same(tmp_path):
    journal = unpack("checkpoints", tmp_path) / JOURNAL
    (old,), _ = query(journal, "SELECT body FROM records WHERE kind = 'checkpoint'")
    upgraded = load_event("checkpoint", old)

    assert upgraded.state.previous.round.deal.hands == {
        place: tuple(cards)
        for place, cards in json.loads(old)["state"]["previous"]["round"]["hands"].items()
    }
    assert json.loads(upgraded.dump())["format"] == 2
    assert load_event("checkpoint", upgraded.dump()) == upgraded


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("up-card-shown", '{"format":2,"card":"As"}'),
        ("checkpoint", Checkpoint(state=State()).dump().replace('"format":2', '"format":3')),
        *(
            ("checkpoint", body)
            for body in ("[]", "{}", '{"format":[]}', '{"state":1}', "[" * 9999)
        ),
        ("checkpoint", '{"state":{"previous":{"round":{"up_card":"As"}}}}'),
    ],
    ids=range(8),
)
def test_a_newer_format_or_a_damaged_body_is_refused_without_quoting_it(kind, body):
    with pytest.raises(ValueError) as refused:
        load_event(kind, body)

    assert "As" not in str(refused.value)


def test_a_name_that_is_no_spot_still_reads():
    """Release 1 recorded whatever a plug-in reported."""
    body = '{"changes":[["seat9.bonus",true,1,2],["seat3.cards",true,1,2]]}'
    event = load_event("sensed", body)

    assert [change.spot.place for change in event.changes] == [None, Place.SEAT_3]
    assert event.dump() == body


def test_a_closed_seat_and_a_closed_spot_are_told_apart():
    by = '"closed":true,"by":{"id":"2","name":"S","role":"supervisor"}'
    closed = (
        load_event("spot-set", f'{{"spot":"{name}",{by}}}') for name in ("seat3", "seat3.ante")
    )

    assert [type(event.spot) for event in closed] == [Place, Spot]

"""The shuffler link's documented frames, and its parser on arbitrary bytes."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.frames import hexed, junk, said_by, single_bit_errors
from tests.support.project import DOCS
from upcard_drivers.readings import (
    Alarm,
    DeckLoaded,
    PacketTaken,
    Release,
    ShuffleFinished,
    StubUnloaded,
    Unload,
)
from upcard_drivers.shuffler import messages
from upcard_drivers.shuffler.frames import MAX_ESCAPED_BYTES, Deframer, Frame
from upcard_drivers.shuffler.messages import FrameKind
from upcard_sim.devices.shuffler import Shuffler

frames = st.builds(
    Frame,
    st.integers(0, 255),
    st.integers(0, 2**32 - 1),
    st.integers(0, 255),
    junk.map(lambda payload: payload[:240]),
)


@given(st.lists(junk), frames, st.integers(0, 500))
def test_a_shuffler_frame_is_found_after_any_bytes_and_split_anywhere(noise, frame, cut):
    deframer = Deframer()
    for data in noise:
        assert deframer.feed(data) == []
        assert len(deframer.unfinished) <= MAX_ESCAPED_BYTES + 1
    wire = frame.encode()

    assert deframer.feed(wire[:cut]) + deframer.feed(wire[cut:]) == [frame]


@given(frames)
def test_no_flipped_bit_becomes_a_different_shuffler_frame(frame):
    for wire in single_bit_errors(frame.encode())[::7]:
        assert Deframer().feed(wire) == []


@given(st.integers(0x81, 0x87), st.binary(max_size=80))
def test_any_report_is_a_reading_or_malformed_and_holds_only_real_cards(kind, payload):
    with contextlib.suppress(messages.Malformed):
        reading = messages.decode_report(kind, payload, 0)
        cards = [card for card in getattr(reading, "cards", ()) if card is not None]
        assert all(re.fullmatch("[2-9TJQKA][cdhs]", card) for card in cards)
        assert (reading is None) == (kind == 0x87)


def documented():
    page = (DOCS / "shuffler-link.md").read_text()
    return {name: hexed(wire) for name, wire in re.findall(r"\| `(\w+)` .*`(7E .* 7E)` \|", page)}


def test_the_host_sends_the_documented_frames():
    def command(sequence, order):
        kind, payload = messages.encode_order(order)
        return Frame(kind, 0x7E01, sequence, payload).encode()

    assert Frame(FrameKind.STATUS, 0x7E01, 0).encode() == documented()["STATUS"]
    assert command(1, Release(7, (5, 5))) == documented()["RELEASE"]
    assert command(2, Unload(7)) == documented()["UNLOAD"]


@pytest.mark.parametrize(
    ("name", "reading"),
    [
        ("DECK_LOADED", DeckLoaded("red")),
        ("SHUFFLE_FINISHED", ShuffleFinished(7, "red", 52, ("2c",), ("As",))),
        ("PACKET_TAKEN", PacketTaken(7, 0, ("As", "Kh", None, "Td", "2c"), at_ms=9750)),
        ("STUB_UNLOADED", StubUnloaded(7, ("3c", "Qs"))),
        ("JAM", Alarm("jam", "The shuffler has jammed.", 7)),
    ],
)
def test_the_documented_reports_mean_what_the_page_says(name, reading):
    [frame] = Deframer().feed(documented()[name])

    assert messages.decode_report(frame.kind, frame.payload, 10_000) == reading


async def test_the_simulated_shuffler_answers_status_as_documented():
    said = said_by(shuffler := Shuffler())
    shuffler.receive(documented()["STATUS"])

    assert said == [documented()["ACK"], documented()["IDENTITY"]]

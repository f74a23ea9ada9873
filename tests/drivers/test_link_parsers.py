"""Published frames as literals, and each parser on arbitrary bytes."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.driving import settings_for
from tests.support.project import DOCS
from upcard_drivers.barcode.hid_pos import MAX_CODE_BYTES, PosReports
from upcard_drivers.boot_keyboard import BootKeyboard
from upcard_drivers.modbus.frames import READ_INPUTS, ExceptionReply, crc16, read_bits, write_coils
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
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.devices.scanners import HidPosScanner
from upcard_sim.devices.shuffler import Shuffler

hexed = bytes.fromhex
READ_8 = hexed("01 02 00 00 00 08 79 CC")
ONE_AND_THREE = hexed("01 02 01 05 61 8B")
POS_ACE = b"\x02\x04]C01010".ljust(64, b"\0")

awkward_bytes = st.lists(st.sampled_from(b"\x7e\x7d\x5e\x5d\x00\x01\x02\x82")).map(bytes)
junk = st.binary(max_size=600) | awkward_bytes
frames = st.builds(
    Frame,
    st.integers(0, 255),
    st.integers(0, 2**32 - 1),
    st.integers(0, 255),
    junk.map(lambda payload: payload[:240]),
)


def single_bit_errors(frame):
    return [
        (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame)) for bit in range(len(frame) * 8)
    ]


def said_by(device):
    said = []
    device.send = said.append
    return said


def test_modbus_requests_are_the_published_ones():
    assert crc16(b"123456789") == 0x4B37
    assert read_bits(1, READ_INPUTS, 8).frame == READ_8
    assert write_coils(1, 0, 8, 0xFF).frame == hexed("01 0F 00 00 00 08 01 FF BE D5")


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("01 02 01 00 A1 88", 0),
        ("01 02 01 05 61 8B", 0b101),
        ("01 82 02 C1 61", ExceptionReply(2)),
        ("01 02 01 03 A1 90", None),
        ("01 02 00 00 00 08 79 CC", None),
    ],
)
def test_published_modbus_replies(reply, meaning):
    assert read_bits(1, READ_INPUTS, 8).answer_in(hexed(reply)) == meaning


def test_the_simulated_bus_sends_the_published_replies():
    said = said_by(bus := ModbusBus())
    bus.receive(READ_8)
    bus.set_input(1, 1, True)
    bus.set_input(1, 3, True)
    bus.receive(READ_8)
    bus.receive(read_bits(1, READ_INPUTS, 9).frame)

    assert said == [hexed("01 02 01 00 A1 88"), ONE_AND_THREE, hexed("01 82 02 C1 61")]


def test_no_flipped_bit_and_no_other_units_reply_becomes_a_bet():
    request = read_bits(1, READ_INPUTS, 8)

    assert {request.answer_in(reply) for reply in single_bit_errors(ONE_AND_THREE)} == {None}
    assert read_bits(2, READ_INPUTS, 8).answer_in(ONE_AND_THREE) is None


@given(junk, junk)
def test_a_modbus_reply_is_found_among_any_bytes(before, after):
    request = read_bits(1, READ_INPUTS, 8)

    assert request.answer_in(before + ONE_AND_THREE[:4]) is None
    assert request.answer_in(before + ONE_AND_THREE + after) == 0b101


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


def test_the_simulated_scanner_sends_the_published_layout():
    said = said_by(scanner := HidPosScanner())
    scanner.scan("1010")

    assert said == [POS_ACE]


pos_reports = st.binary(min_size=63, max_size=63).map(lambda rest: b"\x02" + rest)


@given(st.lists(pos_reports | junk))
def test_a_scan_is_read_after_any_reports(reports):
    parser = PosReports(settings_for("barcode-hid-pos", vendor="1209", product="0002"))
    for report in reports:
        assert all(len(scan or "") <= MAX_CODE_BYTES for scan in parser.feed(report, 0))

    assert parser.feed(POS_ACE, 1000)[-1] == "1010"


@given(st.lists(st.binary(min_size=8, max_size=8) | junk))
def test_a_key_is_read_after_any_reports(reports):
    keyboard = BootKeyboard()
    for report in [*reports, bytes(8)]:
        assert len(keyboard.feed(report)) <= 6

    assert [stroke.name for stroke in keyboard.feed(hexed("0000570000000000"))] == ["+"]

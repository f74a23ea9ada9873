"""Published Modbus frames as literals, and the parser on arbitrary bytes."""

import pytest
from hypothesis import given

from tests.support.frames import hexed, junk, said_by, single_bit_errors
from upcard_drivers.modbus.frames import READ_INPUTS, ExceptionReply, crc16, read_bits, write_coils
from upcard_sim.devices.modbus import ModbusBus

READ_8 = hexed("01 02 00 00 00 08 79 CC")
ONE_AND_THREE = hexed("01 02 01 05 61 8B")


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

"""For tests of parsers: arbitrary bytes, damaged frames, and what a simulated device says."""

from hypothesis import strategies as st

hexed = bytes.fromhex
awkward_bytes = st.lists(st.sampled_from(b"\x7e\x7d\x5e\x5d\x00\x01\x02\x82")).map(bytes)
junk = st.binary(max_size=600) | awkward_bytes


def single_bit_errors(frame):
    return [
        (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame)) for bit in range(len(frame) * 8)
    ]


def said_by(device):
    said = []
    device.send = said.append
    return said

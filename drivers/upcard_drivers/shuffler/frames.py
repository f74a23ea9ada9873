"""Frames between flag bytes, each with a CRC-32. Any flag is a fresh start."""

import re
import struct
import zlib
from dataclasses import dataclass, field

FLAG = b"\x7e"
MAX_PAYLOAD_BYTES = 240
_HEADER = struct.Struct(">BIB")
_CRC_BYTES = 4
MAX_ESCAPED_BYTES = 2 * (_HEADER.size + MAX_PAYLOAD_BYTES + _CRC_BYTES)
_ESCAPED = re.compile(rb"\x7d(.)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Frame:
    kind: int
    session: int
    sequence: int
    payload: bytes = field(default=b"", repr=False)

    def encode(self) -> bytes:
        body = _HEADER.pack(self.kind, self.session, self.sequence) + self.payload
        body += zlib.crc32(body).to_bytes(_CRC_BYTES)
        return FLAG + body.replace(b"\x7d", b"\x7d\x5d").replace(FLAG, b"\x7d\x5e") + FLAG

    def wire_bytes(self) -> int:
        """Its length on the wire, but for escapes."""
        return _HEADER.size + len(self.payload) + _CRC_BYTES + 2


class Deframer:
    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, data: bytes) -> list[Frame]:
        *pieces, rest = (self.unfinished + data).split(FLAG)
        # One byte too many is kept, so that an overlong frame is still seen to be one.
        self.unfinished = rest[: MAX_ESCAPED_BYTES + 1]
        return [frame for piece in pieces if piece and (frame := _decode(piece))]


def _decode(piece: bytes) -> Frame | None:
    body = _ESCAPED.sub(lambda escape: bytes([escape[1][0] ^ 0x20]), piece)
    if not 0 <= len(body) - _HEADER.size - _CRC_BYTES <= MAX_PAYLOAD_BYTES:
        return None
    body, crc = body[:-_CRC_BYTES], body[-_CRC_BYTES:]
    if zlib.crc32(body) != int.from_bytes(crc):
        return None
    kind, session, sequence = _HEADER.unpack_from(body)
    return Frame(kind, session, sequence, body[_HEADER.size :])

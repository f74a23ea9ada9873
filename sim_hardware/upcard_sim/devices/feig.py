"""A FEIG reader with switched antennas, which misses tags and hears its neighbours'."""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from upcard_sim.devices.base import Device

BAUD = 38400
BITS = 11
TAGS_IN_A_REPLY = 24
_LONGEST_REQUEST = 9


@dataclass(frozen=True)
class Reception:
    """Chances in each inventory."""

    miss: float = 0.05  # For each tag on the antenna.
    stray: float = 0.02  # For each tag on a neighbouring antenna.
    blank: float = 0.01  # That no tag at all answers.


PERFECT = Reception(0, 0, 0)
TYPICAL = Reception()
POOR = Reception(miss=0.1, stray=0.05, blank=0.02)


def _crc_step(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (0x8408 if value & 1 else 0)
    return value


_CRC_STEPS = [_crc_step(value) for value in range(256)]


def _crc(data: bytes) -> int:
    value = 0xFFFF
    for byte in data:
        value = value >> 8 ^ _CRC_STEPS[(value ^ byte) & 0xFF]
    return value


class Reader(Device):
    """Antennas with consecutive numbers are neighbours. A tag is its UID in hex."""

    def __init__(self, rng: random.Random, reception: Reception = TYPICAL, address: int = 0):
        super().__init__()
        self.reception = reception
        self.cut_antennas: set[int] = set()
        self._rng = rng
        self._address = address
        self._tags: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
        self._antenna = 1
        self._quiet: set[str] = set()
        self._unsent: list[str] = []
        self._heard = b""

    def lay(self, antenna: int, tags: Iterable[str]) -> None:
        """These tags, and no others, now lie on the antenna."""
        self._tags[antenna] = tuple(sorted(tags))

    def receive(self, data: bytes) -> None:
        self._heard += data
        while len(self._heard) >= 5:
            advanced = self._heard[0] == 2
            length = int.from_bytes(self._heard[1:3]) if advanced else self._heard[0]
            plausible = (7 if advanced else 5) <= length <= _LONGEST_REQUEST
            if plausible and len(self._heard) < length:
                return
            # The CRC of a sound frame, its own CRC included, is zero.
            if not plausible or _crc(self._heard[:length]):
                self._heard = self._heard[1:]
                continue
            frame, self._heard = self._heard[:length], self._heard[length:]
            self._obey(frame[3 if advanced else 1 : -2], advanced)

    def _obey(self, request: bytes, advanced: bool) -> None:
        if request[0] not in (self._address, 0xFF):
            return
        body = bytes([self._address, request[1]]) + self._answer(request[1:])
        head = b"\x02" + (len(body) + 5).to_bytes(2) if advanced else bytes([len(body) + 3])
        self.send(head + body + _crc(head + body).to_bytes(2, "little"))

    def _answer(self, command: bytes) -> bytes:
        match list(command):
            case [0x6A, antenna]:
                self._antenna = antenna
                return b"\x00"
            case [0x69]:
                self._quiet.clear()
                return b"\x00"
            case [0xB0, 0x01, _] if self._antenna in self.cut_antennas:
                return b"\x84"
            case [0xB0, 0x01, 0x00]:
                self._unsent = [tag for tag in self._listen() if tag not in self._quiet]
                self._quiet.update(self._unsent)
                return self._next_tags()
            case [0xB0, 0x01, 0x80]:
                return self._next_tags()
        return b"\x80"

    def _listen(self) -> list[str]:
        chance, here = self._rng.random, self._antenna
        beside = self._tags[here - 1] + self._tags[here + 1]
        if chance() < self.reception.blank:
            return []
        own = [tag for tag in self._tags[here] if chance() >= self.reception.miss]
        return own + [tag for tag in beside if chance() < self.reception.stray]

    def _next_tags(self) -> bytes:
        tags, self._unsent = self._unsent[:TAGS_IN_A_REPLY], self._unsent[TAGS_IN_A_REPLY:]
        if not tags:
            return b"\x01"
        status = 0x94 if self._unsent else 0x00
        return bytes([status, len(tags)]) + bytes.fromhex("".join("0300" + tag for tag in tags))

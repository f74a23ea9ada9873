"""The device's side of the shuffler link, written from docs/shuffler-link.md."""

import asyncio
import binascii
import struct
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

ACK, NO_SESSION = 0x01, 0x02
STATUS, HEARTBEAT, RELEASE, UNLOAD = range(0x10, 0x14)
IDENTITY, DECK_LOADED, FINISHED, PACKET_TAKEN, STUB_UNLOADED, JAM, LID_OPEN = range(0x80, 0x87)
DONE, UNKNOWN_SHUFFLE, CANNOT_DEAL, UNKNOWN_COMMAND = range(4)

RESEND_S = 0.25
# After this many tries the host is taken to be gone, and the session ends.
TRIES = 20
_FLAG, _ESCAPE = b"\x7e", b"\x7d"
_LONGEST_FRAME = 500


@dataclass(eq=False)
class ShufflerReport:
    """One that is `standing` is told to every new session; any other, until it has been heard."""

    kind: int
    shuffle: int
    fields: bytes = field(repr=False)
    at_s: float
    standing: bool = False
    heard: bool = False


def text(value: str) -> bytes:
    return bytes([len(value.encode())]) + value.encode()


def cards(values: Iterable[str | None]) -> bytes:
    codes = [
        16 * (1 + "cdhs".index(card[1])) + 2 + "23456789TJQKA".index(card[0]) if card else 0
        for card in values
    ]
    return bytes([len(codes), *codes])


class ShufflerPort:
    """`obey(kind, payload)` carries out a command, and returns its result."""

    def __init__(
        self, serial: str, send: Callable[[bytes], None], obey: Callable[[int, bytes], int]
    ) -> None:
        self.serial = serial
        self._send = send
        self._obey = obey
        self._log: list[ShufflerReport] = []
        self._outbox: deque[ShufflerReport] = deque()
        self._heard = b""
        self._session = 0
        self._sequence = 0
        self._last_command = (0, DONE)
        self._resend: asyncio.TimerHandle | None = None

    def report(self, kind: int, shuffle: int, fields: bytes = b"", standing: bool = False) -> None:
        report = ShufflerReport(kind, shuffle, fields, asyncio.get_running_loop().time(), standing)
        self._log = [old for old in self._log if old.standing or not old.heard] + [report]
        if self._session:
            self._outbox.append(report)
            if len(self._outbox) == 1:
                self._transmit()

    def withdraw(self, shuffle: int | None, *kinds: int) -> None:
        """These reports no longer stand. None is any shuffle."""
        for report in self._log:
            if report.kind in kinds and shuffle in (None, report.shuffle):
                report.standing = False

    def end_session(self) -> None:
        self._session = 0
        self._outbox.clear()
        self._stop_resending()

    def receive(self, data: bytes) -> None:
        *frames, rest = (self._heard + data).split(_FLAG)
        self._heard = rest[-_LONGEST_FRAME:]
        for frame in frames:
            body = frame.replace(_ESCAPE + b"\x5e", _FLAG).replace(_ESCAPE + b"\x5d", _ESCAPE)
            if len(body) >= 10 and struct.pack(">I", binascii.crc32(body[:-4])) == body[-4:]:
                kind, session, sequence = struct.unpack_from(">BIB", body)
                self._take(kind, session, sequence, body[6:-4])

    def _take(self, kind: int, session: int, sequence: int, payload: bytes) -> None:
        if kind == STATUS and session != self._session:
            self._begin_session(session)
        elif kind == ACK:
            if (session, sequence) == (self._session, self._sequence) and self._outbox:
                self._acknowledged()
        elif session != self._session:
            self._frame(NO_SESSION, session, sequence, b"")
        else:
            if sequence != self._last_command[0]:
                result = DONE if kind == HEARTBEAT else self._obey(kind, payload)
                self._last_command = (sequence, result)
            self._frame(ACK, session, sequence, bytes([self._last_command[1]]))

    def _begin_session(self, session: int) -> None:
        self.end_session()
        self._session, self._sequence, self._last_command = session, 0, (0, DONE)
        self._frame(ACK, session, 0, bytes([DONE]))
        identity = b"\x01" + text("Simulated shuffler") + text(self.serial) + text("1.0")
        self._outbox.append(ShufflerReport(IDENTITY, 0, identity, 0.0))
        self._outbox.extend(old for old in self._log if old.standing or not old.heard)
        self._transmit()

    def _acknowledged(self) -> None:
        self._stop_resending()
        self._outbox.popleft().heard = True
        self._sequence = (self._sequence + 1) % 256
        if self._outbox:
            self._transmit()

    def _transmit(self, tries: int = 0) -> None:
        if tries == TRIES:
            self.end_session()
            return
        loop, report = asyncio.get_running_loop(), self._outbox[0]
        age_ms = min(round((loop.time() - report.at_s) * 1000), 0xFFFFFFFF)
        head = b"" if report.kind == IDENTITY else struct.pack(">IQ", age_ms, report.shuffle)
        self._resend = loop.call_later(RESEND_S, self._transmit, tries + 1)
        self._frame(report.kind, self._session, self._sequence, head + report.fields)

    def _stop_resending(self) -> None:
        if self._resend is not None:
            self._resend.cancel()

    def _frame(self, kind: int, session: int, sequence: int, payload: bytes) -> None:
        body = struct.pack(">BIB", kind, session, sequence) + payload
        body += struct.pack(">I", binascii.crc32(body))
        escaped = body.replace(_ESCAPE, _ESCAPE + b"\x5d").replace(_FLAG, _ESCAPE + b"\x5e")
        self._send(_FLAG + escaped + _FLAG)

"""The host's side of a session: one command in flight, and each report taken once, in order."""

from dataclasses import dataclass

from upcard_drivers.links import Link, LinkDriver, LinkError, LinkSettings, Ports
from upcard_drivers.readings import Alarm, Order, Reading, Release, Unload, now_ms
from upcard_drivers.shuffler import messages
from upcard_drivers.shuffler.frames import Deframer, Frame
from upcard_drivers.shuffler.messages import FrameKind

# Bounds how long a lost command, or its lost acknowledgement, holds up the deal.
RESEND_MS = 250
HEARTBEAT_MS = 1000
# Bounds how long a command may go unacknowledged before the shuffler is called lost.
SILENT_MS = 2500

_MALFORMED = Alarm("warning", "The shuffler sent a report that cannot be read. Ask its maker.")


@dataclass(slots=True)
class _Command:
    frame: Frame
    order: Release | Unload | None
    tries: int = 0


class ShufflerLink(LinkDriver):
    def __init__(self, settings: LinkSettings, ports: Ports, byte_s: float) -> None:
        super().__init__(settings, ports)
        self._byte_s = byte_s
        self._orders: list[Release | Unload] = []  # Each stays until it is acknowledged.
        self._session = 0
        self._sequence = 0
        self._next_report = 0
        self._identified = False
        self._command: _Command | None = None
        self._send_at_ms = 0

    def order(self, order: Order) -> None:
        if not isinstance(order, Release | Unload) or order in self._orders:
            return
        if isinstance(order, Unload):
            # The round was voided before its packets could be asked for.
            self._orders = [kept for kept in self._orders if kept.shuffle != order.shuffle]
        self._orders.append(order)
        self.wake()

    async def converse(self, link: Link) -> None:
        deframer = Deframer()
        self._begin_session()
        while True:
            self._send_what_is_due(link)
            data = await link.read(max(self._send_at_ms - now_ms(), 1) / 1000)
            for frame in deframer.feed(data):
                if frame.session == self._session:
                    await self._take(link, frame)

    def _begin_session(self) -> None:
        # From the clock, so that a restarted controller does not reuse its last session's number.
        self._session = max(now_ms(), self._session + 1) % 2**32 or 1
        self._sequence = self._next_report = self._send_at_ms = 0
        self._identified = False
        self._command = _Command(Frame(FrameKind.STATUS, self._session, 0), None)

    def _send_what_is_due(self, link: Link) -> None:
        if self._command is None and self._orders:
            self._command = self._numbered(*messages.encode_order(self._orders[0]), self._orders[0])
        elif now_ms() < self._send_at_ms:
            return
        self._command = command = self._command or self._numbered(FrameKind.HEARTBEAT, b"", None)
        if command.tries * RESEND_MS >= SILENT_MS:
            check = "its power, its cable and its baud rate" if self._byte_s else "its power"
            raise LinkError("silent", f"{link.place} does not answer. Check {check}.")
        command.tries += 1
        link.write(command.frame.encode())
        self._send_at_ms = now_ms() + RESEND_MS

    def _numbered(
        self, kind: FrameKind, payload: bytes, order: Release | Unload | None
    ) -> _Command:
        self._sequence = (self._sequence + 1) % 256
        return _Command(Frame(kind, self._session, self._sequence, payload), order)

    async def _take(self, link: Link, frame: Frame) -> None:
        if frame.kind == FrameKind.ACK and self._identified:
            await self._acknowledged(frame)
        elif frame.kind == FrameKind.NO_SESSION:
            self._begin_session()
        elif frame.kind >= FrameKind.IDENTITY:
            if frame.sequence == self._next_report:
                await self._take_report(link, frame)
                self._next_report = (self._next_report + 1) % 256
            if (frame.sequence + 1) % 256 == self._next_report:
                link.write(Frame(FrameKind.ACK, self._session, frame.sequence).encode())

    async def _acknowledged(self, ack: Frame) -> None:
        command = self._command
        # The device's ACK has a result and the host's has none, so an echo is not mistaken for it.
        if command is None or ack.sequence != command.frame.sequence or not ack.payload:
            return
        self._command, self._send_at_ms = None, now_ms() + HEARTBEAT_MS
        if command.order is not None and command.order in self._orders:
            self._orders.remove(command.order)
            if ack.payload[0]:
                await self.report(messages.refusal(command.order, ack.payload[0]))

    async def _take_report(self, link: Link, frame: Frame) -> None:
        sent_ms = link.heard_ms - int(frame.wire_bytes() * self._byte_s * 1000)
        reading: Reading | None = None
        try:
            if frame.kind == FrameKind.IDENTITY:
                await self._identify(link, messages.decode_identity(frame.payload))
            else:
                reading = messages.decode_report(frame.kind, frame.payload, sent_ms)
        except messages.Malformed:
            reading = _MALFORMED
        if reading is not None:
            await self.report(reading)

    async def _identify(self, link: Link, identity: str | None) -> None:
        if identity is None:
            why = f"{link.place} does not speak version {messages.VERSION} of the shuffler link."
            raise LinkError("settings", f"{why} Ask its maker for firmware that does.")
        # Only now is STATUS answered: a device that acknowledges it and says no more is silent.
        self._identified, self._command, self._send_at_ms = True, None, now_ms() + HEARTBEAT_MS
        await self.online(identity)

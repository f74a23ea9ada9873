"""What the frames of the shuffler link mean."""

from enum import IntEnum

from upcard_drivers.readings import (
    Alarm,
    DeckLoaded,
    PacketTaken,
    Reading,
    Release,
    ShuffleFinished,
    StubUnloaded,
    Unload,
)

VERSION = 1


class FrameKind(IntEnum):
    ACK = 0x01
    NO_SESSION = 0x02
    STATUS = 0x10
    HEARTBEAT = 0x11
    RELEASE = 0x12
    UNLOAD = 0x13
    IDENTITY = 0x80
    DECK_LOADED = 0x81
    SHUFFLE_FINISHED = 0x82
    PACKET_TAKEN = 0x83
    STUB_UNLOADED = 0x84
    JAM = 0x85
    LID_OPEN = 0x86


_CARDS = {
    suit_code << 4 | rank_code: rank + suit
    for suit_code, suit in enumerate("cdhs", start=1)
    for rank_code, rank in enumerate("23456789TJQKA", start=2)
}
_NO_SUCH_SHUFFLE = 1
_REFUSALS = {1: "it does not hold that shuffle", 2: "it cannot deal those packets from it"}


class Malformed(ValueError):
    """A report's CRC was good, but its fields are not. Says nothing of what they held."""


class _Fields:
    def __init__(self, payload: bytes) -> None:
        self._rest = payload

    def number(self, size: int) -> int:
        return int.from_bytes(self._take(size))

    def text(self) -> str:
        text = self._take(self.number(1)).decode(errors="replace")
        return "".join(filter(str.isprintable, text))

    def cards(self) -> tuple[str | None, ...]:
        return tuple(map(_CARDS.get, self._take(self.number(1))))

    def named_cards(self) -> tuple[str, ...]:
        cards = self.cards()
        if None in cards:
            raise Malformed
        return tuple(filter(None, cards))

    def _take(self, size: int) -> bytes:
        if len(self._rest) < size:
            raise Malformed
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken


def encode_order(order: Release | Unload) -> tuple[FrameKind, bytes]:
    shuffle = order.shuffle.to_bytes(8)
    if isinstance(order, Unload):
        return FrameKind.UNLOAD, shuffle
    return FrameKind.RELEASE, shuffle + bytes([len(order.sizes), *order.sizes])


def refusal(order: Release | Unload, result: int) -> Alarm | StubUnloaded:
    if isinstance(order, Unload) and result == _NO_SUCH_SHUFFLE:
        # It was emptied, or replaced, unheard. Nobody should wait for that stub.
        return StubUnloaded(order.shuffle, ())
    action = "deal" if isinstance(order, Release) else "unload"
    why = _REFUSALS.get(result, f"it gives reason {result}")
    return Alarm("warning", f"The shuffler will not {action}: {why}.", order.shuffle)


def decode_identity(payload: bytes) -> str | None:
    """None if the device speaks another version."""
    fields = _Fields(payload)
    if fields.number(1) != VERSION:
        return None
    return " ".join(fields.text() for _ in ("model", "serial number", "firmware"))


def decode_report(kind: int, payload: bytes, sent_ms: int) -> Reading | None:
    """None for a kind that a later version has added. Extra bytes at the end are allowed too."""
    if not FrameKind.DECK_LOADED <= kind <= FrameKind.LID_OPEN:
        return None
    fields = _Fields(payload)
    at_ms, shuffle = sent_ms - fields.number(4), fields.number(8)
    match kind:
        case FrameKind.DECK_LOADED:
            return DeckLoaded(fields.text())
        case FrameKind.SHUFFLE_FINISHED:
            deck, count, flags = fields.text(), fields.number(1), fields.number(1)
            missing, doubled = fields.named_cards(), fields.named_cards()
            return ShuffleFinished(shuffle, deck, count, missing, doubled, bool(flags & 1))
        case FrameKind.PACKET_TAKEN:
            return PacketTaken(shuffle, fields.number(1), fields.cards(), at_ms)
        case FrameKind.STUB_UNLOADED:
            return StubUnloaded(shuffle, fields.cards())
        case FrameKind.JAM:
            return Alarm("jam", "The shuffler has jammed.", shuffle or None)
        case _:
            return Alarm("lid-open", "The shuffler's lid was opened.", shuffle or None)

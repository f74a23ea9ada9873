"""A card-reading packet shuffler with room for two decks. Its caller chooses each deck's order."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from upcard_sim.devices import shuffler_port as link
from upcard_sim.devices.base import Device, UsbModel

_FULL_DECK = tuple(rank + suit for suit in "cdhs" for rank in "23456789TJQKA")
_ROOM_FOR_DECKS = 2

Offer = Literal["packet", "stub"]


class CannotDo(RuntimeError):
    """The simulation asked for what no dealer could do to this machine."""


@dataclass(eq=False)
class _Deck:
    name: str
    shuffle: int
    cards: list[str] = field(repr=False)
    sort_mode: bool
    state: Literal["shuffling", "stalled", "ready"] = "shuffling"
    sizes: tuple[int, ...] | None = None
    taken: int = 0
    unloading: bool = False
    jammed: bool = False

    def offer(self) -> Offer | None:
        if self.unloading:
            return "stub"
        return "packet" if self.taken < len(self.sizes or ()) and not self.jammed else None


class Shuffler(Device):
    """Cards in `unreadable` are dealt, but reported as unread."""

    USB = UsbModel(0x1209, 0x0001, "Simulated shuffler", "bulk")

    def __init__(
        self, serial: str = "SIM-1", *, shuffle_s: float = 0.0, first_shuffle: int = 1
    ) -> None:
        super().__init__()
        self.shuffle_s = shuffle_s
        self.unreadable: set[str] = set()
        self._port = link.ShufflerPort(serial, lambda data: self.send(data), self._obey)
        self._next_shuffle = first_shuffle
        self._finish_s = -1.0
        self._decks: list[_Deck] = []
        self._emptied: list[_Deck] = []  # Remembered until the next deal begins.
        self._short_packets: set[int] = set()
        self._moved = asyncio.Event()

    @property
    def decks(self) -> tuple[str, ...]:
        """The decks inside, in the order of loading."""
        return tuple(deck.name for deck in self._decks)

    @property
    def offering(self) -> Offer | None:
        """What lies in the tray."""
        return next(filter(None, (deck.offer() for deck in self._decks)), None)

    async def offered(self) -> Offer:
        while (offer := self.offering) is None:
            self._moved.clear()
            await self._moved.wait()
        return offer

    def load(self, deck: str, cards: Sequence[str], *, sort_mode: bool = False) -> int:
        """`cards` is the order in which they will be dealt. Returns the shuffle's id."""
        if len(self._decks) == _ROOM_FOR_DECKS:
            raise CannotDo("the shuffler already holds two decks")
        loaded = _Deck(deck, self._next_shuffle, list(cards), sort_mode)
        self._next_shuffle += 1
        self._decks.append(loaded)
        self._port.report(link.DECK_LOADED, loaded.shuffle, link.text(deck))
        loop = asyncio.get_running_loop()
        # Timers due at one instant fire in any order, and decks must finish as they were loaded.
        self._finish_s = max(loop.time() + self.shuffle_s, self._finish_s + 0.001)
        loop.call_at(self._finish_s, self._finish, loaded)
        return loaded.shuffle

    def arrange(self, cards: Sequence[str]) -> None:
        """Force the order of the deck that is next to be dealt."""
        deck = next((deck for deck in self._decks if not deck.taken and not deck.unloading), None)
        if deck is None or sorted(cards) != sorted(deck.cards):
            raise CannotDo("no untouched deck with those cards is next")
        deck.cards = list(cards)

    def take_packet(self) -> tuple[str, ...]:
        """Its cards, bottom to top: the first one dealt lies at the bottom."""
        deck = self._in_tray("packet")
        size = (deck.sizes or ())[deck.taken] - (deck.taken in self._short_packets)
        self._short_packets.discard(deck.taken)
        packet, deck.cards = tuple(deck.cards[:size]), deck.cards[size:]
        fields = bytes([deck.taken]) + self._as_read(packet)
        deck.taken += 1
        self._port.report(link.PACKET_TAKEN, deck.shuffle, fields, standing=True)
        return packet

    def take_stub(self) -> tuple[str, ...]:
        deck = self._in_tray("stub")
        self._decks.remove(deck)
        self._emptied.append(deck)
        self._port.withdraw(deck.shuffle, link.JAM)
        fields = self._as_read(deck.cards)
        self._port.report(link.STUB_UNLOADED, deck.shuffle, fields, standing=True)
        return tuple(deck.cards)

    def short_packet(self, index: int = 0) -> None:
        """The next packet with this index will come out one card short."""
        self._short_packets.add(index)

    def jam(self, deck: str | None = None) -> None:
        """Stop that deck, or the first one, until `clear_jam`. Its stub can still be unloaded."""
        stuck = next((inside for inside in self._decks if deck in (None, inside.name)), None)
        if stuck is None:
            raise CannotDo("that deck is not in the shuffler")
        stuck.jammed = True
        self._port.report(link.JAM, stuck.shuffle, standing=True)

    def clear_jam(self) -> None:
        self._port.withdraw(None, link.JAM)
        for deck in self._decks:
            deck.jammed = False
            if deck.state == "stalled":
                self._finish(deck)
        self._moved.set()

    def open_lid(self) -> None:
        self._port.report(link.LID_OPEN, 0, standing=True)

    def close_lid(self) -> None:
        self._port.withdraw(None, link.LID_OPEN)

    def power_cycle(self, *, serial: str | None = None) -> None:
        """It forgets its host, and keeps its cards. With `serial`, it is another machine."""
        self._port.end_session()
        self._port.serial = serial or self._port.serial

    def receive(self, data: bytes) -> None:
        self._port.receive(data)

    def _finish(self, deck: _Deck) -> None:
        if deck.jammed or deck.unloading:
            deck.state = "stalled"
            return
        deck.state = "ready"
        counts = Counter(deck.cards)
        fields = (
            link.text(deck.name)
            + bytes([len(deck.cards), deck.sort_mode])
            + link.cards(card for card in _FULL_DECK if not counts[card])
            + link.cards(card for card in _FULL_DECK if counts[card] > 1)
        )
        self._port.report(link.FINISHED, deck.shuffle, fields, standing=True)

    def _obey(self, kind: int, payload: bytes) -> int:
        if kind not in (link.RELEASE, link.UNLOAD) or len(payload) < 8 + (kind == link.RELEASE):
            return link.UNKNOWN_COMMAND
        shuffle = int.from_bytes(payload[:8])
        deck = next((d for d in self._decks + self._emptied if d.shuffle == shuffle), None)
        self._moved.set()
        if kind == link.RELEASE:
            sizes = tuple(payload[9 : 9 + payload[8]])
            return link.UNKNOWN_SHUFFLE if deck is None else self._release(deck, sizes)
        if deck is None:
            return link.UNKNOWN_SHUFFLE
        deck.unloading = True
        self._port.withdraw(shuffle, link.FINISHED)
        return link.DONE

    def _release(self, deck: _Deck, sizes: tuple[int, ...]) -> int:
        if deck.sizes is not None:
            return link.DONE if sizes == deck.sizes else link.CANNOT_DEAL
        if deck.state != "ready" or deck.unloading or 0 in sizes or sum(sizes) > len(deck.cards):
            return link.CANNOT_DEAL
        deck.sizes = sizes
        self._port.withdraw(deck.shuffle, link.FINISHED)
        while self._emptied:
            self._port.withdraw(self._emptied.pop().shuffle, link.PACKET_TAKEN, link.STUB_UNLOADED)
        return link.DONE

    def _in_tray(self, wanted: Offer) -> _Deck:
        if self.offering != wanted:
            raise CannotDo(f"no {wanted} is in the tray")
        return next(deck for deck in self._decks if deck.offer())

    def _as_read(self, cards: Sequence[str]) -> bytes:
        return link.cards(None if card in self.unreadable else card for card in cards)

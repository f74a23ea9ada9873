"""The table's two decks, and the dealer's side of whatever they are dealt from."""

import asyncio
import contextlib
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.world.felt import NEW_DECK
from upcard_sim.world.pace import DRAW, Pace

DECK_FAULTS = ("missing-card", "duplicate-card")
# The longest that a working shuffler takes to put out what was asked of it.
OFFER_S = 2.0


@dataclass(eq=False)
class Deck:
    """A `spoiled` deck is replaced by a new one when it is next gathered."""

    name: str
    cards: list[str] = field(default_factory=lambda: list(NEW_DECK), repr=False)
    last_order: Sequence[str] = field(default=(), repr=False)
    spoiled: bool = False

    def in_order(self, order: Sequence[str], rng: random.Random) -> list[str]:
        """That order of a whole deck, less this deck's missing cards and with its extra ones."""
        cards = [card for card in order if card in self.cards]
        for extra in self.cards[len(NEW_DECK) :]:
            cards.insert(rng.randint(0, len(cards)), extra)
        return cards


class CardSource:
    """Decks shuffled by hand. They are dealt from a shoe, which `on_draw` tells, or by hand.

    `rng` decides the order of the cards, and nothing else.
    """

    shuffles = False

    def __init__(
        self,
        rng: random.Random,
        pace: Pace,
        *,
        on_draw: Callable[[str], None] = lambda card: None,
        first_deck: int = 1,
    ) -> None:
        self.rng = rng
        self._pace = pace
        self._on_draw = on_draw
        self._names: Iterator[str] = (f"deck-{n}" for n in itertools.count(first_deck))
        self._spare = [self._new_deck(), self._new_deck()]
        self._loaded: list[Deck] = []
        self._out: list[Deck] = []
        self._live: Deck | None = None
        self._stub: list[str] = []

    @property
    def is_empty(self) -> bool:
        return not self._loaded

    @property
    def is_dealing(self) -> bool:
        """Part of the live deck has still to be unloaded."""
        return self._live in self._loaded

    @property
    def cards_left(self) -> int:
        return len(self._stub)

    @property
    def next_deck_is_new(self) -> bool:
        return not (self._loaded or self._spare)[0].last_order

    def by_hand(self) -> "CardSource":
        return CardSource(self.rng, self._pace)

    def next_deck(self) -> Deck:
        return self._loaded[0]

    def load(self, fault: str | None = None, *, decks: int = 2) -> None:
        """Fill it from the spare decks. `fault` is one of DECK_FAULTS, in the first of them."""
        while self._spare and len(self._loaded) < (decks if self.shuffles else 1):
            deck = self._spare.pop(0)
            if fault == "missing-card":
                deck.cards.remove(self.rng.choice(deck.cards))
            elif fault == "duplicate-card":
                deck.cards.append(self.rng.choice(deck.cards))
            deck.spoiled, fault = fault is not None, None
            self._loaded.append(deck)
            self._put_in(deck)

    def arrange(self, order: Sequence[str]) -> None:
        """The next deck goes live, in this order."""
        self._live = self._loaded.pop(0)
        self._live.last_order, self._stub = order, list(order)
        self._out.append(self._live)

    def shorten(self, packet: int) -> None:
        """Where the dealer counts the packets, a short one needs nothing of the machine."""

    async def take(self, count: int) -> list[str] | None:
        """The next packet, bottom card first, or None if none comes."""
        packet: list[str] = []
        while self._stub and len(packet) < count:
            if packet:
                await self._pace.move(DRAW)
            packet.append(self._stub.pop(0))
            self._on_draw(packet[-1])
        return packet

    async def take_stub(self, within_s: float) -> bool:
        return False

    def gather(self) -> None:
        """Square up the decks that are out on the table."""
        for deck in self._out:
            self._spare.append(self._new_deck() if deck.spoiled else deck)
        if self._live in self._out:
            self._live = None
        self._out.clear()

    def retire(self) -> None:
        """The deck that a hold is about: the live one, or between rounds the next."""
        if deck := self._live or next(iter(self._loaded), None):
            deck.spoiled = True

    def retire_all(self) -> None:
        self._spare = [self._new_deck() for _ in self._spare]
        for deck in self._loaded:
            deck.spoiled = True

    def _new_deck(self) -> Deck:
        return Deck(next(self._names))

    def _put_in(self, deck: Deck) -> None:
        pass


class ShufflerSource(CardSource):
    shuffles = True

    def __init__(self, rng: random.Random, pace: Pace, shuffler: Shuffler, first_deck: int) -> None:
        super().__init__(rng, pace, first_deck=first_deck)
        self.shuffler = shuffler

    def arrange(self, order: Sequence[str]) -> None:
        self._live = self._loaded[0]
        self._live.last_order, self._stub = order, []
        self.shuffler.arrange(order)

    def shorten(self, packet: int) -> None:
        self.shuffler.short_packet(packet)

    async def take(self, count: int) -> list[str] | None:
        """A dealer who has used up the packets makes up the last hand from the stub."""
        if self.is_dealing:
            await self._offered(OFFER_S, ("packet", "stub"))
            if self.shuffler.offering == "packet":
                return list(self.shuffler.take_packet())
            if not await self.take_stub(0):
                return None
        return await super().take(count)

    async def take_stub(self, within_s: float) -> bool:
        if not await self._offered(within_s, ("stub",)):
            return False
        self._stub = list(self.shuffler.take_stub())
        unloaded = [deck for deck in self._loaded if deck.name not in self.shuffler.decks]
        for deck in unloaded:
            if deck is not self._live:  # Shuffled, and unloaded whole.
                deck.last_order = tuple(self._stub)
        self._out += unloaded
        self._loaded = [deck for deck in self._loaded if deck.name in self.shuffler.decks]
        return True

    async def _offered(self, within_s: float, wanted: Sequence[str]) -> bool:
        if within_s and self.shuffler.offering not in wanted:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(within_s):
                    while await self.shuffler.offered() not in wanted:
                        await self._pace.move(DRAW)
        return self.shuffler.offering in wanted

    def _put_in(self, deck: Deck) -> None:
        self.shuffler.load(deck.name, self.rng.sample(deck.cards, len(deck.cards)))

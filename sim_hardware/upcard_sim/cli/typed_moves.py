"""Typed lines that move the chips and cards, for a rig that is served with no people at it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Collection

from upcard.game.cards import parse_cards
from upcard.game.money import parse_money
from upcard.round.places import Area
from upcard.table.settings.file import TableSettings
from upcard_config.errors import UserError
from upcard_config.problems import clip, match, printable, suggest
from upcard_sim.people import stacking
from upcard_sim.rig.card_sources import OFFER_S
from upcard_sim.rig.equipment import Equipment
from upcard_sim.rig.staff import STAFF
from upcard_sim.world.felt import card_spot
from upcard_sim.world.procedure import HAND

HELP = """\
chips SPOT AMOUNT    put chips on a spot such as seat1.ante; 0 clears it
load [CARDS]         load a deck, shuffled but for these first cards
deal PLACE [COUNT]   take a packet to seat1 to seat7, dealer or discard
stub                 unload the stub
clear                take every card and chip off the felt
scan CARDS           show cards to the scanner
badge ROLE           a dealer, supervisor or manager shows a badge or keys a PIN
press KEYS           lock, reveal, void, enter, clear or digits
lamps                list the lamps that are lit
unplug DEVICE        pull a device's cable
replug DEVICE        put it back
wait SECONDS         pause, in a script
quit                 stop"""

_KEYS = ("lock", "reveal", "void", "enter", "clear")
_LONGEST_WAIT_S = 3600


class Handler:
    def __init__(self, equipment: Equipment, table: TableSettings) -> None:
        self._equipment = equipment
        self._felt, self._source = equipment.felt, equipment.source
        rig = table.rules.rig
        self._bet_spots = sorted(spot for spot in rig.sensed if spot.use != Area.CARDS)
        self._places = [*(f"seat{n}" for n in range(1, rig.seats + 1)), "dealer", "discard"]
        self._verbs: dict[str, Callable[[str], Awaitable[str | None]]] = {
            "chips": self._chips,
            "load": self._load,
            "deal": self._deal,
            "stub": self._stub,
            "clear": self._clear,
            "scan": self._scan,
            "badge": self._badge,
            "press": self._press,
            "lamps": self._lamps,
            "unplug": self._unplug,
            "replug": self._replug,
            "wait": self._wait,
            "help": self._help,
        }

    async def obey(self, line: str) -> str:
        """What happened, or why nothing did."""
        verb, _, rest = " ".join(line.partition("#")[0].split()).partition(" ")
        if not verb:
            return ""
        try:
            return await self._verbs[_known(verb, self._verbs)](rest) or "ok"
        except (UserError, ValueError) as error:
            return printable(f"error: {error}")

    async def _chips(self, rest: str) -> None:
        name, _, amount = rest.partition(" ")
        spot, cents = _known(name, self._bet_spots), parse_money(amount)
        before = self._felt.chips(spot)
        try:
            self._felt.put_chips(spot, cents - before)
        except UserError:
            self._felt.put_chips(spot, before - cents)
            raise

    async def _load(self, rest: str) -> None:
        top = parse_cards(rest) if rest else ()
        if len(set(top)) < len(top):
            raise ValueError("a card is there twice. Remove one.")
        if not self._source.is_empty:
            raise ValueError("a deck is still in the shuffler. Unload its stub first.")
        self._source.gather()
        self._source.load(decks=1)
        self._source.arrange(stacking.stack({}, {}, self._source.rng, top=top))

    async def _deal(self, rest: str) -> str:
        name, _, count = rest.partition(" ")
        place = _known(name, self._places)
        if count not in ("", "1", "2", "3", "4", "5", "6"):
            raise ValueError("a packet has 1 to 6 cards.")
        if not (packet := await self._source.take(int(count or HAND))):
            raise ValueError("no cards came. Load a deck; a shuffler must also be told to release.")
        if place != "discard":
            self._felt.put_cards(card_spot(place), packet)
        return " ".join(packet)

    async def _stub(self, _: str) -> str:
        if self._source.shuffles and not await self._source.take_stub(OFFER_S):
            raise ValueError("the shuffler has not been told to unload.")
        return f"{self._source.cards_left} cards"

    async def _clear(self, _: str) -> None:
        self._felt.clear()

    async def _scan(self, rest: str) -> None:
        _need(await self._equipment.console.scan(parse_cards(rest)), "scanner")

    async def _badge(self, rest: str) -> None:
        members = {str(member.person.role): member for member in STAFF}
        shown = await self._equipment.console.identify(members[_known(rest, members)])
        _need(shown, "scanner or keypad")

    async def _press(self, rest: str) -> None:
        keys: list[str] = []
        for word in rest.split() or [""]:
            keys += list(word) if word.isascii() and word.isdigit() else [_known(word, _KEYS)]
        _need(all([await self._equipment.console.press(key) for key in keys]), "keypad")

    async def _lamps(self, _: str) -> str:
        return " ".join(sorted(self._equipment.lit)) or "none"

    async def _unplug(self, rest: str) -> None:
        self._equipment.unplug(_known(rest, self._equipment.cables))

    async def _replug(self, rest: str) -> None:
        self._equipment.replug(_known(rest, self._equipment.cables))

    async def _wait(self, rest: str) -> None:
        with contextlib.suppress(ValueError):
            if 0 <= (seconds := float(rest)) <= _LONGEST_WAIT_S:
                await asyncio.sleep(seconds)
                return
        raise ValueError(f"give a number of seconds, up to {_LONGEST_WAIT_S}.")

    async def _help(self, _: str) -> str:
        return HELP


def _known(name: str, known: Collection[str]) -> str:
    if found := match(name, known):
        return found
    raise ValueError(f'"{clip(name)}" is not known here. {suggest(name, known)}')


def _need(done: bool, device: str) -> None:
    if not done:
        raise ValueError(f"no {device} is plugged in.")

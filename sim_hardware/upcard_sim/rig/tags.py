"""The tags inside chips and cards, laid on the antennas as those move about the felt."""

from collections import defaultdict, deque
from collections.abc import Mapping

from upcard.game.money import format_money
from upcard_config.errors import UserError
from upcard_sim.devices.feig import Reader
from upcard_sim.world.felt import Felt

# How many chips of each value, in cents, a simulated casino has.
_BANK = {1: 40, 10: 40, 50: 20, 100: 120, 500: 160, 2500: 100, 10_000: 60, 50_000: 60, 500_000: 20}


def chip_bank() -> dict[str, int]:
    values = (cents for cents, count in _BANK.items() for _ in range(count))
    return {f"E000C0{number:010X}": cents for number, cents in enumerate(values, 1)}


class TaggedPieces:
    def __init__(self, felt: Felt) -> None:
        self._felt = felt
        self._antennas: dict[str, tuple[Reader, int]] = {}
        self._card_tags: dict[str, str] = {}
        self._values: dict[str, int] = {}
        self._tray: defaultdict[int, deque[str]] = defaultdict(deque)
        self._stacks: defaultdict[str, list[str]] = defaultdict(list)
        felt.watch(self._moved)

    def add_reader(
        self,
        reader: Reader,
        antennas: Mapping[str, int],
        chips: Mapping[str, int],
        cards: Mapping[str, str],
    ) -> None:
        self._antennas |= {spot: (reader, number) for spot, number in antennas.items()}
        self._card_tags |= {card: tag for tag, card in cards.items()}
        for tag, cents in chips.items():
            if tag not in self._values:
                self._values[tag] = cents
                self._tray[cents].append(tag)

    def _moved(self, spot: str) -> None:
        if spot not in self._antennas:
            return
        reader, antenna = self._antennas[spot]
        stack = self._stack_for(spot)
        near = (*self._felt.resting_cards(spot), *self._felt.passing_cards(spot))
        cards = {self._card_tags[card] for card in near}
        reader.lay(antenna, [*cards, *(stack if self._felt.resting_chips(spot) else ())])

    def _stack_for(self, spot: str) -> list[str]:
        """Chips that are added join the stack. Any other change makes a new one."""
        stack = self._stacks[spot]
        short = self._felt.chips(spot) - sum(self._values[tag] for tag in stack)
        if short < 0:
            while stack:
                tag = stack.pop()
                self._tray[self._values[tag]].append(tag)
            short = self._felt.chips(spot)
        for cents in sorted(self._tray, reverse=True) if short else ():
            while short >= cents and self._tray[cents]:
                stack.append(self._tray[cents].popleft())
                short -= cents
        if short:
            raise UserError(
                f"{spot}: the chip map has too few chips to make "
                f"{format_money(self._felt.chips(spot))}. Use a smaller amount."
            )
        return stack

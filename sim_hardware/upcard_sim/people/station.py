"""What everyone at one simulated table shares, and the small movements that they all make."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from upcard.game.rules import Game
from upcard.game.settlement import largest_play
from upcard.round.rules import Rules
from upcard_sim.people.terminal import Terminal
from upcard_sim.truth.rounds import Round
from upcard_sim.world import pace
from upcard_sim.world.felt import Felt
from upcard_sim.world.mistakes import AT_AN_EMPTY_SEAT


@dataclass
class Station:
    rules: Rules
    felt: Felt
    terminal: Terminal
    pace: pace.Pace
    round: Round = field(default_factory=Round)

    @property
    def game(self) -> Game:
        return self.rules.game

    @property
    def rng(self) -> random.Random:
        """Decides what people do. It never deals a card, so their behaviour cannot betray one."""
        return self.pace.rng

    def culprit(self) -> int:
        """The seat at which this round's mistake is made."""
        plan = self.round.plan
        if plan.mistake_seat is None:
            empty = [seat for seat in range(1, self.rules.rig.seats + 1) if seat not in plan.seats]
            seats = empty if plan.mistake in AT_AN_EMPTY_SEAT else plan.ante_seats()
            plan.mistake_seat = self.rng.choice(seats or sorted(plan.seats))
        return plan.mistake_seat

    def largest_multiple(self, hand: Sequence[str]) -> int:
        return largest_play(self.game, tuple(hand), 1, 3) if len(hand) == 5 else 1

    def lost_by_fold(self, bet: str) -> bool:
        """Queens Up stays on the felt, because it can still win."""
        return bet != "queens_up"

    async def set_chips(self, spot: str, cents: int) -> None:
        if self.felt.chips(spot) == cents:
            return
        await self.pace.move(pace.PLACE_CHIPS)
        await self._reach(spot)
        if (more := cents - self.felt.chips(spot)) > 0:
            self.felt.put_chips(spot, more)
        else:
            self.felt.take_chips(spot, -more)

    async def take_cards(self, spot: str) -> None:
        await self._reach(spot)
        self.felt.take_cards(spot)

    async def _reach(self, spot: str) -> None:
        """Nobody takes what is in another's hand, or reaches through an arm."""
        while self.felt.is_touched(spot):
            while self.felt.is_touched(spot):
                await self.pace.pause(pace.REACH.shortest_ms)
            await self.pace.linger(pace.REACH)

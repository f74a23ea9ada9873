"""What everyone at one simulated table shares, and the small movements that they all make."""

import asyncio
import random
from collections.abc import Coroutine
from dataclasses import dataclass, field

from upcard.contract.base import Role
from upcard.game.rules import Game
from upcard.round.rules import Rules
from upcard_sim.people.memory import Memory
from upcard_sim.people.terminal import Terminal
from upcard_sim.rig.staff import STAFF, Member
from upcard_sim.truth.rounds import Round
from upcard_sim.world import pace
from upcard_sim.world.felt import Felt
from upcard_sim.world.habits import Cast, Crowd, Spell, next_cast
from upcard_sim.world.mistakes import AT_AN_EMPTY_SEAT
from upcard_sim.world.purses import Purses


@dataclass
class Station:
    rules: Rules
    felt: Felt
    terminal: Terminal
    pace: pace.Pace
    purses: Purses
    round: Round = field(default_factory=Round)
    memory: Memory = field(default_factory=Memory)
    # Who is on duty, by role.
    crew: dict[Role, Member] = field(default_factory=lambda: {m.person.role: m for m in STAFF})
    # Folds that the dealer has begun to sweep.
    sweeping: int = 0
    # Where a crowd's hands and drinks are. They may outlast its last round.
    cluttered: list[str] = field(default_factory=list)
    # What people do of their own accord. The table runs it.
    tasks: asyncio.TaskGroup = field(default_factory=asyncio.TaskGroup)
    _handling: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _cast: Cast | None = None

    @property
    def game(self) -> Game:
        return self.rules.game

    @property
    def rng(self) -> random.Random:
        """Decides what people do. It never deals a card, so their behaviour cannot betray one."""
        return self.pace.rng

    @property
    def retrofit(self) -> bool:
        """No device gives out the cards, so the terminal cannot lead the deal."""
        return self.rules.rig.deals is None

    @property
    def still_dealing(self) -> bool:
        """Only a retrofit's terminal asks for decisions before the deal is over."""
        moves = self.round.moves_left
        return self.retrofit and (moves is None or bool(moves))

    @property
    def untidy(self) -> bool:
        return self.round.plan.crowd is not None

    @property
    def cast(self) -> Cast:
        """The people of an untidy round."""
        if self.round.cast is None:
            crowd = self.round.plan.crowd or Crowd()
            self.round.cast = next_cast(self._cast, crowd, self.rules.rig.seats, self.rng)
            self._cast = self.round.cast
        return self.round.cast

    @property
    def dealer_is_eager(self) -> bool:
        return self.cast.dealer.eager if self.untidy else self.round.plan.quick

    def chance(self, chance: float) -> bool:
        return self.rng.random() < chance

    async def spend(self, spell: Spell) -> None:
        await self.pace.pause(spell.draw_ms(self.rng))

    def meanwhile(self, doing: Coroutine[None, None, None]) -> asyncio.Task[None]:
        return self.tasks.create_task(doing)

    def handle(self, spot: str, doing: Coroutine[None, None, None]) -> None:
        """Somebody busies themselves with the spot's cards, until those are taken away."""
        self._stop_handling(spot)
        self._handling[spot] = self.meanwhile(doing)

    async def until_handled(self, spot: str) -> None:
        if spot in self._handling:
            await asyncio.wait([self._handling[spot]])

    def culprit(self) -> int:
        """The seat at which this round's mistake is made."""
        plan = self.round.plan
        if plan.mistake_seat is None:
            empty = [seat for seat in range(1, self.rules.rig.seats + 1) if seat not in plan.seats]
            seats = empty if plan.mistake in AT_AN_EMPTY_SEAT else plan.ante_seats()
            plan.mistake_seat = self.rng.choice(seats or sorted(plan.seats))
        return plan.mistake_seat

    def lost_by_fold(self, bet: str) -> bool:
        """Queens Up can still win. A progressive chip that was a bet has been racked."""
        return bet not in ("queens_up", "progressive", "play")

    async def set_chips(self, spot: str, cents: int) -> None:
        """The player's own doing, from the purse or into it."""
        if self.felt.chips(spot) == cents:
            return
        await self.reach_for_chips(spot)
        if (more := cents - self.felt.chips(spot)) > 0:
            self.purses.put_down(spot, more)
        else:
            self.purses.pick_up(spot, -more)

    def own_up(self, spot: str) -> None:
        """The player is asked for the bet, and puts back whatever was pulled."""
        if cents := self.round.pulled.pop(spot, 0):
            self.purses.put_down(spot, cents)

    async def sweep(self, spot: str) -> None:
        """The dealer's doing, into the rack."""
        if self.felt.chips(spot):
            await self.reach_for_chips(spot)
            self.memory.swept[spot] += self.felt.take_chips(spot)

    async def reach_for_chips(self, spot: str) -> None:
        await self.pace.move(pace.PLACE_CHIPS)
        await self._reach(spot)

    async def take_cards(self, spot: str) -> None:
        await self._reach(spot)
        self._stop_handling(spot)
        self.felt.take_cards(spot)

    def _stop_handling(self, spot: str) -> None:
        if doing := self._handling.pop(spot, None):
            doing.cancel()

    async def _reach(self, spot: str) -> None:
        """Nobody takes what is in another's hand, or reaches through an arm."""
        while self.felt.is_touched(spot):
            while self.felt.is_touched(spot):
                await self.pace.pause(pace.REACH.shortest_ms)
            await self.pace.linger(pace.REACH)

"""A round with seven seats in play, made one movement at a time, so that each can be timed."""

import asyncio
import random
from functools import partial

from upcard.contract.views import DealerState, Step
from upcard_sim.campaigns.bench.timing.stopwatch import Burst, Stopwatch
from upcard_sim.devices import shuffler_port
from upcard_sim.table import Table
from upcard_sim.truth import oracle
from upcard_sim.world.felt import DEALER, bet_spot, card_spot
from upcard_sim.world.procedure import HAND, route

SEATS = range(1, 8)
_STAKE_CENTS = 1000
# Longer than a poll cycle, so that a packet is seen to land before the next is taken.
_CARRY_S = 0.07


class TimedRound:
    def __init__(self, table: Table, watch: Stopwatch, luck: random.Random) -> None:
        if table.equipment.shuffler is None:
            raise TypeError("a timed round needs a shuffler")
        self._table, self._watch, self._luck = table, watch, luck
        self._felt, self._console = table.felt, table.equipment.console
        self._source, self._shuffler = table.equipment.source, table.equipment.shuffler
        self._timing = table.settings.rules.timing

    async def play(self) -> None:
        self._source.load()
        await self._bet()
        await self._table.terminal.until(lambda state: state.step.code == "lock", "a shuffle")
        await self._press("lock", "dealing")
        await self._deal()
        for seat in SEATS:
            await self._put_chips("chip", "play", seat)
        await self._press("reveal", "settling")
        await self._clear()

    async def _bet(self) -> None:
        for seat in SEATS:
            await self._put_chips("chip", "ante", seat)
        await self._put_chips("burst", "aces_up", *SEATS)

    async def _put_chips(self, kind: str, bet: str, *seats: int) -> None:
        def move() -> None:
            for seat in seats:
                self._felt.put_chips(bet_spot(seat, bet), _STAKE_CENTS)

        def shown(state: DealerState) -> bool:
            return all(_has_bet(state, seat, bet) for seat in seats)

        await self._watch.time(move, **{kind: (lambda burst: burst.news, shown)})

    async def _press(self, key: str, phase: str) -> None:
        """A press asks for a fresh poll, so what completes it is the last unit's reply."""
        await self._let_the_felt_rest()
        await self._watch.time(
            partial(self._console.keypads[0][1].press, key),
            key=(_is_key_down, lambda state: state.step.code == "wait" or state.phase == phase),
            **{
                key: (lambda burst: burst.is_poll_of(SEATS[-1]), lambda state: state.phase == phase)
            },
        )

    async def _deal(self) -> None:
        self._source.arrange(self._order_without_prizes())
        packet: list[str] = []

        def take() -> None:
            packet[:] = self._shuffler.take_packet()

        for number, move in enumerate(route(self._table.settings.rules.game, SEATS)):
            await self._shuffler.offered()
            before = self._table.terminal.state.step
            # The dealer takes two packets running, and the first changes nothing on the terminal.
            if number == len(SEATS):
                take()
            else:
                await self._watch.time(take, packet=(_is_packet, partial(_is_past, before)))
            cards = packet if move.keep is None else [packet[move.keep]]
            self._felt.put_cards(card_spot(move.place or DEALER), cards)
            await asyncio.sleep(_CARRY_S)
        await self._source.take_stub(self._table.terminal.patience_s)
        await self._table.terminal.until(lambda state: state.step.code == "scan-cards", "the stub")
        await self._let_the_felt_rest()
        scanner = self._console.scanners[0]
        await self._watch.time(
            partial(scanner.scan, scanner.codes[cards[0]]),
            scan=(lambda burst: burst.device == "scanner", lambda state: state.round.up_card),
        )

    def _order_without_prizes(self) -> list[str]:
        """A prize would stop the table for a supervisor."""
        deck = self._source.next_deck().cards
        while True:
            order = self._luck.sample(deck, len(deck))
            hands = (order[(seat - 1) * HAND : seat * HAND] for seat in SEATS)
            if all(oracle.strength(hand)[0] < oracle.STRAIGHT_FLUSH for hand in hands):
                return order

    async def _clear(self) -> None:
        self._felt.clear()
        self._source.gather()
        await self._table.terminal.until(lambda state: state.phase == "betting", "the close")

    async def _let_the_felt_rest(self) -> None:
        """Otherwise a result waits, on purpose, to be sure that the last change was no sleeve."""
        await asyncio.sleep(self._timing.brush_ms / 1000 + _CARRY_S)


def _has_bet(state: DealerState, seat: int, bet: str) -> bool:
    for view in state.round.seats:
        if view.seat == seat:
            return view.decision == "play" if bet == "play" else bet in (b.bet for b in view.bets)
    return False


def _is_past(step: Step, state: DealerState) -> bool:
    """Its words alone also change when the packet before is seen to land."""
    return (state.step.code, state.step.place) != (step.code, step.place)


def _is_key_down(burst: Burst) -> bool:
    return burst.device == "keypad" and any(burst.data)


def _is_packet(burst: Burst) -> bool:
    return burst.device == "shuffler" and burst.data[1] == shuffler_port.PACKET_TAKEN

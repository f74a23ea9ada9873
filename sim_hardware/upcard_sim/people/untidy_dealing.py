"""An untidy dealer's hands: one may take the next packet while the other still carries the last."""

import asyncio
from collections.abc import Sequence

from upcard_sim.people import card_play
from upcard_sim.people.dealing import land, may_deal
from upcard_sim.people.players import Players
from upcard_sim.people.station import Station
from upcard_sim.rig.card_sources import CardSource
from upcard_sim.truth.rounds import Landing
from upcard_sim.world import habits
from upcard_sim.world.felt import DEALER, card_spot, seat_place
from upcard_sim.world.procedure import HAND, DealMove

Carrying = asyncio.Task[None]


async def carry_on(at: Station, source: CardSource, players: Players) -> None:
    """Deal what is left of the route. At a hold no more is taken, but what is in hand lands."""
    moves, dealer = at.round.moves_left, at.cast.dealer
    last: Carrying | None = None
    async with asyncio.TaskGroup() as hands:
        players.seize_a_moment()
        await at.spend(dealer.reach)
        while moves and may_deal(at) and (cards := await source.take(moves[0].cards)) is not None:
            carry_ms = dealer.carry.draw_ms(at.rng)
            carrying = _carry(at, players, moves.popleft(), cards, carry_ms, last)
            before, last = last, hands.create_task(carrying)
            players.seize_a_moment()
            if at.chance(dealer.takes_early):
                await at.pace.pause(carry_ms * at.rng.uniform(0.3, 0.9))
                await _landed(before)
            else:
                await _landed(last)
                await at.spend(dealer.reach)
                if at.chance(dealer.talks):
                    await at.spend(habits.TALKING)


async def _landed(carrying: Carrying | None) -> None:
    if carrying:
        await asyncio.wait([carrying])


async def _carry(
    at: Station,
    players: Players,
    move: DealMove,
    cards: list[str],
    carry_ms: float,
    before: Carrying | None,
) -> None:
    dealer, now_s = at.cast.dealer, asyncio.get_running_loop().time
    taken_s = now_s()
    over = _slides_over(at, move.place)
    slide_ms = min(habits.SLIDING.draw_ms(at.rng), carry_ms) if over else 0.0
    await at.pace.pause(carry_ms - slide_ms)
    if at.chance(dealer.talks):
        await at.spend(habits.TALKING)
    if before and not before.done():
        await _landed(before)
        await at.spend(dealer.reach)
    if over:
        with at.felt.shaded(card_spot(over), cards):
            await at.pace.pause(slide_ms)
    if move.place is None or not cards:
        return
    spot = card_spot(move.place)
    staged = move.place in at.round.plan.beside
    beside = not at.felt.cards(spot) and (staged or at.chance(dealer.misses))
    at.round.landings.append(Landing(move.place, taken_s, now_s(), beside, over))
    if beside:
        at.felt.put_aside(spot)
    land(at, move, cards)
    if len(at.felt.cards(spot)) >= HAND:
        card_play.begin(at, move.place, players)


def _slides_over(at: Station, place: str | None) -> str | None:
    """The neighbouring seat whose card spot this packet crosses on its way, if any."""
    row: Sequence[str] = [seat_place(seat) for seat in at.cast.players]
    if place is None or place == DEALER or not at.chance(at.cast.dealer.slides):
        return None
    here = row.index(place)
    neighbours = [row[each] for each in (here - 1, here + 1) if 0 <= each < len(row)]
    return at.rng.choice(neighbours) if neighbours else None

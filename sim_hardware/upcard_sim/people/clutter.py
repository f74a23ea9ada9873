"""Hands, sleeves, drinks and phones: what an untidy crowd does to any spot, at any moment."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from upcard.contract.views import DealerState
from upcard.round.places import Spot
from upcard_sim.people.station import Station
from upcard_sim.world import habits
from upcard_sim.world.felt import DEALER, bet_spot, card_spot, seat_place

# How soon a change of crowd takes effect.
_REVIEW_MS = 1000


class _Urge(NamedTuple):
    per_ms: float
    spot: str
    does: Callable[[str], AbstractContextManager[None]]
    spell: habits.Spell


async def clutter(at: Station) -> None:
    """Until cancelled. Each urge comes at random, whatever the others and the round are doing."""
    cast: habits.Cast | None = None
    urges: list[_Urge] = []
    rates: list[float] = []
    while True:
        present = at.cast if at.untidy else None
        if present is not cast:
            cast = present
            urges = list(_urges(at, cast)) if cast else []
            rates = [urge.per_ms for urge in urges]
        wait_ms = at.rng.expovariate(sum(rates)) if any(rates) else _REVIEW_MS
        await at.pace.pause(min(wait_ms, _REVIEW_MS))
        if wait_ms < _REVIEW_MS and at.untidy:
            at.meanwhile(_give_in(at, at.rng.choices(urges, rates)[0]))


def _urges(at: Station, cast: habits.Cast) -> Iterator[_Urge]:
    felt = at.felt

    def cover(spot: str, per_ms: float, stays: float) -> Iterator[_Urge]:
        yield _Urge(per_ms * stays, spot, felt.shaded, habits.RESTING)
        yield _Urge(per_ms * (1 - stays), spot, felt.shaded, habits.PASSING)

    on_cards, stays = 1 / habits.CARD_SPOT_COVERED_MS, habits.STAYS_ON_A_CARD_SPOT
    yield from cover(card_spot(DEALER), cast.crowd.untidiness * on_cards, stays)
    bets = at.game.bets
    for seat, player in cast.players.items():
        rate = player.restless
        yield from cover(card_spot(seat_place(seat)), rate * on_cards, stays)
        for bet in bets:
            spot = bet_spot(seat, bet)
            yield from cover(spot, rate / habits.BET_SPOT_COVERED_MS, habits.STAYS_ON_A_BET_SPOT)
            yield _Urge(rate / habits.BET_RESTACKED_MS, spot, felt.lifted, habits.RESTACKING)
        ante = bet_spot(seat, "ante")
        yield _Urge(rate / habits.ANTE_NUDGED_MS, ante, felt.lifted, habits.NUDGED)


async def _give_in(at: Station, urge: _Urge) -> None:
    """It ends in its own time, or soon after somebody asks."""
    if urge.does == at.felt.lifted and not at.felt.chips(urge.spot):
        return
    now_s = asyncio.get_running_loop().time
    lasts_s = at.pace.seconds(urge.spell.draw_ms(at.rng))
    ends_s = now_s() + lasts_s
    at.cluttered.append(urge.spot)
    with urge.does(urge.spot):
        if await at.terminal.shows_within(lasts_s, lambda state: _is_asked(at, urge.spot, state)):
            obliging_s = at.pace.seconds(habits.OBLIGING.draw_ms(at.rng))
            await asyncio.sleep(min(obliging_s, ends_s - now_s()))
    at.cluttered.remove(urge.spot)


def _is_asked(at: Station, spot: str, state: DealerState) -> bool:
    """The terminal names the spot, or the dealer is watching the bets for a press."""
    if at.round.hands_off and not spot.endswith(".cards"):
        return True
    name = Spot.named(spot).words.lower()
    said = (state.step.text, state.notice or "", *(each.message for each in state.warnings))
    return any(name in text.lower() for text in said)

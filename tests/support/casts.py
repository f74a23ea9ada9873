"""Untidy people with habits of a test's choosing."""

import random
from dataclasses import replace

from upcard_sim.world.habits import Crowd, next_cast

CALM = Crowd(untidiness=0, supervisor_away=0)


def cast_the_round(table, *, players=None, **dealer):
    """The next round's people are calm, but for the dealer's habits and the players' given here."""
    cast = next_cast(None, CALM, table.settings.rules.rig.seats, random.Random(1))
    table.round.cast = replace(
        cast,
        dealer=replace(cast.dealer, **dealer),
        players={seat: replace(each, **players or {}) for seat, each in cast.players.items()},
    )

"""A real table at which seat 3 knows the dealer's cards, between two honest players."""

import random

from upcard.game.library import load_game
from upcard_sim.floor import virtual_floor
from upcard_sim.people.strategies import Cheat, Deal, best, reckless
from upcard_sim.virtual_time import run_virtual

ROUNDS = 60
PLAYERS = {2: best, 3: Cheat(), 4: reckless}


def play(folder, game="four-card-poker"):
    """Gives each round's deal. No stake is read, and no card number is entered."""
    rng = random.Random(game)
    deals = [Deal.shuffled(load_game(game), [*PLAYERS], rng) for _ in range(ROUNDS)]

    async def night():
        async with virtual_floor(folder, keep_log=False) as floor:
            table = await floor.add_table(game=game, pace=0.25)
            for deal in deals:
                await table.play(deal.plan(PLAYERS, rng))

    run_virtual(night())
    return deals

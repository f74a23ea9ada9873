import random

import pytest

from upcard_sim.world.slips import SLIPS, misdeal


@pytest.mark.parametrize("seats", [1, 2, 4, 7])
@pytest.mark.parametrize("count", [1, 2])
def test_a_misdeal_is_never_the_right_order_and_serves_nobody_twice(seats, count):
    rng = random.Random(1)
    row = [f"seat{number}" for number in range(1, 8)]
    places = (*row[:seats], "dealer")

    for _ in range(300):
        names, served = misdeal(places, row[seats:], count, rng)

        assert 1 <= len(names) <= count
        assert served != places
        assert "dealer" in served
        assert len(set(served)) == len(served) > 1


def test_every_slip_is_made():
    rng = random.Random(1)
    places = ("seat1", "seat3", "seat4", "seat6", "dealer")

    assert {misdeal(places, ["seat2"], 1, rng)[0][0] for _ in range(200)} == set(SLIPS)

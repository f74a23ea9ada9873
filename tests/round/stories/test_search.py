"""The search, against trying every order, on deals with touches at random."""

import random
from dataclasses import replace
from itertools import accumulate, permutations

import pytest

from upcard.round.places import Place
from upcard.round.rules import Habits, Timing
from upcard.round.state import Sight, Take, Touch
from upcard.round.stories import search as searching
from upcard.round.stories.costs import Scales
from upcard.round.stories.doubt import Doubt, doubts, first_to_ask
from upcard.round.stories.evidence import Evidence
from upcard.round.stories.search import Search

SEATS = [place for place in Place if place.seat]


def deal(seed, seats=3, strays=2, from_ms=0):
    rng = random.Random(seed)
    planned = (*sorted(rng.sample(SEATS, seats)), Place.DEALER)
    share = rng.choice((1, 2))
    taken = list(accumulate(rng.randint(300, 2000) for _ in range(seats + share + 1)))
    takes = tuple(Take(from_ms + ms, from_ms + ms, stub=ms == taken[-1]) for ms in taken)
    touches = []
    for place, take in zip(rng.sample(planned, len(planned)), takes, strict=False):
        others = (from_ms + rng.randrange(20_000) for _ in range(rng.randint(0, strays)))
        begins = sorted([take.at_ms + rng.randint(200, 1500), *others])
        for at_ms, next_ms in zip(begins, [*begins[1:], None], strict=True):
            ended_ms = next_ms and rng.randint(at_ms, next_ms)
            ended = ended_ms and Sight(False, ended_ms - 60, ended_ms)
            touches.append(Touch(place, Sight(True, at_ms - 60, at_ms), ended))
    now_ms = from_ms + 25_000
    return Evidence(planned, share, takes, seats + share, tuple(touches), frozenset(), {}, now_ms)


def search(evidence):
    return Search(evidence, Scales(evidence, Habits(), Timing()))


@pytest.mark.parametrize("seed", range(60))
def test_it_finds_every_order_that_is_close_at_that_order_s_own_cost(seed):
    evidence = deal(seed)
    found, whole = search(evidence).within(200)
    every = [search(evidence).story_of(order) for order in permutations(evidence.planned)]

    assert whole
    assert found[0].cost <= min(story.cost for story in every)
    close = [(story.cost, story.packets) for story in every if story.cost <= found[0].cost + 200]
    assert [each for each in close if each not in [story[:2] for story in found]] == []


@pytest.mark.parametrize("seed", range(20))
def test_a_card_strikes_out_just_the_stories_that_put_its_packet_elsewhere(seed):
    evidence = deal(seed)
    seat = evidence.planned[0]
    read = search(replace(evidence, read={1: seat}))

    assert {story.packets[seat] for story in read.within(500).found} == {1}
    for order in permutations(evidence.planned):
        story = search(evidence).story_of(order)
        assert read.story_of(order) == (story if story.packets[seat] == 1 else None)


@pytest.mark.parametrize("seed", range(10))
def test_the_time_of_day_makes_no_difference(seed):
    early, late = (search(deal(seed, from_ms=ms)).within(300) for ms in (1000, 1_800_000_000_000))

    assert [story[:2] for story in early.found] == [story[:2] for story in late.found]


def test_a_search_that_meets_its_bound_puts_every_hand_in_doubt(monkeypatch):
    monkeypatch.setattr(searching, "MOST_STEPS", 12)
    evidence = replace(deal(1, seats=7), touches=(), unwatched=frozenset(Place))
    weighed = search(evidence)
    close = weighed.within(115)

    assert not close.whole
    assert {Doubt([place]) for place in Place} <= doubts(close.found[0], close, evidence)


def test_the_fewest_hands_are_asked_for_and_only_those_that_matter():
    one, two, three, four = SEATS[:4]
    chain = {Doubt([one, two]), Doubt([two, three])}

    assert first_to_ask(chain, [three, two, one]) == two
    assert first_to_ask(chain, [three, one]) == three
    assert first_to_ask(chain, [four]) is None

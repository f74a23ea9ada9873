from bisect import bisect_left
from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upcard.game.cards import DECK, RANKS, SUITS, parse_card, parse_cards
from upcard.game.hands import (
    FIVE_CARD_CLASSES,
    class_of,
    five_card_rank,
    rate,
)

ORDER = [
    "high_card",
    "pair",
    "two_pair",
    "straight",
    "flush",
    "three_of_a_kind",
    "straight_flush",
    "four_of_a_kind",
]


def plain(four):
    """The rules as written, sharing nothing with the table's evaluator."""
    counts = Counter(RANKS.index(card[0]) for card in four)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    if ranks == [12, 2, 1, 0]:
        ranks = [2, 1, 0, -1]
    straight = len(ranks) == 4 and ranks[0] - ranks[3] == 3
    flush = len({card[1] for card in four}) == 1
    shape = sorted(counts.values())
    made = {
        "four_of_a_kind": shape == [4],
        "straight_flush": straight and flush,
        "three_of_a_kind": shape == [1, 3],
        "flush": flush,
        "straight": straight,
        "two_pair": shape == [2, 2],
        "pair": shape == [1, 1, 2],
        "high_card": True,
    }
    return max(ORDER.index(name) for name in made if made[name]), *ranks


def hands(size):
    return st.lists(st.sampled_from(DECK), min_size=size, max_size=size, unique=True)


def test_the_fast_evaluator_agrees_with_a_plain_one_on_every_five_card_hand():
    fours = {four: plain(four) for four in combinations(DECK, 4)}
    rising = sorted(set(fours.values()))  # Places in this are quicker to compare than its tuples.
    places = {four: bisect_left(rising, slow) for four, slow in fours.items()}
    found = {
        (max(map(places.__getitem__, combinations(hand, 4))), rate(hand)[0])
        for hand in combinations(DECK, 5)
    }
    pairs = {(rising[place], fast) for place, fast in found}

    # Some strengths, such as 6-4-3-2, are never the best four of five cards.
    ordered = sorted(pairs | {(slow, rate(four)[0]) for four, slow in fours.items()})
    assert len(ordered) == 2535
    assert all(low[0] < high[0] and low[1] < high[1] for low, high in pairwise(ordered))
    assert all(ORDER[slow[0]] == class_of(fast) for slow, fast in ordered)


@settings(max_examples=400)
@given(hands(5) | hands(6))
def test_the_best_four_are_the_plain_best(cards):
    strength, best = rate(cards)

    assert len(set(best)) == 4
    assert set(best) <= set(cards)
    assert plain(best) == max(map(plain, combinations(cards, 4)))
    assert rate(best)[0] == strength


@given(hands(5) | hands(6), st.data())
def test_the_order_of_the_cards_does_not_matter(cards, data):
    assert rate(data.draw(st.permutations(cards))) == rate(cards)


@given(hands(6), st.permutations(SUITS))
def test_suits_are_equal(cards, suits):
    renamed = [card[0] + suits[SUITS.index(card[1])] for card in cards]

    assert rate(renamed)[0] == rate(cards)[0]
    assert five_card_rank(renamed[:5]) == five_card_rank(cards[:5])


@pytest.mark.parametrize(
    ("cards", "name", "best"),
    [
        ("Ah 2d 3c 4s 9h", "straight", "4s 3c 2d Ah"),
        ("Kh Ad 2c 3s 9h", "high_card", "Ad Kh 9h 3s"),
        ("Ah 2h 3h 4h 5d", "straight_flush", "4h 3h 2h Ah"),
        ("7h 7d 7s 2s 2h Kc", "three_of_a_kind", "7d 7h 7s Kc"),
        ("2h 2d 9s 9c Kh Kd", "two_pair", "Kd Kh 9c 9s"),
    ],
)
def test_awkward_hands(cards, name, best):
    assert class_of(rate(cards.split())[0]) == name
    assert rate(cards.split())[1] == tuple(best.split())


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("Ts Js Qs Ks As", "royal_flush"),
        ("As 2s 3s 4s 5s", "straight_flush"),
        ("Qs Ks As 2s 3s", "flush"),
        ("Ah Kh Qh Jh 3c", "high_card"),
        ("7h 7d 7s Ks Kh", "full_house"),
    ],
)
def test_the_progressive_ranks_five_cards(cards, name):
    assert FIVE_CARD_CLASSES[five_card_rank(cards.split())] == name


@pytest.mark.parametrize("typed", ["Th", "10h", "TH", "th", "10♥", "T♡", "10♥\ufe0f", " 10H "])
def test_a_card_is_read_as_people_type_it(typed):
    assert parse_card(typed) == "Th"


def test_cards_are_separated_by_spaces_or_commas():
    assert parse_cards(" As,10♦ ,  2C\t9h,") == ("As", "Td", "2c", "9h")


@pytest.mark.parametrize("typed", ["", "1h", "11h", "Tx", "T", "AsKs"])
def test_what_is_not_a_card_is_refused(typed):
    with pytest.raises(ValueError, match="is not a card"):
        parse_card(typed)

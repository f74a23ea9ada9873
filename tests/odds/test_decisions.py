"""Each hand's exact prospects, against every dealer's hand counted one by one."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations
from math import comb

import numpy as np
import pytest

from upcard.game.cards import DECK
from upcard.game.hands import FLOORS, rate
from upcard.game.library import load_game
from upcard.odds import decisions as module
from upcard.odds.decisions import decisions
from upcard.odds.sets import Kinds, names, one_of_each_kind

FOUR_CARD, CRAZY = load_game("four-card-poker"), load_game("crazy-4-poker")


@pytest.fixture(scope="module")
def kinds():
    return Kinds()


def dealers_hands(kinds, hand, up_card):
    """The strength of each, found with no sweep, no renaming of suits and no exclusion."""
    rest = [place for place, card in enumerate(DECK) if card not in (*hand, up_card)]
    count = comb(len(rest), 5)
    fives = np.fromiter(chain.from_iterable(combinations(rest, 5)), np.int8).reshape(count, 5).T
    if up_card:
        fives = np.sort(np.vstack([fives, np.full(count, DECK.index(up_card), np.int8)]), axis=0)
    return kinds.strength(fives)


@pytest.mark.parametrize(
    ("hand", "up_card", "bonus"),
    [("2c 2h 9h Jh Kd", "Ah", 0), ("7s 7d 7h 3s Qs", "4s", 2)],
)
def test_a_hand_against_an_up_card_is_worth_what_every_deal_sums_to(kinds, hand, up_card, bonus):
    hand = hand.split()
    dealers, strength = dealers_hands(kinds, hand, up_card), rate(hand)[0]
    wins = int((dealers <= strength).sum())  # The player wins a tie.

    prospect = decisions(FOUR_CARD).prospect(hand, up_card)

    assert (prospect.deals, prospect.weaker + prospect.tied) == (len(dealers), wins)
    assert prospect.tied == (dealers == strength).sum()
    assert prospect.value(0) == -1
    for multiple in (1, Fraction(3, 2), 3):
        each = Fraction(2 * wins - len(dealers), len(dealers))
        assert prospect.value(multiple) == (1 + multiple) * each + bonus


def test_a_hand_below_the_qualifier_is_worth_what_every_deal_sums_to(kinds):
    hand = ["Qs", "Jd", "8d", "5d", "2c"]
    dealers = dealers_hands(kinds, hand, None)
    short = Fraction(int((dealers < FLOORS["king_high"]).sum()), len(dealers))

    prospect = decisions(CRAZY).prospect(hand)

    assert Fraction(prospect.unqualified, prospect.deals) == short
    assert prospect.value(0) == -2
    # Against a dealer who does not qualify only the Play wins. Otherwise all three bets lose.
    assert prospect.value(1) == short - 3 * (1 - short)
    assert (prospect.best, prospect.cost(0)) == (0, 0)
    assert prospect.cost(None) == prospect.cost(1) == -2 - prospect.value(1)


def test_best_play_of_every_hand_comes_to_the_house_edge(shipped_tally):
    hands, counts = one_of_each_kind(5)
    chosen = Counter()
    for hand, count in zip(names(hands), counts.tolist(), strict=True):
        prospect = decisions(CRAZY).prospect(hand)
        chosen[prospect.best] += count * prospect.deals

    expected = shipped_tally("crazy-4-poker").choices
    assert chosen == {multiple: each.deals for (_, multiple), each in expected.items()}


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    made = []
    table = np.arange(3, dtype=np.int64), np.full((3, 1, 2), 0x01020304, np.int32)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(module, "_count", lambda *key: made.append(key) or table)
    counts = module._counts.__wrapped__

    counts(5, False, 0), counts(5, False, 0)
    assert len(made) == 1
    (path,) = (tmp_path / "upcard").iterdir()
    path.write_bytes(path.read_bytes().replace(b"\4\3\2\1", b"\5\3\2\1", 1))

    assert (counts(5, False, 0)[1] == table[1]).all()
    assert len(made) == 2


@pytest.mark.parametrize("header", [b"(300, 42, 2)", b"(300, 52, 2("])
def test_a_cache_whose_damage_would_end_its_reading_early_is_made_again(
    tmp_path, monkeypatch, header
):
    table = np.arange(300), np.arange(300 * 52 * 2, dtype=np.int32).reshape(300, 52, 2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(module, "_count", lambda *key: table)
    counts = module._counts.__wrapped__
    counts(6, True, 0)
    (path,) = (tmp_path / "upcard").iterdir()
    path.write_bytes(path.read_bytes().replace(b"(300, 52, 2)", header))

    assert np.array_equal(counts(6, True, 0)[1], table[1])

from upcard.odds.frequencies import class_counts, five_card_counts, strength_counts


def test_the_best_four_of_five_and_of_six_cards():
    five, six = class_counts(5), class_counts(6)

    assert {name: (five[name], six[name]) for name in five} == {
        "four_of_a_kind": (624, 14_664),
        "straight_flush": (2_072, 47_752),
        "three_of_a_kind": (58_656, 897_616),
        "flush": (114_616, 2_245_352),
        "straight": (101_808, 1_744_080),
        "two_pair": (123_552, 2_342_736),
        "pair": (1_047_552, 8_194_320),
        "high_card": (1_150_080, 4_872_000),
    }
    assert len(strength_counts(4)) == 2535


def test_five_card_poker_hands():
    assert five_card_counts() == {
        "royal_flush": 4,
        "straight_flush": 36,
        "four_of_a_kind": 624,
        "full_house": 3_744,
        "flush": 5_108,
        "straight": 10_200,
        "three_of_a_kind": 54_912,
        "two_pair": 123_552,
        "pair": 1_098_240,
        "high_card": 1_302_540,
    }

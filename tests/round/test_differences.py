from upcard.game.library import SHIPPED, load_game
from upcard.round.differences import differences
from upcard.table.settings.file import check_edition

GAME = (SHIPPED / "four-card-poker.toml").read_text()
ANTE = "[limits.ante]\nminimum = 5\nmaximum = 500\n"


def test_the_same_rules_in_other_words_do_not_differ():
    respelt = check_edition(ANTE.replace("5\n", '"5.00"\n'), "# Approved.\n" + GAME)

    assert differences(check_edition(ANTE, GAME), respelt) == []


def test_each_difference_has_its_old_and_new_values():
    old = check_edition(ANTE, GAME)
    new = check_edition(
        ANTE.replace("5\n", "25\n")
        + 'highest = 1000\n[awards]\nverify_above = 100\n[deviations.late-bet]\nlevel = "warn"',
        "payout_cap = 50000\n" + GAME.replace("\nflush = 5", "\nflush = 4"),
    )

    assert differences(old, new) == [
        ("Game: payout_cap", "none", "50,000.00"),
        ("Aces Up pays: Flush", "5 to 1", "4 to 1"),
        ("Ante limits: minimum", "5.00", "25.00"),
        ("Ante limits: highest", "none", "1,000.00"),
        ("Awards: verify_above", "5,000.00", "100.00"),
        ("Deviations: late-bet.level", "none", "warn"),
    ]


def test_a_bet_that_goes_is_told_line_by_line():
    found = differences(load_game("four-card-poker"), load_game("crazy-4-poker"))

    assert ("Aces Up pays: Flush", "5 to 1", "none") in found
    assert ("Super Bonus: on_fold", "none", "lose") in found

import json
from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import comb, sqrt

import numpy as np
import pytest
from click.testing import CliRunner

from tests.game.house_rules import CRAZY, FOUR_CARD, LEVELS, edited
from upcard.cli.main import main
from upcard.game.cards import DECK
from upcard.game.hands import FLOORS, rate
from upcard.game.library import load_game, shipped_games
from upcard.odds.best_play import tally_deals
from upcard.odds.edges import SHIPPED_EDGES, house_edges
from upcard.odds.frequencies import five_card_counts, strength_counts
from upcard.odds.printing import as_text
from upcard.odds.progressive import ProgressiveOdds
from upcard.odds.sets import Kinds, five_card_ranks, one_of_each_kind
from upcard.odds.sheet import make_sheet
from upcard.odds.sweep import DealerHands, Sweep, Vantages
from upcard.odds.tally import FOLD

PUSH = "crazy-4-poker-push"
HANDS = 2_598_960
BAD_BEAT = Fraction(5_313_167_645_088, 27_906_522_724_080)
QUEENS_UP = Fraction(79_544, HANDS)
PUBLISHED = {
    FOUR_CARD: {
        "ante": Fraction(4_667_956_789_584, 167_439_136_344_480),
        "aces_up": Fraction(101_144, HANDS),
        "bad_beat": BAD_BEAT,
    },
    CRAZY: {"ante": Fraction(136_297_648_164, 3_986_646_103_440), "queens_up": QUEENS_UP},
    PUSH: {"ante": Fraction(-1_456_222_901_796, 3_986_646_103_440), "queens_up": QUEENS_UP},
}
PUBLISHED[LEVELS] = PUBLISHED[FOUR_CARD]


@pytest.mark.parametrize("name", shipped_games())
def test_the_published_edges_and_the_shipped_ones_are_recomputed(shipped_tally, name, monkeypatch):
    game = load_game(name)
    sheet = make_sheet(game, shipped_tally(name))
    computed = {bet: odds.figures.house_edge for bet, odds in sheet.side_bets.items()}
    computed["ante"] = sheet.base.figures.house_edge
    monkeypatch.setattr("sys.executable", "/a/shipped/game/needs/no/subprocess")

    assert house_edges(game, seed_cents=None, cache_dir=None) == computed
    assert {bet: computed[bet] for bet in PUBLISHED[name]} == PUBLISHED[name]
    assert sum(sheet.base.returns.values()) == -computed["ante"]
    assert len(list(SHIPPED_EDGES.iterdir())) == len(set(shipped_games()) - {LEVELS})


def test_the_bad_beat_when_ties_lose_or_push(shipped_tally, tmp_path):
    def figures(tie):
        game = load_game(edited(tmp_path, FOUR_CARD, ('tie = "pay"', f'tie = "{tie}"')))
        return make_sheet(game, shipped_tally(FOUR_CARD)).side_bets["bad_beat"].figures

    lose, push = figures("lose"), figures("push")
    ties = next(row for row in push.rows if row.key == "push")

    assert lose.house_edge == Fraction(5_434_012_356_072, 27_906_522_724_080)
    assert push.house_edge == lose.house_edge - push.probability(ties)


def test_suit_symmetry_leaves_134_459_players_hands():
    sets, counts = one_of_each_kind(5)

    assert (sets.shape[1], counts.sum()) == (134_459, HANDS)


def test_the_hands_that_stand_for_all_have_the_strengths_and_ranks_of_all():
    sets, counts = one_of_each_kind(5)
    strengths, ranks = Counter(), np.bincount(five_card_ranks(sets), counts)
    for strength, count in zip(Kinds().strength(sets).tolist(), counts.tolist(), strict=True):
        strengths[strength] += count

    assert strengths == strength_counts(5)
    assert ranks.tolist() == [*five_card_counts().values()][::-1]


def test_the_sweep_agrees_with_dealing_every_hand_behind_one_up_card():
    player, up = ["9c", "Jc", "9h", "Qh", "Ts"], "Kc"
    strength = rate(player)[0]
    unseen = [card for card in DECK if card not in (*player, up)]
    weaker = sum(rate((up, *rest))[0] < strength for rest in combinations(unseen, 5))

    kinds = Kinds()
    sweep = Sweep(kinds, DealerHands(kinds, 6))
    sweep.advance(strength)
    vantage = Vantages(kinds, 6, True).of(
        np.array([[DECK.index(card)] for card in player], np.int8)
    )

    assert vantage.weaker(sweep.containing, strength)[0, DECK.index(up)] == weaker


@pytest.mark.parametrize("up_card", [False, True])
def test_a_game_that_mixes_the_rules_of_both(tmp_path, up_card):
    """Checked against counts that come from rank patterns, not from the sweep."""
    extras = (
        '[showdown.qualifier]\nhand = "pair_of_eights"\nante = "push"\nplay = "win"\n'
        '[super_bonus]\non_fold = "stand"\notherwise = "push-unless-beaten"\n'
        'pays = { flush = "6 to 5" }\n[play]'
    )
    edits = ("[play]", extras), ("up_card = true", f"up_card = {str(up_card).lower()}")
    game = load_game(edited(tmp_path, FOUR_CARD, *edits))
    tally = tally_deals(game)
    deals = tally.endings.total()
    players, unqualified = Counter(), 0
    for ending, count in tally.endings.items():
        players[ending.player] += count
        unqualified += count * (ending.duel(game).contest == "dealer_unqualified")
    dealt = {s: n * deals // HANDS for s, n in strength_counts(5).items()}
    low = sum(n for s, n in strength_counts(6).items() if s < FLOORS["pair_of_eights"])

    assert deals == HANDS * comb(47, 6) * (6 if up_card else 1)
    assert _by_name(players) == _by_name(dealt)
    assert Fraction(unqualified, deals) == Fraction(low, comb(52, 6))
    assert make_sheet(game, tally).side_bets["bad_beat"].figures.house_edge == BAD_BEAT


def _by_name(counts):
    named = Counter()
    for strength, count in counts.items():
        named[max(floor for floor in FLOORS.values() if floor <= strength)] += count
    return named


def test_a_house_so_harsh_that_best_play_folds_winning_side_bets(tmp_path):
    edits = [
        ("multiples = [1, 2, 3]", "multiples = [10]"),
        ("pair_of_aces = 1", "pair = 1"),
        ("up_card = true", "up_card = false"),
    ]
    game = load_game(edited(tmp_path, FOUR_CARD, *edits))
    sheet = make_sheet(game, tally_deals(game))
    aces_up = sheet.side_bets["aces_up"]
    high_cards = Fraction(1_150_080, HANDS)

    # Each pair that is folded turns a win of one unit into a loss of one.
    folded_pairs = sheet.base.decisions[FOLD] - high_cards
    assert folded_pairs > 0
    assert aces_up.edge_at_best_play == aces_up.figures.house_edge + 2 * folded_pairs


def test_a_super_bonus_that_stands_after_a_fold_makes_folding_better(tmp_path, shipped_tally):
    game = load_game(edited(tmp_path, CRAZY, ('on_fold = "lose"', 'on_fold = "stand"')))
    usual = make_sheet(load_game(CRAZY), shipped_tally(CRAZY)).base
    kinder = make_sheet(game, tally_deals(game)).base

    assert kinder.decisions[FOLD] > usual.decisions[FOLD]
    assert kinder.figures.house_edge < usual.figures.house_edge


def test_the_progressive_and_its_break_even_meter():
    odds = ProgressiveOdds(load_game(CRAZY).progressive)

    assert f"{float(odds.fixed_return):.4%}" == "53.0569%"
    assert f"{float(odds.house_edge(0) - odds.house_edge(1_000_000)):.4%}" == "2.9242%"
    assert odds.envy_return == Fraction(4 * 1000 + 36 * 300, HANDS)
    assert odds.house_edge(odds.break_even()) <= 0 < odds.house_edge(odds.break_even() - 1)


def test_a_progressive_with_no_share_of_the_meter_never_breaks_even(tmp_path):
    game = load_game(edited(tmp_path, CRAZY, ('"100%"', "5000"), ('"10%"', "500")))

    assert ProgressiveOdds(game.progressive).break_even() is None


def test_the_printed_sheet(shipped_tally):
    def words(name):
        return " ".join(as_text(make_sheet(load_game(name), shipped_tally(name))).split())

    assert "Exactly 4,667,956,789,584 / 167,439,136,344,480" in words(FOUR_CARD)
    assert "Pair of aces 1 to 1 81,096 0.031203250531 +0.03120325" in words(FOUR_CARD)
    assert "Warning" not in words(FOUR_CARD)
    assert "Warning: Base game, per Ante: the player has the edge." in words(PUSH)


def test_the_command_computes_an_operators_own_paytable(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    path = edited(
        tmp_path, CRAZY, ("four_aces = 200", "four_aces = 100"), ("flush = 4", "flush = 5")
    )

    result = CliRunner().invoke(main, ["odds", str(path), "--json", "--meter", "200,000"])

    bets = json.loads(result.stdout)["bets"]
    assert bets["ante"]["house_edge"] == float(PUBLISHED[CRAZY]["ante"] + Fraction(4800, HANDS))
    assert bets["ante"]["fold_rate"] + sum(bets["ante"]["play_rates"].values()) == pytest.approx(1)
    queens_up = bets["queens_up"]
    assert Fraction(queens_up["house_edge_exact"]) == QUEENS_UP - Fraction(114_616, HANDS)
    mean = -queens_up["house_edge"]
    spread = sum(line["probability"] * (line["net"] - mean) ** 2 for line in queens_up["lines"])
    assert queens_up["standard_deviation"] == pytest.approx(sqrt(spread))
    assert queens_up["hit_rate"] == 644_244 / HANDS
    assert bets["progressive"]["house_edge"] < 0
    assert bets["progressive"]["break_even_meter"] == 16_053_055

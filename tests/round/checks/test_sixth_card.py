import pytest

from tests.support.core import Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Handling, Procedure


def dealt(**how):
    core = Core(**how)
    core.lock(3)
    core.serve()
    return core


@pytest.mark.parametrize(
    ("method", "index"),
    [("bottom-of-second", 10), ("top-of-second", 14), ("single-card", 10), ("packet-of-six", 10)],
)
def test_each_house_has_its_own_sixth_card(method, index):
    core = dealt(deal={"sixth_card": method})
    assert core.view.up_card is None

    core.give(inputs.Scan(core.order[index]))

    assert core.grades["sixth-card"] == "verified"
    assert core.view.up_card == core.order[index]
    assert core.state.round.deal.hands["dealer"] == (*core.order[5:10], core.order[index])


@pytest.mark.parametrize(
    ("index", "words", "rulings"),
    [
        (14, "The top card of the second packet", ("void", "play-as-dealt")),
        (12, "A middle card of the second packet", ("void", "play-as-dealt")),
        (5, "reversed", ("void",)),
    ],
)
def test_a_wrong_sixth_card_is_held_and_explained(index, words, rulings):
    core = dealt()
    core.give(inputs.Scan(core.order[index]))

    assert (core.holds, core.offered) == (["wrong-sixth-card"], rulings)
    assert words in core.step.text
    assert (core.state.phase, core.view.up_card) == ("dealing", None)


def test_played_as_dealt_the_dealer_keeps_the_card_that_was_turned():
    core = dealt()
    core.give(inputs.Scan(core.order[14]))
    core.rule("play-as-dealt")
    core.play(3)
    core.reveal()

    assert core.view.dealer.cards == (*core.order[5:10], core.order[14])


def test_scanning_the_right_card_after_the_wrong_one_clears_nothing():
    core = dealt()
    core.give(inputs.Scan(core.order[14]))
    core.give(inputs.Scan(core.order[10]))

    assert core.holds == ["wrong-sixth-card"]


def test_no_scan_holds_at_the_deadline_and_resuming_gives_the_time_again():
    core = dealt()
    core.wait(30_000)
    assert core.holds == ["no-sixth-card"]

    core.rule("resume")
    core.wait(29_000)
    core.give(inputs.Scan(core.order[10]))
    assert (core.holds, core.state.phase) == ([], "deciding")


def test_a_mistyped_card_can_be_keyed_again_and_is_then_only_attested():
    core = dealt(procedure=Procedure(up_card="key"))
    core.command(do.KeyCards(cards=(core.order[40],)))
    assert core.holds == ["unknown-sixth-card"]

    core.rule("resume")
    assert core.step.code == "key-cards"
    core.command(do.KeyCards(cards=(core.order[10],)))
    assert core.grades["sixth-card"] == "attested"


@pytest.mark.parametrize("up_card", [True, False])
@pytest.mark.parametrize("method", ["bottom-of-second", "top-of-second"])
@pytest.mark.parametrize(
    ("index", "rulings"), [(7, ("void", "resume")), (12, ("void", "play-as-dealt", "resume"))]
)
def test_another_of_the_dealers_cards_keyed_in_error_is_keyed_again(
    index, rulings, method, up_card
):
    core = dealt(
        procedure=Procedure(up_card="key"), deal={"sixth_card": method, "up_card": up_card}
    )
    sixth = core.order[10 if method == "bottom-of-second" else 14]
    if not up_card:
        core.play(3)
        core.reveal()
    core.command(do.KeyCards(cards=(core.order[index],)))
    assert (core.holds, core.offered) == (["wrong-sixth-card"], rulings)
    assert core.refusal(do.KeyCards(cards=(sixth,))).code == "held"

    core.rule("resume")
    assert (core.step.code, core.view.up_card, core.view.dealer) == ("key-cards", None, None)
    core.command(do.KeyCards(cards=(sixth,)))
    if up_card:
        core.play(3)
        core.reveal()
    assert core.view.dealer.cards == (*core.order[5:10], sixth)
    assert (core.grades["sixth-card"], core.grades["order"]) == ("attested", "verified")
    assert core.replayed() == core.state


def test_a_hole_card_that_really_is_up_holds_again_and_stays_a_mismatch():
    core = dealt(procedure=Procedure(up_card="key"))
    for ruling in ("resume", "void"):
        core.command(do.KeyCards(cards=(core.order[5],)))
        core.rule(ruling)

    assert (core.raised, core.grades["sixth-card"]) == (["wrong-sixth-card"] * 2, "mismatch")


def test_a_keyed_hole_card_that_the_house_lets_pass_gives_no_results():
    lenient = {"wrong-sixth-card": Handling(level="warn")}
    core = dealt(procedure=Procedure(up_card="key"), deviations=lenient)
    core.command(do.KeyCards(cards=(core.order[5],)))

    assert (core.state.phase, core.view.unverified) == ("deciding", True)


@pytest.mark.parametrize(("draw", "step"), [(9, "key-cards"), (10, "decisions")])
def test_only_a_sampled_round_asks_for_the_card(draw, step):
    core = Core(procedure=Procedure(up_card="sample", sample_percent=10))
    core.cover("seat3.ante")
    core.give(inputs.Commanded(do.Lock(), draw=draw))
    core.lock()
    core.serve()

    assert core.step.code == step


def test_a_face_down_sixth_card_is_scanned_after_the_reveal_and_before_any_result():
    core = dealt(deal={"up_card": False})
    core.play(3)
    core.reveal()
    assert (core.step.code, core.view.dealer) == ("scan-cards", None)

    core.give(inputs.Scan(core.order[14]))
    assert (core.holds, core.view.dealer) == (["wrong-sixth-card"], None)


def test_a_required_showdown_proves_each_hand_before_the_results():
    core = Core(game="crazy-4-poker", procedure=Procedure(showdown="all"))
    core.play_to_results(2)
    for card in core.packets[1]:
        core.give(inputs.Scan(card))
    assert (core.step.place, core.view.dealer) == ("seat2", None)

    core.command(do.KeyCards(cards=core.packets[0]))
    assert core.view.dealer.cards == core.packets[1]
    core.collect(2)
    assert core.grades["hands"] == "attested"


def test_a_showdown_scan_finds_a_swapped_card():
    core = Core()
    core.play_to_results(1, 2)
    core.command(do.ScanHand(place="seat1"))
    for card in (*core.packets[0][:4], core.packets[1][0]):
        core.give(inputs.Scan(card))
    assert (core.holds, core.offered) == (["card-swap"], ("void", "kill-hand"))

    core.rule("kill-hand")
    assert (core.seat(1).outcome, core.seat(1).hand) == ("dead", None)

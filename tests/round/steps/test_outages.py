"""News that comes during a hold, and sensors that fail after they have spoken."""

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs


def test_a_deck_reloaded_during_a_restart_closes_its_round_once_play_resumes():
    core = Core(rig="basic")
    core.play_to_results(1)
    core.start(blind_ms=5000)
    core.shuffle("red")
    core.rule("resume")
    core.wait(2500)

    assert (core.state.phase, core.state.number) == ("betting", 2)


def test_the_other_deck_being_ready_closes_no_round():
    core = Core(rig="basic")
    core.play_to_results(1)
    core.shuffle("blue")
    core.wait(2500)

    assert core.state.phase == "settling"


def test_decks_cannot_be_changed_while_the_shuffler_is_unheard():
    core = Core()
    core.give(inputs.DeviceHealth("source", False, "Unplugged."))

    assert core.refusal(do.ChangeDecks(), SUPERVISOR).code == "no-shuffler"


def read(core, place, cards):
    core.give(inputs.CardTags(f"{place}.cards", cards, core.now_ms))


def hands_grade(*, antenna_returns):
    core = Core(rig="rfid")
    core.lock(1)
    core.deal()
    hands = core.state.round.deal.hands
    for place, cards in hands.items():
        read(core, place, cards)
    read(core, "seat1", None)
    if antenna_returns:
        read(core, "seat1", hands["seat1"])
    core.play(1)
    core.reveal()
    core.collect(1)
    assert core.replayed() == core.state
    return core.grades["hands"]


def test_a_hand_whose_antenna_fails_before_the_reveal_is_not_verified():
    assert hands_grade(antenna_returns=False) == "assumed"


def test_it_is_verified_again_once_the_antenna_reads_it():
    assert hands_grade(antenna_returns=True) == "verified"

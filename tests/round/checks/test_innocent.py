"""Things that honest dealers and players do, which must not stop a table."""

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Procedure
from upcard.round.values import Packet


def test_a_long_wait_before_the_first_packet_voids_nothing():
    core = Core()
    core.lock(1)
    core.wait(300_000)
    core.deal()

    assert (core.raised, core.grades["order"]) == ([], "verified")


def test_counting_the_stub_does_not_use_up_the_time_for_the_up_card():
    core = Core(rig="shoe", procedure=Procedure(stub_count_every=1, up_card="key"))
    core.lock(1)
    core.serve()
    core.wait(45_000)
    core.command(do.CountStub(count=37))
    core.wait(20_000)
    assert (core.raised, core.step.code) == ([], "key-cards")

    core.wait(20_000)
    assert core.holds == ["no-sixth-card"]


def test_a_jam_once_the_deck_is_out_has_nothing_to_void():
    core = Core()
    core.lock(1)
    core.serve()
    core.give(inputs.DeviceAlarm("source", "jam", "", None))

    assert (core.raised, core.step.code) == (["shuffle-jam"], "scan-cards")


def test_scanning_an_up_card_that_was_not_asked_for_exposes_nothing():
    core = Core(procedure=Procedure(up_card="unchecked"))
    core.lock(1)
    core.deal()
    core.give(inputs.Scan(core.order[10]))
    assert core.raised == []

    core.give(inputs.Scan(core.order[9]))
    assert core.holds == ["exposed-card"]


def test_a_scan_that_overtakes_the_reveal_exposes_nothing():
    core = Core(game="crazy-4-poker", procedure=Procedure(showdown="dealer"))
    core.lock(1)
    core.deal()
    core.play(1)
    core.command(do.Reveal())
    core.give(inputs.Scan(core.order[5]))
    core.reveal()

    assert (core.raised, core.step.text) == ([], "Scan your 5 cards.")


def test_the_last_card_of_a_hand_read_twice_is_not_the_first_of_the_next():
    core = Core(game="crazy-4-poker", procedure=Procedure(showdown="all"))
    core.play_to_results(1)
    dealers, players = core.order[5:10], core.order[:5]
    for card in (*dealers, dealers[-1], *players):
        core.give(inputs.Scan(card))

    assert (core.raised, core.step.code) == ([], "pay")


def test_winnings_left_from_the_last_round_are_not_an_overpayment():
    core = Core(rig="rfid")
    core.cover("seat1.payout", cents=5000)
    core.play_to_results(1, stacked="As Ad 9c 6h 2s Kc 9d 7c 5d 3c 2d")
    core.cover("seat1.payout", cents=7000)
    core.collect(1)

    assert (core.raised, core.grades["payouts"]) == ([], "inconclusive")


def test_the_terminal_stops_asking_for_a_deck_that_the_shuffler_never_gives_back():
    core = Core()
    core.command(do.ChangeDecks(), SUPERVISOR)
    core.shuffle("blue")
    core.play_to_results(1)
    core.collect(1)

    assert core.step.code == "load-deck"


def test_a_hand_on_an_empty_seat_while_the_dealer_takes_both_packets_together():
    core = Core()
    core.lock(1)
    core.cover("seat5.cards")
    core.take()
    core.land("seat1")
    core.wait(1000)
    core.clear("seat5.cards")
    core.take()
    core.take()
    core.land("dealer")
    core.unload()

    assert (core.raised, core.grades["order"]) == ([], "verified")


def test_a_quick_fold_while_the_shuffler_is_unheard_is_a_fold():
    core = Core()
    core.lock(1)
    core.give(inputs.DeviceHealth("source", False, "Silent."))
    packet = Packet(tuple(core.order[:5]), core.now_ms)
    core.land("seat1")
    core.wait(1000)
    core.fold(1)
    core.wait(2500)
    core.give(inputs.DeviceHealth("source", True))
    core.give(inputs.PacketOut(1, 0, packet))

    assert (core.raised, core.seat(1).decision) == (["device-fault"], "fold")


def test_a_mistyped_hand_can_be_keyed_again_once_a_supervisor_has_looked():
    core = Core(game="crazy-4-poker", rig="basic", procedure=Procedure(showdown="dealer"))
    core.play_to_results(1)
    core.command(do.KeyCards(cards=core.order[6:11]))
    core.rule("resume")
    assert (core.step.code, core.view.dealer) == ("key-cards", None)

    core.command(do.KeyCards(cards=core.order[5:10]))
    assert core.step.code == "pay"

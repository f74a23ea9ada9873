"""What presence sensors can and cannot say about where the packets went."""

import pytest

from tests.support.core import Core
from upcard.contract import commands as do
from upcard.round import inputs
from upcard.round.rules import Procedure, Timing
from upcard.round.values import Packet


def test_packets_placed_singly_and_clockwise_are_verified():
    core = Core()
    core.lock(1, 4, 7)
    core.deal()

    assert core.state.phase == "deciding"
    assert core.grades == {"order": "verified", "deck": "verified", "sixth-card": "verified"}
    assert core.state.round.deal.hands["seat4"] == core.packets[1]
    assert core.raised == []


@pytest.mark.parametrize(
    ("places", "code", "rulings"),
    [
        ("seat1 seat7 dealer dealer", "skipped-seat", ("void",)),
        ("seat1 seat2 seat4 seat7", "packet-to-empty-seat", ("void",)),
        ("dealer dealer seat1 seat4 seat7", "dealer-first", ("void",)),
        ("seat7 seat4 seat1", "counterclockwise-deal", ("void", "play-as-dealt")),
        ("seat1 seat7 seat4", "swapped-packets", ("void", "play-as-dealt")),
        ("seat4 seat7 seat1", "wrong-order", ("void", "play-as-dealt")),
    ],
)
def test_a_wrong_deal_is_named_and_held_before_decisions(places, code, rulings):
    core = Core()
    core.lock(1, 4, 7)
    core.serve(*places.split())
    core.wait(6000)

    assert (core.holds, core.offered) == ([code], rulings)
    assert (core.state.phase, core.grades["order"]) == ("dealing", "mismatch")


def test_playing_as_dealt_gives_each_seat_the_packet_that_landed_there():
    core = Core()
    core.lock(1, 4, 7)
    core.serve("seat1", "seat7", "seat4")
    core.rule("play-as-dealt")
    core.give(inputs.Scan(core.packets[4][0]))

    assert core.state.phase == "deciding"
    assert core.state.round.deal.hands["seat7"] == core.packets[1]
    assert core.state.round.deal.hands["seat4"] == core.packets[2]
    assert core.grades["order"] == "mismatch"


def ruled_as_dealt(*served):
    """The sensors saw these seats served in this order, and the supervisor lets it stand."""
    core = Core(game="crazy-4-poker")
    core.lock(*sorted(served))
    core.serve(*(f"seat{seat}" for seat in served))
    core.wait(6000)
    core.rule("play-as-dealt")
    return core


def play_and_reveal(core):
    core.play(*core.state.round.seats)
    core.wait(4000)
    core.reveal()


def scan_as_asked(core, lying):
    asked = []
    while (place := core.state.round.deal.asked) and place not in asked:
        asked.append(place)
        core.give(inputs.Scan(lying[place][0]))
    return asked


@pytest.mark.parametrize("really_swapped", [True, False])
def test_sensors_alone_never_settle_hands_out_of_their_order(really_swapped):
    core = ruled_as_dealt(1, 7, 4)
    assert core.doubted == ("seat4", "seat7")
    play_and_reveal(core)
    assert (core.state.round.deal.asked, core.state.round.showdown.settlement) == ("seat7", None)

    lying = core.packets[1 if really_swapped else 2]
    core.give(inputs.Scan(lying[0]))

    assert bool(core.state.round.showdown.settlement) == really_swapped
    assert core.state.round.deal.hands["seat7"] == lying


def test_a_card_that_undoes_a_swap_says_so_and_can_be_played():
    core = ruled_as_dealt(1, 7, 4)
    play_and_reveal(core)
    core.give(inputs.Scan(core.packets[2][0]))
    assert "went as planned after all" in core.state.holds[0].message

    core.rule("play-as-dealt")
    scan_as_asked(core, dict(zip(("seat1", "seat4", "seat7", "dealer"), core.packets, strict=True)))

    assert core.state.round.showdown.settlement
    assert core.state.round.deal.hands["seat7"] == core.packets[2]


def test_one_card_does_not_confirm_a_ring_of_three():
    core = ruled_as_dealt(4, 7, 1)
    play_and_reveal(core)
    lying = dict(zip(("seat1", "seat7", "seat4", "dealer"), core.packets, strict=True))

    for place in ("seat7", "seat4"):
        assert core.state.round.deal.asked == place
        core.give(inputs.Scan(lying[place][0]))

    assert (len(core.holds), core.state.round.showdown.settlement) == (1, None)
    core.rule("play-as-dealt")
    scan_as_asked(core, lying)
    assert core.state.round.showdown.settlement
    assert {place: core.state.round.deal.hands[place] for place in lying} == lying


def test_a_card_of_one_exchange_confirms_no_other():
    core = ruled_as_dealt(3, 1, 7, 5)
    play_and_reveal(core)
    lying = dict(zip(("seat3", "seat1", "seat7", "seat5"), core.packets, strict=False))

    assert sorted(scan_as_asked(core, lying)) == ["seat3", "seat7"]
    assert core.state.round.showdown.settlement


@pytest.mark.parametrize(
    ("landings", "doubted"), [(("seat1", "seat2"), ()), (("seat2", "seat1"), ("seat1", "seat2"))]
)
def test_two_packets_in_hand_at_once_are_doubted_only_if_they_land_out_of_order(landings, doubted):
    core = Core(game="crazy-4-poker")
    core.lock(1, 2)
    core.take()
    core.take()
    for place in landings:
        core.land(place)
    core.take()
    core.land("dealer")
    core.unload(then_ms=5000)

    assert (core.raised, core.grades["order"], core.doubted) == ([], "inconclusive", doubted)


def test_two_landings_in_one_poll_have_no_order():
    core = Core(game="crazy-4-poker")
    core.lock(1, 2)
    core.take()
    core.take()
    core.wait(100)
    core.sense({"seat2.cards": True, "seat1.cards": True}, window_ms=450)
    core.take()
    core.land("dealer")
    core.unload(then_ms=5000)

    assert (core.raised, core.grades["order"]) == ([], "inconclusive")
    assert {"seat1", "seat2"} <= set(core.doubted)


def test_landings_reported_before_their_packets_are_judged_by_when_they_happened():
    core = Core(game="crazy-4-poker")
    core.lock(1, 2)
    taken = []
    for place in ("seat1", "seat2", "dealer"):
        core.wait(300)
        taken.append(core.now_ms)
        core.land(place)
    for index, at_ms in enumerate(taken):
        core.give(inputs.PacketOut(1, index, Packet(tuple(core.order[index * 5 :][:5]), at_ms)))
    core.left = core.order[15:]
    core.unload()

    assert (core.raised, core.grades["order"]) == ([], "verified")


def test_a_sleeve_over_an_empty_seats_card_spot_is_no_packet():
    core = Core()
    core.lock(1, 4)
    core.cover("seat2.cards")
    core.wait(400)
    core.clear("seat2.cards")
    core.deal()

    assert (core.raised, core.grades["order"]) == ([], "verified")


def test_an_arm_resting_on_an_empty_seats_card_spot_stops_nothing():
    core = Core()
    core.lock(1, 4)
    core.cover("seat2.cards")
    core.deal()

    assert (core.raised, core.grades["order"]) == ([], "verified")


@pytest.mark.parametrize(
    ("back_in_the_deal", "grade"), [(False, "verified"), (True, "inconclusive")]
)
def test_a_player_who_snatches_up_the_packet_stops_nothing(back_in_the_deal, grade):
    """Back so soon, it may have been a sleeve first, and the seat served last with two hands."""
    core = Core(game="crazy-4-poker")
    core.lock(1, 2)
    core.take()
    core.land("seat1")
    core.wait(200)
    core.clear("seat1.cards")
    for place in ("seat2", "dealer"):
        core.take()
        core.land(place)
    if back_in_the_deal:
        core.land("seat1")
    core.unload(then_ms=2000)
    core.sense({"seat1.cards": True})
    core.play(1, 2)
    core.reveal()

    assert (core.raised, core.step.code, core.grades["order"]) == ([], "pay", grade)


def test_a_card_spot_that_was_unreadable_in_the_deal_leaves_the_order_inconclusive():
    core = Core()
    core.lock(1, 2)
    core.sense({"seat2.cards": None})
    core.serve("seat2", "seat1")
    core.wait(5000)

    assert (core.raised, core.grades["order"]) == ([], "inconclusive")
    assert core.doubted == ("seat1", "seat2")


def test_with_no_card_spots_the_order_is_only_assumed():
    core = Core(rig="basic")
    core.lock(1, 2)
    core.serve("seat2", "seat1")

    assert core.grades == {"order": "assumed", "deck": "verified", "sixth-card": "assumed"}
    assert core.view.up_card is None


def test_a_deal_that_stops_short_is_held():
    core = Core(rig="basic")
    core.lock(1, 2)
    core.take()
    core.wait(59_000)
    assert core.holds == []

    core.wait(1000)
    assert core.holds == ["packet-count"]


def test_cards_dealt_singly_go_round_the_table_and_the_dealer_takes_one_more():
    core = Core(rig="shoe", deal={"method": "card-by-card"})
    core.lock(2, 5)
    core.serve()

    hands = core.state.round.deal.hands
    assert hands["seat2"] == tuple(core.order[0:15:3])
    assert hands["dealer"] == (*core.order[2:15:3], core.order[15])
    assert (core.raised, core.grades["order"]) == ([], "assumed")


def test_a_card_too_many_from_the_shoe_holds_the_round():
    core = Core(rig="shoe", game="crazy-4-poker")
    core.lock(1)
    core.serve()
    core.give(inputs.CardOut(core.left[0], core.now_ms))

    assert (core.holds, core.offered) == (["packet-count"], ("void",))


def something_lands_on_an_empty_seat_as_the_dealers_packet_is_taken():
    core = Core(game="crazy-4-poker")
    core.lock(1)
    for place in ("seat1", "seat2"):
        core.take()
        core.land(place)
    core.unload()
    core.land("dealer")
    core.wait(1000)
    return core


def test_the_dealers_packet_left_on_an_empty_seat_holds_the_round():
    core = something_lands_on_an_empty_seat_as_the_dealers_packet_is_taken()
    core.wait(5000)

    assert core.holds == ["packet-to-empty-seat"]


def test_a_hand_that_only_leant_there_does_not():
    core = something_lands_on_an_empty_seat_as_the_dealers_packet_is_taken()
    core.clear("seat2.cards")
    core.wait(5000)

    assert (core.holds, core.state.phase) == ([], "deciding")


def test_an_extra_card_from_the_shoe_is_put_down_to_the_packet_on_an_empty_seat():
    core = Core(rig="shoe", game="crazy-4-poker")
    core.lock(4)
    for place in ("seat1", "seat4"):
        core.take()
        core.wait(300)
        core.land(place)
    core.give(inputs.CardOut(core.left[0], core.now_ms))

    assert core.holds == ["packet-to-empty-seat", "packet-count"]


def test_a_dealer_who_rests_a_hand_on_their_own_spot_stops_nothing():
    core = Core()
    core.lock(1, 4)
    core.cover("dealer.cards")
    core.deal()

    assert (core.raised, core.grades["order"]) == ([], "inconclusive")


def test_a_misdeal_that_pauses_before_the_dealers_packet_can_still_be_played():
    core = Core(game="crazy-4-poker")
    core.lock(1, 3, 5, 7)
    for place in ("seat7", "seat5", "seat3", "seat1"):
        core.take()
        core.land(place)
    core.wait(7000)
    core.take()
    core.land("dealer")
    core.unload()

    assert (core.holds, core.offered) == (["counterclockwise-deal"], ("void", "play-as-dealt"))


def test_an_antenna_finds_the_packet_that_its_presence_sensor_missed():
    core = Core(game="crazy-4-poker", rig="rfid")
    core.lock(3, 5)
    core.take()
    core.land("seat5")
    core.take()
    core.give(inputs.CardTags("seat3.cards", core.packets[1], core.now_ms))
    core.take()
    core.land("dealer")
    core.unload(then_ms=5000)

    assert (core.holds, core.offered) == (["swapped-packets"], ("void", "play-as-dealt"))


@pytest.mark.parametrize(
    "felt",
    [
        # A drink comes down on seat 5 just as its packet goes to seat 6, and is lifted there.
        [(1725, "+seat6"), (1785, "+seat5"), (2265, "-seat6"), (4125, "+seat6")],
        # That packet slides over seat 5 and lands beside seat 6's sensor, where a sleeve follows.
        [(1503, "+seat5"), (1623, "-seat5"), (3483, "+seat5"), (3663, "+seat6")],
    ],
)
def test_a_swap_that_looks_better_than_the_truth_is_still_not_verified(felt):
    core = Core(game="crazy-4-poker")
    core.lock(5, 6)
    core.handle((0, "take"), (2272, "take"), (4144, "take"), (5745, "+dealer"), *felt)
    core.unload(then_ms=5000)

    assert (core.state.phase, core.grades["order"]) == ("deciding", "inconclusive")


@pytest.mark.parametrize("game", ["four-card-poker", "crazy-4-poker"])
@pytest.mark.parametrize("seats", [(3,), (1, 4, 7), range(1, 8)])
@pytest.mark.parametrize("carry_ms", [20, 120, 250, 2500])
@pytest.mark.parametrize("reach_ms", [30, 1000, 4000])
def test_a_tidy_deal_is_verified_whatever_the_dealers_rhythm(game, seats, carry_ms, reach_ms):
    core = Core(game=game)
    core.lock(*seats)
    for due in core.state.round.deal.plan:
        core.handle((reach_ms, "take"), (reach_ms + carry_ms, f"+{due.place}"))
    core.handle((reach_ms, "stub"))
    core.wait(1000)

    assert (core.raised, core.grades["order"]) == ([], "verified")


def test_a_dealer_who_seems_to_lift_half_a_hand_is_not_verified():
    """The dealer is served first, under cover of a hand on the seat's spot."""
    core = Core()
    core.lock(3)
    core.handle(
        *((0, "take"), (933, "take"), (2417, "take"), (4436, "stub")),
        *((347, "+seat3"), (1907, "-seat3"), (3947, "+seat3")),
        *((1547, "+dealer"), (2447, "-dealer"), (3467, "+dealer")),
    )
    core.wait(1000)

    assert core.grades["order"] == "inconclusive"


@pytest.mark.parametrize(("locked", "holds"), [(False, []), (True, ["misdeal"])])
def test_a_packet_of_another_deck_stops_a_deal(locked, holds):
    core = Core()
    if locked:
        core.lock(1)
    core.give(inputs.PacketOut(99, 0, Packet(("2c", "3c", "4c", "5c", "7d"), core.now_ms)))

    assert (core.holds, core.raised) == (holds, holds or ["stray-cards"])
    assert 99 in core.state.discards


@pytest.mark.parametrize("reveal", [False, True])
@pytest.mark.parametrize("trial", [False, True])
@pytest.mark.parametrize("rig", ["shoe", "standard"])
def test_a_hand_on_the_dealers_spot_does_not_verify_a_packet_still_carried(rig, trial, reveal):
    core = Core(rig=rig, procedure=Procedure(observe_only=trial), game="crazy-4-poker")
    core.lock(1)
    core.take()
    core.land("seat1")
    core.take()
    core.land("dealer")
    core.wait(300)
    if reveal:
        core.begin_press(do.Reveal())
    core.wait(900)
    core.cover("seat2.cards")
    core.wait(6000)

    assert core.grades["order"] != "verified"


@pytest.mark.parametrize("trial", [False, True])
def test_a_reveal_as_the_last_packet_lands_outlasts_the_longest_carry(trial):
    procedure, timing = Procedure(observe_only=trial), Timing(carry_ms=3500)
    core = Core(rig="shoe", game="crazy-4-poker", procedure=procedure, timing=timing)
    core.lock(1)
    core.take()
    core.land("seat1")
    core.play(1)
    core.wait(2000)
    core.take()
    core.land("dealer")
    core.wait(300)
    core.reveal()

    # A trial does not wait, so for all that it knows the packet is still being carried.
    grade = "inconclusive" if trial else "verified"
    assert (core.state.phase, core.grades["order"]) == ("settling", grade)

"""A doubtful deal plays on, and its results wait for the cards that settle it."""

from itertools import permutations

import pytest

from tests.support.core import DEALER, SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.contract.views import HandView
from upcard.round import inputs
from upcard.round.rules import Procedure

CRAZY = "crazy-4-poker"


def two_in_hand(core, first, second, *rest):
    """The first two packets are taken together, and land in one poll. The rest go singly."""
    core.handle((300, "take"), (800, "take"))
    core.wait(600)
    core.sense({f"{first}.cards": True, f"{second}.cards": True})
    for place in rest:
        core.take()
        core.wait(400)
        core.land(place)
    core.unload(then_ms=5000)


def in_doubt(*seats, playing=None, **how):
    """At the reveal, with nothing to say which of the first two seats has which packet."""
    core = Core(**{"game": CRAZY, **how})
    core.lock(*seats)
    two_in_hand(core, *(f"seat{seat}" for seat in seats), "dealer")
    for seat in seats:
        core.play(seat) if playing is None or seat in playing else core.fold(seat)
    core.wait(2500)
    core.reveal()
    return core


def asked(core):
    step = core.step
    return (step.place, step.cards) if step.code in ("scan-cards", "key-cards") else None


def shown(core):
    return {seat.seat: set(seat.hand.cards) for seat in core.view.seats if seat.hand}


def key(core, card):
    core.command(do.KeyCards(cards=(card,)), DEALER)


def test_a_doubt_asks_for_one_card_before_any_result_or_hand_shows():
    core = in_doubt(1, 2, 5)

    assert (core.raised, asked(core)) == ([], ("seat2", 1))
    assert core.step.text == "Scan any one of seat 2's cards."
    assert (core.view.dealer, shown(core), core.recorded("settled")) == (None, {}, [])


@pytest.mark.parametrize("which", range(5))
def test_any_card_that_fits_the_plan_brings_the_results_with_no_supervisor(which):
    core = in_doubt(1, 2, 5)
    core.give(inputs.Scan(core.packets[1][which]))

    assert (core.raised, core.step.code) == ([], "pay")
    assert shown(core)[1] == set(core.packets[0])


def test_a_deal_that_has_cost_a_card_is_asked_about_its_less_likely_stories_too():
    """Seat 4 took the second packet from the dealer's hand, as it slid over seat 3's spot."""
    core = Core(game=CRAZY)
    core.lock(1, 3, 4)
    takes = ((at_ms, "take") for at_ms in (1100, 3900, 6900, 8800))
    on_seat3 = (5080, "+seat3"), (5240, "-seat3"), (7640, "+seat3"), (7960, "-seat3")
    others = (2300, "+seat1"), (9700, "+dealer"), (9900, "+seat3"), (11_300, "+seat4")
    core.handle(*takes, *on_seat3, *others, (12_000, "stub"))
    core.wait(6000)
    core.play(1, 3)
    core.fold(4)
    core.wait(2500)
    core.reveal()
    assert asked(core) == ("dealer", 1)

    core.give(inputs.Scan(core.packets[3][0]))
    assert asked(core) == ("seat3", 1)
    core.give(inputs.Scan(core.packets[2][0]))
    assert (core.holds, core.recorded("settled")) == (["swapped-packets"], [])


def test_a_table_with_no_scanner_has_the_card_keyed_in():
    core = in_doubt(1, 2, rig="shoe")
    assert core.step.code == "key-cards"

    key(core, core.packets[1][3])
    assert (core.raised, core.step.code) == ([], "pay")


def test_a_card_that_does_not_fit_holds_and_the_hands_are_played_as_they_lie():
    core = in_doubt(1, 2, 5)
    core.give(inputs.Scan(core.packets[0][2]))
    assert (core.holds, core.offered) == (["swapped-packets"], ("void", "play-as-dealt", "resume"))
    assert (core.view.dealer, core.recorded("settled")) == (None, [])

    core.rule("play-as-dealt")
    assert shown(core) == dict(zip((2, 1, 5), map(set, core.packets), strict=False))
    assert core.grades["order"] == "mismatch"
    assert core.replayed() == core.state


def test_a_mistyped_card_is_asked_for_again_once_a_supervisor_resumes():
    core = in_doubt(1, 2, 5)
    key(core, core.packets[0][2])
    assert core.offered == ("void", "play-as-dealt", "resume")

    core.rule("resume")
    assert asked(core) == ("seat2", 1)
    key(core, core.packets[1][2])
    assert shown(core)[2] == set(core.packets[1])
    assert "mismatch" not in core.grades.values()


def test_a_card_that_was_never_dealt_holds_and_shows_nothing():
    core = in_doubt(1, 2, 5)
    key(core, core.left[0])

    assert (core.holds, core.view.dealer) == (["card-swap"], None)
    core.rule("resume")
    assert asked(core) == ("seat2", 1)
    assert "mismatch" not in core.grades.values()


def one_packet_unseen():
    core = Core(game=CRAZY)
    core.lock(1, 2, 3)
    core.handle(
        *((ms, "take") for ms in (0, 1200, 2400, 3600)),
        *((700, "+seat1"), (3100, "+seat3"), (4300, "+dealer"), (4900, "stub")),
    )
    core.wait(5000)
    core.play(1, 2, 3)
    core.reveal()
    return core


def test_a_neighbours_card_scanned_by_mistake_does_not_overturn_what_was_seen():
    core = one_packet_unseen()
    core.give(inputs.Scan(core.packets[2][0]))
    core.rule("play-as-dealt")
    assert (asked(core), core.recorded("settled")) == (("seat3", 1), [])

    core.give(inputs.Scan(core.packets[2][1]))
    assert core.state.notice.startswith("That hand was read as seat 2's.")
    key(core, core.packets[2][1])
    core.rule("resume")
    core.give(inputs.Scan(core.packets[1][0]))
    assert shown(core) == dict(zip((1, 2, 3), map(set, core.packets), strict=False))


def test_the_dealers_own_card_scanned_by_mistake_is_asked_for_again():
    core = one_packet_unseen()
    core.give(inputs.Scan(core.packets[3][0]))
    core.rule("resume")

    assert asked(core) == ("seat2", 1)


def test_the_up_card_does_not_vouch_for_the_dealers_other_five():
    core = Core()
    core.command(do.SetSpot(spot="seat5.cards", closed=True), SUPERVISOR)
    core.lock(2, 5)
    core.serve("seat2", "dealer", "seat5", "dealer")
    core.give(inputs.Scan(core.packets[3][0]))
    core.wait(5000)
    core.play(2)
    core.fold(5)
    core.reveal()
    assert core.step.text == "Scan any one of your first five cards."

    core.give(inputs.Scan(core.packets[3][0]))
    assert core.state.notice == "That is the sixth card. Enter one of the first five."
    core.give(inputs.Scan(core.packets[1][0]))
    assert (core.holds, core.recorded("settled")) == (["wrong-order"], [])


@pytest.mark.parametrize("went_to", list(permutations(("seat1", "seat3", "seat5")))[1:])
def test_closed_card_spots_are_not_believed_and_no_order_gets_past_them(went_to):
    core = Core(game=CRAZY)
    for place in (*went_to, "dealer"):
        core.command(do.SetSpot(spot=f"{place}.cards", closed=True), SUPERVISOR)
    core.lock(1, 3, 5)
    core.serve()
    core.wait(5000)
    core.play(1, 3, 5)
    core.reveal()
    lies_at = dict(zip((*went_to, "dealer"), core.packets, strict=True))
    while not core.holds and asked(core):
        core.give(inputs.Scan(lies_at[core.step.place][0]))

    assert (len(core.holds), core.recorded("settled")) == (1, [])


def test_a_folded_hand_is_never_asked_for_when_a_live_one_will_do():
    assert asked(in_doubt(1, 2, 5, playing=(1, 5))) == ("seat1", 1)


def test_a_doubt_between_folded_hands_costs_nothing_and_is_not_verified():
    core = in_doubt(1, 2, 5, playing=(5,))

    assert (core.step.code, core.grades["order"]) == ("pay", "inconclusive")


def test_a_hand_that_may_be_a_folded_players_is_not_shown_as_the_dealers():
    core = Core(game=CRAZY)
    core.lock(1)
    two_in_hand(core, "seat1", "dealer")
    core.fold(1)
    core.wait(2500)
    core.reveal()

    assert core.step.code == "pay"
    assert core.view.dealer == HandView(cards=(), title="Not shown")


def test_the_question_survives_a_restart():
    core = in_doubt(1, 2, 5)
    core.start(blind_ms=3000)
    core.rule("resume")

    assert (asked(core), core.recorded("settled")) == (("seat2", 1), [])


def test_a_trial_asks_for_nothing_and_gives_no_results_on_a_doubt():
    core = in_doubt(1, 2, procedure=Procedure(observe_only=True))

    assert (core.raised, asked(core), core.view.dealer) == (["would-stop"], None, None)


def test_a_showdown_scan_settles_the_doubt_with_no_card_more():
    core = in_doubt(1, 2, procedure=Procedure(showdown="all"))
    for packet in reversed(core.packets):
        for card in packet:
            core.give(inputs.Scan(card))

    assert (core.raised, core.step.code, core.recorded("card-asked")) == ([], "pay", [])


def test_an_antenna_finds_the_swap_that_the_sensors_could_not():
    core = Core(game=CRAZY, rig="rfid")
    core.lock(1, 2)
    two_in_hand(core, "seat1", "seat2", "dealer")
    core.give(inputs.CardTags("seat1.cards", core.packets[1], core.now_ms))
    core.wait(2500)

    assert (core.holds, core.offered) == (["swapped-packets"], ("void", "play-as-dealt"))


def test_a_hand_in_doubt_is_not_shown_where_players_cards_lie_face_up():
    core = Core(game=CRAZY, deal={"players_face_up": True})
    core.lock(1, 2, 5)
    two_in_hand(core, "seat1", "seat2", "seat5", "dealer")

    assert shown(core) == {5: set(core.packets[2])}

    core.play(1, 2, 5)
    core.reveal()
    assert (asked(core), shown(core)) == (("seat2", 1), {})


def test_nor_is_one_that_is_still_in_doubt_when_a_misdeal_is_played_as_dealt():
    core = Core(game=CRAZY, deal={"players_face_up": True})
    core.lock(1, 2, 4, 5, 7)
    two_in_hand(core, "seat1", "seat2", "seat7", "seat5", "seat4", "dealer")
    core.rule("play-as-dealt")

    assert (core.state.phase, shown(core).keys() & {1, 2}) == ("deciding", set())


def test_a_two_handed_dealer_whose_packets_land_in_order_is_asked_nothing():
    core = Core(game=CRAZY)
    core.lock(*range(1, 8))
    places = core.state.round.deal.places
    takes = [(600 * turn, "take") for turn in range(8)]
    lands = [(600 * turn + 900, f"+{place}") for turn, place in enumerate(places)]
    core.handle(*takes, *lands, (5600, "stub"))
    core.play(*range(1, 8))
    core.reveal()

    assert (core.raised, core.step.code, core.grades["order"]) == ([], "pay", "inconclusive")


def test_a_packet_that_lands_beside_its_sensor_costs_a_card_and_no_supervisor():
    core = one_packet_unseen()
    assert asked(core) == ("seat2", 1)

    core.give(inputs.Scan(core.packets[1][0]))
    assert (core.raised, core.step.code, core.grades["order"]) == ([], "pay", "verified")


def test_a_rig_that_cannot_check_the_order_says_to_compare_the_cards():
    core = Core(rig="basic")
    core.play_to_results(1, 2)

    assert core.step.text.startswith("Compare these cards with the felt.")


def test_the_terminal_does_not_send_a_packet_to_a_seat_that_has_one():
    core = Core()
    core.lock(1, 3)
    core.take()
    core.land("seat3")

    assert "seat 3" not in core.step.text


def test_the_terminal_names_the_packet_in_hand_until_it_is_seen_to_land():
    core = Core()
    core.lock(1, 3)
    core.take()
    assert core.step.text == "That packet is seat 1's. Then: Deal to seat 3."

    core.land("seat1")
    assert core.step.text == "Deal to seat 3."


def sleeve_then_swap(core):
    core.handle((0, "take"), (100, "+seat1"), (700, "+seat2"), (1100, "-seat1"), (1200, "take"))
    core.handle((700, "+seat1"), (1200, "take"), (1900, "+dealer"), (2400, "stub"))


def swap_behind_a_slow_poll(core):
    core.handle((0, "take"), (400, "+seat2"), (700, "take"))
    core.wait(160)
    core.sense({"seat1.cards": True}, window_ms=170)
    core.handle((300, "take"), (700, "+dealer"), (700, "stub"))


def swap_with_cards_lifted_at_once(core):
    core.handle((0, "take"), (700, "+seat2"), (950, "-seat2"), (1200, "take"), (1900, "+seat1"))
    core.handle((300, "-seat1"), (500, "take"), (1200, "+dealer"), (1800, "stub"))
    core.handle((500, "+seat2"), (900, "+seat1"))


def empty_seat_behind_a_slow_poll(core):
    core.handle((0, "take"), (400, "+seat1"), (700, "take"))
    core.wait(160)
    core.sense({"seat4.cards": True}, window_ms=170)
    core.handle((300, "stub"), (700, "+dealer"))


def dealer_first_behind_a_sleeve(core):
    core.handle((0, "take"), (400, "+dealer"), (800, "+seat3"), (1000, "-seat3"), (1300, "take"))
    core.handle((400, "+seat3"), (400, "stub"))


def dealer_first_and_last(core):
    core.serve("dealer", "seat1", "seat4", "seat7", "dealer")


@pytest.mark.parametrize(
    ("game", "seats", "deal", "went_to", "code"),
    [
        (CRAZY, (1, 2), sleeve_then_swap, "seat2 seat1 dealer", "swapped-packets"),
        (CRAZY, (1, 2), swap_behind_a_slow_poll, "seat2 seat1 dealer", "swapped-packets"),
        (CRAZY, (1, 2), swap_with_cards_lifted_at_once, "seat2 seat1 dealer", "swapped-packets"),
        (CRAZY, (4,), empty_seat_behind_a_slow_poll, "seat1 seat4 dealer", "packet-to-empty-seat"),
        (CRAZY, (3,), dealer_first_behind_a_sleeve, "dealer seat3", "dealer-first"),
        (
            "four-card-poker",
            (1, 4, 7),
            dealer_first_and_last,
            "dealer seat1 seat4 seat7",
            "dealer-first",
        ),
    ],
)
def test_a_disguised_misdeal_is_held_before_any_result(game, seats, deal, went_to, code):
    core = Core(game=game)
    core.lock(*seats)
    deal(core)
    lies_at = dict(zip(went_to.split(), (*core.packets, core.left), strict=False))
    if game != CRAZY:
        core.give(inputs.Scan(core.packets[-1][0]))
    core.wait(6000)
    if not core.holds:
        core.play(*seats)
        core.reveal()
    while not core.holds and asked(core):
        core.give(inputs.Scan(lies_at[core.step.place][0]))

    assert (core.holds, core.recorded("settled")) == ([code], [])
    assert "verified" not in [
        each.grade for each in core.recorded("graded") if each.check == "order"
    ]


@pytest.mark.parametrize(
    ("game", "seat", "moves"),
    [
        pytest.param(
            CRAZY,
            7,
            "0 take 369 +seat7 669 -seat7 720 take 1209 +dealer 1389 +seat7 1598 stub",
            id="a sleeve, then the dealer first with two hands",
        ),
        pytest.param(
            CRAZY,
            3,
            "0 take 229 +seat3 529 +seat2 798 take 1309 +dealer 1670 stub",
            id="a drink on the seat, and its packet next door",
        ),
        pytest.param(
            CRAZY,
            2,
            "0 take 847 +seat2 1214 take 1447 +dealer 2837 stub",
            id="a drink on the seat, and a carry timed from the wrong take",
        ),
        pytest.param(
            "four-card-poker",
            7,
            "0 take 393 +seat7 775 take 1589 take 2253 +dealer 2491 stub",
            id="time for the dealer's first packet to go unseen to an empty seat",
        ),
    ],
)
def test_a_misdeal_that_looks_likelier_as_a_clean_deal_is_never_verified(game, seat, moves):
    core = Core(game=game)
    core.lock(seat)
    words = moves.split()
    core.handle(*zip(map(int, words[::2]), words[1::2], strict=True))
    core.wait(6000)
    if game == CRAZY and not core.holds:
        core.play(seat)
        core.reveal()

    graded = {each.grade for each in core.recorded("graded") if each.check == "order"}
    assert graded == {"inconclusive"}


def test_a_sleeve_that_passes_for_the_dealers_packet_is_never_verified():
    core = Core(game=CRAZY)
    core.lock(5)
    core.handle((0, "take"), (1450, "+seat5"), (1920, "take"), (2970, "+dealer"), (3000, "stub"))
    core.handle((200, "+seat2"), (450, "-dealer"))
    core.wait(1000)
    core.land("dealer")
    core.play(5)
    core.wait(20_000)
    core.reveal()

    assert {each.grade for each in core.recorded("graded") if each.check == "order"} == {
        "inconclusive"
    }


def test_a_deal_that_no_sensor_saw_is_asked_for_and_not_held():
    core = Core(game=CRAZY)
    core.lock(1, 2, 3)
    core.handle(*((ms, "take") for ms in (0, 1200, 2400, 3600)), (4900, "stub"))
    core.wait(5000)
    core.play(1, 2, 3)
    core.reveal()
    lies_at = dict(zip(("seat1", "seat2", "seat3", "dealer"), core.packets, strict=True))
    for _ in lies_at:
        core.give(inputs.Scan(lies_at[core.step.place][0]))

    assert (core.raised, core.step.code) == ([], "pay")


@pytest.mark.parametrize("carry_ms", [150, 200, 260, 700, 1500])
def test_a_dealer_of_any_speed_who_serves_themself_first_is_stopped(carry_ms):
    core = Core(game=CRAZY)
    core.lock(*range(1, 8))
    *seats, dealer = core.state.round.deal.places
    for jitter_ms, place in zip((0, 50) * 4, (dealer, *seats), strict=True):
        core.handle((150, "take"), (150 + carry_ms + jitter_ms, f"+{place}"))
    core.handle((300, "stub"))
    core.wait(6000)

    assert core.holds == ["dealer-first"] or {"dealer", *seats} <= set(core.doubted)

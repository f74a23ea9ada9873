"""A trial in which nobody presses a key."""

from dataclasses import replace

import pytest

from tests.support.core import SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.game.cards import DECK
from upcard.round import inputs
from upcard.round.rules import Procedure, Timing
from upcard.round.steps.trial import following
from upcard.round.values import Packet
from upcard.table.batch import CHECKPOINT_ROUNDS, Batch

TIGHT = Timing(brush_ms=50, restack_ms=100, press_ms=200, landing_ms=100, stall_ms=200)


class Trial(Core):
    def __init__(self, **how):
        super().__init__(procedure=Procedure(observe_only=True), **how)

    def bets(self, *seats):
        self.cover(*(f"seat{seat}.ante" for seat in seats))
        self.wait(3000)

    def first_packet(self, shuffle=None):
        self.left, self.packets = self.random.sample(DECK, len(DECK)), []
        cards, self.left = tuple(self.left[:5]), self.left[5:]
        self.packets.append(cards)
        if self.rules.rig.deals == "packets":
            self.give(inputs.PacketOut(shuffle or self.shuffles, 0, Packet(cards, self.now_ms)))
        for card in cards if self.rules.rig.deals == "cards" else ():
            self.give(inputs.CardOut(card, self.now_ms))

    def deal_on(self, *seats):
        first, *rest = (*(f"seat{seat}" for seat in seats), "dealer", "dealer")
        self.land(first)
        for place in rest:
            self.take(5)
            self.land(place)
        self.wait(3000)
        self.unload()

    def dealt(self, *seats):
        self.bets(*seats)
        self.first_packet()
        self.deal_on(*seats)

    @property
    def inferred(self):
        return [event.step for event in self.recorded("inferred")]


def test_the_next_deck_is_out_before_any_bet_and_its_first_packet_locks():
    table = Trial()
    assert following.released(table.state).id == 1

    table.bets(2, 5)
    assert table.state.phase == "betting"
    table.first_packet()

    assert (table.inferred, [*table.state.round.seats]) == (["lock"], [2, 5])


@pytest.mark.parametrize("rig", ["basic", "standard", "shoe"])
def test_a_clean_round_is_followed_to_the_next_with_nothing_raised_and_no_card_shown(rig):
    table = Trial(rig=rig)
    table.dealt(1, 2)
    table.play(1)
    table.fold(2)
    table.wait(60_000)
    assert table.state.phase == "settling"
    assert (table.view.dealer, [seat.hand for seat in table.view.seats]) == (None, [None, None])

    table.collect(1)
    table.give(inputs.DeckIn("red"))
    table.shuffle("blue")
    table.dealt(3)

    assert (table.state.number, table.raised) == (2, [])
    assert [event.settlement for event in table.recorded("settled")] == [None]
    assert (table.recall[0].round.dealer, table.recall[0].round.unverified) == (None, True)
    assert table.replayed() == table.state


def test_a_dealer_who_presses_only_reveal_has_the_results():
    table = Trial()
    table.dealt(1)
    table.play(1)
    table.give(inputs.Scan(table.state.round.deal.hands["dealer"][-1]))
    table.reveal()

    assert (table.inferred, table.raised) == (["lock", "stub"], [])
    assert len(table.view.dealer.cards) == 6


def test_nobody_need_sign_in():
    table = Trial()
    table.command(do.SignOut(), SUPERVISOR)
    table.dealt(1)

    assert table.state.round.dealer.name == "Nobody signed in"


def test_no_timing_takes_the_packets_from_a_dealer_who_stops_to_talk():
    table = Trial(timing=TIGHT)
    table.bets(1, 2)
    table.first_packet()
    table.land("seat1")
    table.wait(20_000)

    assert table.raised == ["packet-count"]
    assert (following.released(table.state).id, table.inferred) == (1, ["lock"])


def test_a_stall_spoils_no_deal_that_goes_on():
    table = Trial(timing=Timing(stall_ms=100))
    table.dealt(1)
    table.give(inputs.Scan(table.state.round.deal.hands["dealer"][0]))

    assert table.raised == ["packet-count", "wrong-sixth-card"]


@pytest.mark.parametrize(("presses", "late"), [(True, ["no-sixth-card"]), (False, [])])
def test_a_sixth_card_that_comes_late_is_checked_all_the_same(presses, late):
    table = Trial(timing=Timing(up_card_ms=100))
    table.bets(1)
    if presses:
        table.press(do.Lock())
    table.first_packet()
    table.deal_on(1)
    table.give(inputs.Scan(table.state.round.deal.hands["dealer"][0]))

    assert table.raised == [*late, "wrong-sixth-card"]


def test_no_reveal_is_inferred_while_an_ante_that_came_back_is_reviving_its_hand():
    table = Trial()
    table.dealt(1)
    table.clear("seat1.ante")
    table.wait(3000)
    table.play(1)
    table.wait(1000)
    table.cover("seat1.ante")
    table.wait(60_000)

    assert (table.raised, table.state.round.seats[1].decision) == (["bet-returned"], "play")


def test_a_bet_that_no_sensor_saw_still_gets_its_packet():
    table = Trial()
    table.bets(1)
    table.first_packet()
    for place in ("seat1", "seat2", "dealer"):
        table.land(place)
        assert not following.stub_is_wanted(table.state)
        table.take(5)
    table.wait(3000)

    assert (table.raised, following.stub_is_wanted(table.state)) == (["packet-count"], True)


@pytest.mark.parametrize(
    ("spot", "seats"), [("seat2.ante", [1, 2]), ("seat3.ante", [1, 2]), ("seat1.aces_up", [1, 2])]
)
def test_a_sleeve_or_a_restack_as_the_deal_begins_changes_no_bet(spot, seats):
    table = Trial()
    table.bets(*seats)
    table.sense({spot: not table.felt[spot]})
    table.wait(300)
    table.first_packet()
    table.wait(200)
    table.sense({spot: not table.felt[spot]})
    table.deal_on(*seats)

    assert {n: [*seat.bets] for n, seat in table.state.round.seats.items()} == {
        seat: ["ante"] for seat in seats
    }
    assert (table.raised, table.grades["order"]) == ([], "verified")


def test_a_last_moment_bet_that_is_then_restacked_stands():
    table = Trial()
    table.cover("seat1.ante")
    table.wait(400)
    table.first_packet()
    table.wait(200)
    table.clear("seat1.ante")
    table.wait(400)
    table.cover("seat1.ante")
    table.deal_on(1)

    assert (table.recorded("bet-corrected"), table.raised) == ([], [])


def test_a_dealer_who_pressed_lock_is_given_time_to_press_reveal():
    table = Trial()
    table.lock(1)
    table.deal()
    table.play(1)
    table.wait(15_000)
    assert table.state.phase == "deciding"

    table.wait(5000)
    assert (table.inferred, table.view.dealer) == (["reveal"], None)


def test_a_deal_is_judged_even_if_reveal_is_pressed_as_it_ends():
    table = Trial()
    table.lock(1, 2)
    for place in ("seat2", "seat1", "dealer", "dealer"):
        table.take()
        table.land(place)
    table.play(1, 2)
    table.reveal()

    assert {"seat1", "seat2"} <= set(table.doubted)


def test_a_checkpoint_is_between_rounds_even_when_one_packet_ends_one_and_locks_the_next():
    table = Trial(rig="basic")
    table.dealt(1)
    table.shuffle("blue")
    batch = Batch(table.rules, replace(table.state, number=CHECKPOINT_ROUNDS), None, 0)
    batch.decide(table.now_ms, inputs.PacketOut(2, 0, Packet(tuple(DECK[:5]), table.now_ms)))

    kinds = [event.kind for event in batch.events]
    at = kinds.index("checkpoint")
    assert kinds[at - 1 : at + 2] == ["round-closed", "checkpoint", "locked"]
    assert batch.events[at].state.round is None


@pytest.mark.parametrize(("stays_ms", "raised"), [(5000, []), (20_000, ["late-bet"])])
def test_what_lies_on_an_empty_spot_at_the_reveal_is_waited_out(stays_ms, raised):
    table = Trial()
    table.dealt(1)
    table.cover("seat4.ante")
    table.wait(1000)
    table.play(1)
    table.wait(stays_ms)
    table.clear("seat4.ante")
    table.wait(60_000)

    assert (table.inferred[-1], table.raised) == ("reveal", raised)


def test_a_bet_that_is_pulled_during_the_deal_would_have_held():
    table = Trial()
    table.bets(1, 2)
    table.first_packet()
    table.clear("seat2.ante")
    table.deal_on(1, 2)
    table.play(1, 2)
    table.wait(2000)
    table.collect(2, 1)

    assert (table.raised, table.holds) == (["pulled-bet"], [])


def test_taking_a_losers_bets_is_no_pulled_bet():
    table = Trial()
    table.dealt(1)
    table.play(1)
    table.wait(3000)
    table.clear("seat1.ante")
    table.wait(60_000)

    assert table.raised == []


def test_a_decision_that_no_sensor_saw_keeps_no_cards_from_the_next_round():
    table = Trial(rig="basic")
    table.dealt(1)
    table.shuffle("blue")
    table.wait(60_000)
    assert following.released(table.state) is None

    table.give(inputs.DeckIn("red"))

    assert (following.released(table.state).deck, table.raised) == ("blue", ["would-stop"])


def test_a_deck_that_was_released_before_a_restart_is_dealt_after_it():
    table = Trial()
    table.start()
    table.dealt(1)

    assert (table.state.round.deal.shuffle.id, table.raised) == (1, [])


def test_lock_after_a_restart_takes_the_deck_that_is_in_the_tray():
    table = Trial()
    table.start()
    table.shuffle("blue")
    table.lock(1)
    table.first_packet(shuffle=1)
    table.deal_on(1)

    assert (table.state.number, table.state.round.deal.shuffle.id, table.raised) == (1, 1, [])
    assert [shuffle.deck for shuffle in table.state.ready] == ["blue"]


def test_reveal_after_a_short_deal_would_have_stopped():
    table = Trial(rig="basic")
    table.lock(1, 2)
    for _ in range(3):
        table.take()
    table.reveal()

    assert "packet-count" in table.raised


@pytest.mark.parametrize(("after_ms", "raised"), [(2000, []), (4000, ["pulled-bet"])])
def test_an_antenna_may_be_late_to_read_the_last_change_before_the_deal(after_ms, raised):
    table = Trial(rig="rfid")
    table.cover("seat1.ante", cents=2500)
    table.wait(3000)
    table.first_packet()
    table.wait(after_ms)
    table.cover("seat1.ante", cents=1000)
    table.wait(3000)

    assert table.raised == raised


def test_going_live_unloads_the_deck_that_the_trial_released():
    table = Trial()
    table.rules = table.rules.model_copy(update={"procedure": Procedure()})
    table.start()

    assert table.state.discards == (1,)


def test_a_packet_of_six_waits_for_the_bets_to_stand_still():
    table = Trial(deal={"sixth_card": "packet-of-six"})
    table.bets(1)
    table.bets(2)
    table.wait(4000)
    assert table.state.phase == "betting"

    table.wait(1000)
    assert [due.size for due in table.state.round.deal.plan] == [5, 5, 6]


def test_a_round_dealt_by_hand_is_known_by_its_first_play():
    table = Trial()
    table.command(do.DealByHand(on=True), SUPERVISOR)
    table.bets(1, 2)
    table.play(1)
    table.wait(2000)
    table.fold(2)
    table.wait(5000)
    table.clear("seat1.play")
    table.wait(6000)

    assert (table.inferred, table.state.number, table.raised) == (["lock", "reveal"], 2, [])


def test_a_live_table_infers_nothing():
    table = Core()
    table.cover("seat1.ante")
    table.wait(60_000)
    table.give(inputs.PacketOut(1, 0, Packet(tuple(DECK[:5]), table.now_ms)))

    assert (table.state.phase, table.raised) == ("betting", ["stray-cards"])

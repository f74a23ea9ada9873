"""No input, in any phase or order, can break the core, and no hold is a dead end."""

import contextlib
import copy
import random
from typing import get_args

import pytest

from tests.support.core import DEALER, MANAGER, SUPERVISOR, Core
from tests.support.wins import TERMS, joined, won
from upcard.contract import commands as do
from upcard.contract.base import Phase, Refused, Ruling
from upcard.contract.pool import Answer, Heard, HeardPrize
from upcard.game.bets import Bet
from upcard.game.cards import DECK
from upcard.round import inputs
from upcard.round.admission import ALLOWED
from upcard.round.deviations import CATALOGUE
from upcard.round.events.table import Checkpoint
from upcard.round.evolve import evolve
from upcard.round.prizes.earlier import paid_before
from upcard.round.rules import Handling, Limit, Procedure
from upcard.round.setup import Declined, Setup, StaffSeen
from upcard.round.state import State
from upcard.round.steps.losses import awaits_second
from upcard.round.steps.rulings import permitted
from upcard.round.stored import load_event
from upcard.round.turn import Turn
from upcard.round.values import Device, Packet, Shuffle
from upcard.table.views import staff
from upcard.table.views.steps import lamps

ANOTHER_MANAGER = MANAGER.model_copy(update={"id": "4"})
ROYAL = "As Ks Qs Js Ts"


def in_phase(phase, **how):
    core = Core(opened=phase != "closed", pool="main", **how)
    stacked = ROYAL if how.get("rig") == "rfid" else ""
    steps = [
        lambda: core.lock(1, 2, also=["seat1.progressive"], stacked=stacked),
        core.deal,
        lambda: (core.play(1, 2), core.reveal()),
    ]
    for step in steps[: max(0, get_args(Phase).index(phase) - 1)]:
        step()
    return core


def every_input(core, pick):
    """One of each kind, as apt for this state as chance makes it."""
    state, now = core.state, core.now_ms
    spot, seat, card = pick(sorted(core.felt)), pick([1, 2, 3]), pick(DECK)
    hold = pick([each.id for each in state.holds] or [0])
    prize = pick([*state.prizes] or [None])
    prize_id, hand = (prize.id, prize.cards) if prize else ("none", DECK[:5])
    shuffle = pick(
        [state.round.deal.shuffle.id if state.round and state.round.deal.shuffle else 1, 99]
    )
    index = len(state.round.deal.packets) if state.round else 0
    request = state.requests[0].id if state.requests else "none"
    claim = (prize and prize.claim) or "none-claim"
    paid = HeardPrize(claim=claim, round=1, seat=seat, cents=5, outcome=pick(["paid", "rejected"]))
    actions = [
        do.Lock(),
        do.Reveal(),
        do.NextRound(),
        do.SignIn(),
        do.SignOut(),
        do.KeyCards(cards=pick([(card,), hand or (card,)])),
        do.ScanHand(place=pick(["dealer", "seat1", "seat3"]), withdraw=pick([False, False, True])),
        do.CountStub(count=pick([30, 32, 37])),
        do.EnterStake(seat=seat, bet=pick(["ante", "play", "nonsense"]), cents=pick([1, 900_000])),
        do.Declare(seat=seat, decision=pick(["play", "fold"])),
        do.CallFloor(about="dispute"),
        do.OpenTable(),
        do.CloseTable(),
        do.ChangeDecks(),
        do.SetSpot(spot=pick([spot, f"seat{seat}", "nonsense"]), closed=pick([True, False])),
        do.DealByHand(on=pick([True, False])),
        do.SetLimits(bet=pick(["ante", "play"]), minimum=pick([1, 100, 500]), maximum=10_000),
        do.Rule(hold=hold, ruling=pick(get_args(Ruling)), reason="Seen."),
        do.VerifyPrize(prize=prize_id, cards=pick([(), hand])),
        do.ApprovePrize(prize=prize_id, slip="1", after_loss=pick([None, None, "already-paid"])),
        do.RejectPrize(prize=prize_id, reason="No."),
        do.RateSeat(seat=seat, card=pick([None, "1", "2"]), average_bet=pick([None, 1000])),
        do.JoinSeats(seat=seat, other=pick([None, 1, 2, 7])),
        do.EndSession(seat=seat),
    ]
    return [
        *(inputs.Commanded(action, pick([SUPERVISOR, MANAGER, DEALER])) for action in actions),
        inputs.Start(
            f"b{now}",
            "0",
            {},
            True,
            {name: Device(each.role) for name, each in state.devices.items()},
            5,
            pick([None, None, "It is lost."]),
        ),
        inputs.Configured(
            Setup("0", {}, {"name": pick("ab")}), pick([None, Declined(2, ("No.",))])
        ),
        inputs.StaffRead(StaffSeen(pick("ab")), pick([(), None]), from_office=False),
        inputs.Dismissed(pick([DEALER, MANAGER])),
        inputs.Tick(),
        inputs.Refusal("malformed", "No.", "mqtt"),
        inputs.Spots((inputs.Change(spot, pick([True, False, None]), now - 20, now),)),
        inputs.BlindSpell(now - 8000, now),
        inputs.Chatter(spot, now),
        inputs.ChipValue(spot, pick([None, 0, 500]), now),
        inputs.CardTags("seat1.cards", pick([None, (), (card,)]), now),
        inputs.SurveyDone(state.press.token if state.press else 0),
        inputs.DeviceHealth(pick(sorted(state.devices)), pick([True, False]), "", pick("ab")),
        inputs.DeviceAlarm("source", pick(["jam", "lid-open", "warning"]), "W1", shuffle),
        inputs.DeckIn("red"),
        inputs.Shuffled(Shuffle(now, "blue", pick([52, 51]))),
        inputs.PacketOut(shuffle, index, Packet(pick([DECK[:5], DECK[:4], (None,) * 5]), now)),
        inputs.StubOut(shuffle, DECK[20:]),
        inputs.CardOut(pick([card, None]), now),
        inputs.Scan(card),
        inputs.TwinMet("A second table was started."),
        inputs.PoolHealth(pick([None, "Gone."])),
        inputs.PoolJoined(pick([None, TERMS])),
        inputs.PoolAnswer(Answer(id=request, ok=pick([True, False]), amounts=pick([(), (5,)]))),
        inputs.PoolHeard(Heard(entry=9, prizes=pick([(), (paid,)]))),
        inputs.RatingAnswered(pick([*dict(state.seating.unanswered), "none"])),
    ]


def give_and_show(core, what):
    before = core.state
    try:
        core.give(what)
    except Refused:
        assert isinstance(what, inputs.Commanded)
        assert core.state is before
    staff.staff_fields("t", core.state.rules, core.state, None)
    lamps(core.state.rules, core.state, None)
    assert core.step.text
    assert all(each.round.number < core.state.number for each in core.recall)
    assert core.view.number == core.state.number


def rule_until_free(core):
    for _ in range(60):
        if core.state.holds:
            core.rule(core.offered[0], MANAGER if core.state.dealer != MANAGER else SUPERVISOR)
        elif loss := awaits_second(core.state):
            core.command(do.Rule(hold=loss.hold, ruling="resume", reason="Seen."), ANOTHER_MANAGER)
        elif core.state.prizes:
            core.answer_pool(5)
            by = MANAGER if core.state.dealer != MANAGER else SUPERVISOR
            prize = core.state.prizes[0]
            action = do.RejectPrize(prize=prize.id, reason="No.")
            if paid_before(core.state, prize) and prize.cents is not None:
                action = do.ApprovePrize(prize=prize.id, slip=prize.id, after_loss="already-paid")
            core.command(action, by)
    assert not core.state.held


def fork(core):
    twin = copy.copy(core)
    twin.events, twin.accounts = list(core.events), copy.deepcopy(core.accounts)
    return twin


def test_the_inputs_tried_are_all_that_there_are():
    tried = every_input(Core(), random.Random(0).choice)

    assert {type(what) for what in tried} == set(get_args(inputs.Happening))
    actions = {type(what.action) for what in tried if isinstance(what, inputs.Commanded)}
    assert actions == set(get_args(do.Action)) == set(ALLOWED)


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("phase", get_args(Phase))
def test_every_input_in_every_phase(phase, held):
    start = in_phase(phase)
    if held:
        start.give(inputs.DeviceAlarm("source", "lid-open", "", None))
    assert (start.state.phase, start.state.held) == (phase, held)

    for seed in range(4):
        for what in every_input(start, random.Random(seed).choice):
            core = fork(start)
            give_and_show(core, what)
            core.wait(100_000)
            rule_until_free(core)


@pytest.mark.parametrize("phase", get_args(Phase))
@pytest.mark.parametrize("code", CATALOGUE)
def test_every_ruling_offered_for_every_hold_lifts_it(code, phase):
    start = in_phase(phase, deviations={code: Handling(level="hold")})
    turn = Turn(start.rules, start.state, start.now_ms)
    turn.deviate(code, "Something happened.", seat=1)
    start.state = turn.state
    (hold,) = start.state.holds

    rulings = permitted(start.state, hold)
    assert rulings
    for ruling in rulings:
        core = fork(start)
        core.rule(ruling)
        assert core.state.holds == ()


@pytest.mark.parametrize("seed", range(120))
def test_any_run_of_inputs_replays_to_the_same_state_and_can_be_ruled_out_of(seed):
    dice = random.Random(seed)
    core = in_phase(
        dice.choice(get_args(Phase)),
        rig=dice.choice(["basic", "standard", "shoe", "rfid"]),
        game=dice.choice(["four-card-poker", "crazy-4-poker"]),
        procedure=Procedure(observe_only=seed % 4 == 0),
    )
    for _ in range(60):
        give_and_show(core, dice.choice(every_input(core, dice.choice)))
        core.wait(dice.choice([0, 300, 3000]))
        if dice.random() < 0.3 and core.state.holds:
            with contextlib.suppress(Refused):
                core.rule(core.offered[-1])

    assert core.replayed() == core.state
    rule_until_free(core)


@pytest.mark.parametrize("seed", range(30))
def test_no_rules_or_limits_change_under_a_round_or_a_press(seed):
    dice = random.Random(seed)
    core = in_phase(dice.choice(get_args(Phase)))
    for number in range(1, 60):
        if dice.random() < 0.2:
            limit = Limit(minimum=dice.choice([100, 200]), maximum=10_000)
            core.rules = core.rules.with_limits({Bet.ANTE: limit})
            core.give(inputs.Configured(Setup("0", {}, {}, number)))
        apt = [inputs.Commanded(do.Lock()), inputs.Commanded(do.CallFloor(about="misdeal"))] * 5
        give_and_show(core, dice.choice([*every_input(core, dice.choice), *apt]))
        core.wait(dice.choice([0, 300, 3000]))
        rule_until_free(core)

    state = State()
    for event in core.events:
        before, state = state, evolve(state, event)
        assert state.rules == before.rules or not (before.round or before.press)
    assert state.setup_due or state.usual_rules == core.rules


@pytest.mark.parametrize("seed", range(60))
def test_any_run_of_entries_on_a_retrofit_asks_the_pool_nothing_twice(seed):
    dice = random.Random(seed)
    core = in_phase(
        "settling",
        rig=dice.choice(["retrofit", "retrofit+scanner", "retrofit+spots", "retrofit+antennas"]),
        game=dice.choice(["four-card-poker", "crazy-4-poker"]),
    )
    hands = [each.split() for each in (ROYAL, "5h 6h 7h 8h 9h", "2c 2d 2s 4c 4d", "3c 3d 7c 8d Jc")]
    for _ in range(80):
        entries = [
            (do.ScanHand(place=dice.choice(["seat1", "seat2"])), dice.choice([DEALER, MANAGER])),
            (do.KeyCards(cards=dice.choice([*hands, ["Ac", "Kd", "Qh", "9c", "9d", "5d"]])), None),
            (do.CountStub(count=52), None),
        ]
        apt = [inputs.Commanded(*entry) for entry in entries] * 12
        give_and_show(core, dice.choice([*every_input(core, dice.choice), *apt]))
        if core.state.holds:
            with contextlib.suppress(Refused):
                core.rule(core.offered[-1])

    assert core.replayed() == core.state
    ids = [event.request.id for event in core.recorded("requested")]
    assert len(set(ids)) == len(ids)
    rule_until_free(core)


def test_no_state_or_event_shows_a_card_when_printed():
    core = in_phase("settling")
    printed = repr(core.state) + str(core.events) + "".join(map(str, core.events))

    assert [card for card in DECK if f"'{card}'" in printed] == []


@pytest.mark.parametrize("seed", range(60))
def test_a_win_opens_once_after_its_results_and_ends_once_whatever_else_happens(seed):
    dice = random.Random(seed)
    core = joined(rig=dice.choice(["standard", "shoe", "rfid", "retrofit"]))
    core.lock(1, 2, also=["seat1.progressive"], stacked=ROYAL)
    won(core, (1, 31_245), (1, 700_000, "mini"))
    for step in [core.deal, lambda: core.play(1, 2), core.reveal][: dice.randint(0, 3)]:
        step()
    for _ in range(60):
        give_and_show(core, dice.choice(every_input(core, dice.choice)))
        core.wait(dice.choice([0, 300, 3000]))
        if core.state.number == 1 and core.state.phase != "settling":
            assert not core.recorded("prize-opened")
    stored = Checkpoint(state=core.state)
    assert load_event(stored.kind, stored.dump()).state.sealed_wins == core.state.sealed_wins
    rule_until_free(core)

    opened = [each.prize.id for each in core.recorded("prize-opened") if each.prize.by_chip]
    ends = [*core.recorded("prize-paid"), *core.recorded("prize-rejected")]
    assert len(opened) + len(core.state.sealed_wins) == 2
    assert sorted(each.prize for each in ends if each.prize in opened) == sorted(opened)

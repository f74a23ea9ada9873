"""The core's one entrance. No clock, no randomness, no I/O: the input brings all three.

An input is first recorded as what it is. Then the whole table is reviewed as it now stands, which
is where checks are made and phases advance. Because the review looks at state and not at the order
of arrival, reports from separate links can come in any order.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from upcard.contract import commands as do
from upcard.contract.base import Person
from upcard.round import inputs
from upcard.round.admission import admit
from upcard.round.checks.bets import check_bets, check_plays, fold_before_late_plays
from upcard.round.checks.deck import check_next_shuffle
from upcard.round.checks.hands import check_antennas
from upcard.round.checks.paying import check_payouts
from upcard.round.events.base import Event
from upcard.round.prizes import answers, verifying, wins
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.steps import (
    blind,
    card_entry,
    changes,
    closing,
    dealing,
    floor,
    losses,
    observing,
    presses,
    reveal,
    sessions,
)
from upcard.round.steps.lock import try_lock
from upcard.round.steps.rulings import call_floor, rule
from upcard.round.steps.settling import review_results
from upcard.round.steps.stakes import enter_stake
from upcard.round.steps.trial import following, unseen_reveal
from upcard.round.turn import Turn


class Consequences(NamedTuple):
    """`state` is what `evolve` makes of the events. A `Tick` is due at `wake_ms`."""

    events: list[Event]
    state: State
    wake_ms: int | None


def decide(rules: Rules, state: State, given: inputs.Input) -> Consequences:
    """Raises `Refused` for a command that cannot be carried out, and then nothing has happened."""
    turn = Turn(rules, state, given.at_ms)
    _HAPPENINGS[type(given.what)](turn, given.what)
    _review(turn)
    if changes.may_adopt(turn):
        following.before_new_rules(turn)
        changes.adopt(turn)
    changes.between_rounds(turn)
    wins.open_wins(turn)
    return Consequences(turn.events, turn.state, turn.wake_ms)


def _start(turn: Turn, started: inputs.Start) -> None:
    following.before_new_rules(turn)
    floor.start(turn, started)


def _command(turn: Turn, commanded: inputs.Commanded) -> None:
    action = commanded.action
    by = admit(turn.state, action, commanded.by)
    if not isinstance(action, do.Lock):
        _ACTIONS[type(action)](turn, action, by)
        return
    if turn.state.phase == "settling":
        closing.admit_lock(turn)
    presses.press(turn, "lock", sampled=commanded.draw < turn.rules.procedure.sample_percent)


def _review(turn: Turn) -> None:
    """Each phase in its order, so that one input can carry a round through several."""
    blind.name_faulty_spots(turn)
    if turn.state.phase == "betting":
        _review_betting(turn)
    # After a restart the supervisor compares the felt with the record before anything is judged.
    if any(hold.code == "restart" for hold in turn.state.holds):
        if turn.state.phase == "deciding":
            fold_before_late_plays(turn)
        return
    if turn.state.round:
        following.review_deal(turn)
    if turn.state.phase in ("dealing", "deciding"):
        check_bets(turn)
        if turn.state.phase == "dealing" and not turn.state.held:
            dealing.review_deal(turn)
        if turn.state.phase == "deciding":
            check_antennas(turn)
        if turn.state.press:
            reveal.try_reveal(turn, turn.state.press)
    if turn.state.round:
        following.review_play(turn)
    if turn.state.phase == "settling":
        check_plays(turn)
        if "reveal" in turn.round.inferred:
            unseen_reveal.review(turn)
        else:
            check_antennas(turn)
            review_results(turn)
            check_payouts(turn)
        closing.close_if_cleared(turn)
        if turn.state.round is None:
            _review_betting(turn)


def _review_betting(turn: Turn) -> None:
    sessions.end_lapsed(turn)
    check_next_shuffle(turn)
    if turn.state.press:
        try_lock(turn, turn.state.press)
    following.review_betting(turn)


_HAPPENINGS: dict[type[inputs.Happening], Callable[[Turn, Any], None]] = {
    inputs.Start: _start,
    inputs.Configured: changes.configure,
    inputs.StaffRead: changes.staff_read,
    inputs.Dismissed: changes.dismissed,
    inputs.Tick: lambda turn, tick: None,
    inputs.Commanded: _command,
    inputs.Refusal: floor.record_refusal,
    inputs.Spots: observing.spots,
    inputs.BlindSpell: blind.unwatched,
    inputs.Chatter: blind.chatters,
    inputs.ChipValue: observing.chips,
    inputs.CardTags: observing.tags,
    inputs.SurveyDone: observing.survey_done,
    inputs.DeviceHealth: observing.health,
    inputs.DeviceAlarm: observing.alarm,
    inputs.DeckIn: observing.deck_in,
    inputs.Shuffled: observing.shuffled,
    inputs.PacketOut: observing.packet_out,
    inputs.StubOut: observing.stub_out,
    inputs.CardOut: observing.card_out,
    inputs.Scan: card_entry.scanned,
    inputs.PoolHealth: answers.pool_health,
    inputs.PoolJoined: answers.pool_joined,
    inputs.PoolAnswer: answers.pool_answer,
    inputs.TwinMet: lambda turn, met: turn.deviate("twin", met.what, again=True),
    inputs.PoolHeard: losses.pool_heard,
    inputs.RatingAnswered: sessions.rating_answered,
}

_ACTIONS: dict[type[do.Action], Callable[[Turn, Any, Person], None]] = {
    do.OpenTable: floor.open_table,
    do.CloseTable: floor.close_table,
    do.SignIn: floor.sign_in,
    do.SignOut: floor.sign_out,
    do.ChangeDecks: floor.change_decks,
    do.DealByHand: floor.deal_by_hand,
    do.SetSpot: floor.set_spot,
    do.SetLimits: changes.set_limits,
    do.CountStub: dealing.count_stub,
    do.KeyCards: card_entry.key_cards,
    do.ScanHand: card_entry.scan_hand,
    do.Declare: reveal.declare,
    do.Reveal: following.press_reveal,
    do.NextRound: closing.next_round,
    do.EnterStake: enter_stake,
    do.CallFloor: call_floor,
    do.Rule: rule,
    do.VerifyPrize: verifying.verify_prize,
    do.ApprovePrize: verifying.approve_prize,
    do.RejectPrize: verifying.reject_prize,
    do.RateSeat: sessions.rate_seat,
    do.JoinSeats: sessions.join_seats,
    do.EndSession: sessions.end_session,
}

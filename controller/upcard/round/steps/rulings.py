"""The ways out of a hold. The controller never voids by itself."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused, Ruling
from upcard.contract.pool import Reverse
from upcard.game.bets import Bet
from upcard.round.admission import supervises
from upcard.round.checks.killed import kill_hand
from upcard.round.checks.placing import withdraw_entered_cards
from upcard.round.checks.retyping import withdraw
from upcard.round.checks.sixth_card import withdraw_sixth_card
from upcard.round.deviations import CATALOGUE
from upcard.round.events.bets import HandRevived
from upcard.round.events.play import Voided
from upcard.round.events.sensing import DeckRetired, ShuffleDiscarded
from upcard.round.events.table import Ruled
from upcard.round.prizes import verifying
from upcard.round.prizes.earlier import in_doubt
from upcard.round.state import Round, Seat, State
from upcard.round.steps import losses, showing
from upcard.round.steps.closing import end_round
from upcard.round.steps.reveal import decision_on_felt, play_stake
from upcard.round.turn import Turn
from upcard.round.values import Deviation, Refund

_CALLS = {"exposed-card": "an exposed card", "misdeal": "a misdeal", "dispute": "a dispute"}


def call_floor(turn: Turn, action: do.CallFloor, by: Person) -> None:
    # A void is a ruling on a hold, so no policy may keep a supervisor from making one.
    supervisor = supervises(turn.state, by)
    who = "A supervisor" if supervisor else "The dealer"
    what, about = f"{who} reports {_CALLS[action.about]}", ""
    if turn.state.round is None:
        if action.about != "dispute" or turn.state.previous is None:
            raise Refused("wrong-phase", "Not now: no cards are out.")
        last = turn.state.previous.round
        what, about = f"{what} over round {last.number}", last.id
    turn.deviate(action.about, f"{what}.", about=about, again=True, insist=supervisor)


def can_void(state: State) -> bool:
    """A hand's prize that has been paid cannot be taken back by a void."""
    live = state.round
    return live is not None and all(
        not _is_paid(state, live, number) or number in live.showdown.envy_only
        for number in live.seats
    )


def _is_paid(state: State, live: Round, seat: int) -> bool:
    """Or may be: a ruling that rejected it unseen would put a paid prize back on the meter."""
    prizes = (each for each in state.hand_prizes if each.seat == seat)
    return live.seats[seat].prize == "paid" or any(in_doubt(state, each) for each in prizes)


def permitted(state: State, hold: Deviation) -> tuple[Ruling, ...]:
    """The rulings that can be carried out now, the default first. Never empty."""
    live = state.round
    seat = live.seats.get(hold.seat) if live and hold.seat else None
    paid = bool(live and seat and hold.seat and _is_paid(state, live, hold.seat))
    possible: dict[Ruling, bool] = {
        "void": can_void(state),
        "kill-hand": seat is not None and not seat.dead and not paid,
        "reinstate-hand": seat is not None and _can_reinstate(state, seat),
        "retire-deck": live is None,
        "play-as-dealt": live is not None and not live.deal.in_doubt,
    }
    rulings = tuple(ruling for ruling in hold.rulings if possible.get(ruling, True))
    if rulings:
        return rulings
    if can_void(state):
        return ("void",)
    return ("retire-deck",) if live is None and _about_deck(hold) else ("resume",)


def _can_reinstate(state: State, seat: Seat) -> bool:
    """Never once the player could know the dealer's hand."""
    exposed = any(each.code == "exposed-card" for each in state.deviations)
    return seat.decision == "fold" and not (seat.dead or exposed or state.phase == "settling")


def _about_deck(hold: Deviation) -> bool:
    return CATALOGUE[hold.code].check == "deck"


def rule(turn: Turn, action: do.Rule, by: Person) -> None:
    hold = next((hold for hold in turn.state.holds if hold.id == action.hold), None)
    if (loss := losses.awaits_second(turn.state)) and action.hold == loss.hold:
        losses.accept(turn, action, by)
        return
    if hold is None:
        raise Refused("no-such-hold", "That hold is no longer open.")
    if action.ruling not in (rulings := permitted(turn.state, hold)):
        raise Refused("not-offered", f"The rulings for this hold are: {', '.join(rulings)}.")
    faulty_deck = any(map(_about_deck, turn.state.holds))
    turn.record(
        Ruled(
            hold=hold.id,
            code=hold.code,
            ruling=action.ruling,
            by=by,
            reason=action.reason,
            at_ms=turn.now_ms,
        )
    )
    if hold.code == losses.CODE:
        losses.accept(turn, action, by)
    elif action.ruling == "void":
        _void(turn, by, action.reason, retire_deck=faulty_deck)
    elif action.ruling == "kill-hand" and hold.seat:
        _reject_prizes(turn, by, action.reason, seat=hold.seat)
        kill_hand(turn, hold.seat)
    elif action.ruling == "reinstate-hand" and hold.seat:
        turn.record(HandRevived(seat=hold.seat, ruled_ms=turn.now_ms))
    elif action.ruling == "resume" and turn.state.unrecorded:
        showing.ask_again(turn, hold, by)
    elif action.ruling == "resume" and CATALOGUE[hold.code].check in ("order", "hands"):
        _ask_again(turn, hold)
    elif action.ruling == "resume" and hold.code == "wrong-sixth-card":
        withdraw_sixth_card(turn, hold)
    elif action.ruling == "retire-deck" or hold.code == "retired-deck":
        _rule_on_deck(turn, hold, retire=action.ruling == "retire-deck")


def _ask_again(turn: Turn, hold: Deviation) -> None:
    """A hold that rested on one entered card goes with it, and so does its mismatch."""
    live = turn.state.round
    if live and "resume" in hold.rulings:
        withdraw_entered_cards(turn)
        if CATALOGUE[hold.code].check == "order" or live.deal.asked:
            withdraw(turn, hold)


def _rule_on_deck(turn: Turn, hold: Deviation, *, retire: bool) -> None:
    if hold.shuffle:
        turn.record(DeckRetired(deck=hold.shuffle.deck, retired=retire))
        if retire:
            turn.record(ShuffleDiscarded(shuffle=hold.shuffle.id))


def _reject_prizes(turn: Turn, by: Person, reason: str, *, seat: int | None = None) -> None:
    for prize in turn.state.hand_prizes:
        if seat in (None, prize.seat):
            verifying.reject(turn, prize, by, reason)


def _void(turn: Turn, by: Person, reason: str, *, retire_deck: bool) -> None:
    _reject_prizes(turn, by, reason)
    live = turn.round
    turn.record(Voided(refunds=tuple(_refunds(turn))))
    # The pool has had the true end of a round that was finished in lost history.
    if live.progressive_bets and not (turn.state.loss and turn.state.loss.finished == live.id):
        turn.request(f"{live.id}-void", Reverse(round=live.number, contribution=f"{live.id}-bets"))
    if live.deal.shuffle and retire_deck:
        turn.record(DeckRetired(deck=live.deal.shuffle.deck))
    end_round(turn)


def _refunds(turn: Turn) -> list[Refund]:
    """In pay order. Folded seats and racked progressive chips are refunded too."""
    live, refunds = turn.round, []
    for number, seat in sorted(live.seats.items(), reverse=True):
        refunds += [Refund(number, bet, stake.cents) for bet, stake in seat.bets.items()]
        if decision_on_felt(turn.state, live, number) == "play":
            cents = seat.play.cents or play_stake(turn.state, live, number).cents
            refunds.append(Refund(number, Bet.PLAY, cents))
    return refunds

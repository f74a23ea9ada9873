"""When each command may be given, and by whom. Observations are taken in every phase."""

from functools import cache
from typing import NamedTuple, get_args

from upcard.contract import commands as do
from upcard.contract.base import Person, Phase, Refused
from upcard.round.state import State


class When(NamedTuple):
    phases: tuple[Phase, ...]
    while_held: bool = False


_ANY: tuple[Phase, ...] = get_args(Phase)
_BETWEEN_ROUNDS: tuple[Phase, ...] = ("closed", "betting")
_IN_A_ROUND: tuple[Phase, ...] = ("dealing", "deciding", "settling")

ALLOWED: dict[type[do.Action], When] = {
    do.OpenTable: When(("closed",), while_held=True),
    do.CloseTable: When(("betting",)),
    do.SignIn: When(("betting",), while_held=True),
    do.SignOut: When(("betting",), while_held=True),
    do.ChangeDecks: When(_BETWEEN_ROUNDS, while_held=True),
    do.DealByHand: When(_BETWEEN_ROUNDS, while_held=True),
    do.SetSpot: When(_ANY, while_held=True),
    do.SetLimits: When(_ANY, while_held=True),
    do.Lock: When(("betting", "settling")),
    do.CountStub: When(("dealing",)),
    do.KeyCards: When(("dealing", "settling")),
    do.Declare: When(("deciding",)),
    do.Reveal: When(("dealing", "deciding")),
    do.ScanHand: When(("settling",), while_held=True),
    do.NextRound: When(("betting", "settling")),
    do.EnterStake: When(_IN_A_ROUND, while_held=True),
    do.CallFloor: When(("betting", *_IN_A_ROUND), while_held=True),
    do.Rule: When(_ANY, while_held=True),
    do.VerifyPrize: When(_ANY, while_held=True),
    do.ApprovePrize: When(_ANY, while_held=True),
    do.RejectPrize: When(_ANY, while_held=True),
    do.RateSeat: When(("betting", *_IN_A_ROUND), while_held=True),
    do.JoinSeats: When(("betting", *_IN_A_ROUND), while_held=True),
    do.EndSession: When(("betting", *_IN_A_ROUND), while_held=True),
}

# With no deal on record, one winner's prize must not keep out another's hand, or the deck's count.
_UNDER_A_PRIZE: dict[type[do.Action], When] = {
    do.KeyCards: When(("settling",), while_held=True),
    do.CountStub: When(("settling",), while_held=True),
}

_NOT_NOW: dict[Phase, str] = {
    "closed": "The table is closed. A supervisor must open it.",
    "betting": "Not now: bets are open.",
    "dealing": "Not now: the cards are being dealt.",
    "deciding": "Not now: the players are deciding.",
    "settling": "Not now: the round is being settled.",
}

_JUDGEMENTS = (do.Rule, do.VerifyPrize, do.ApprovePrize, do.RejectPrize)


def allowed(state: State) -> tuple[str, ...]:
    """By name, the commands that this phase admits."""
    return _allowed(state.phase, state.held, _takes_entries(state))


def _takes_entries(state: State) -> bool:
    return state.unrecorded and state.phase == "settling" and not state.holds


def _rules(takes_entries: bool) -> dict[type[do.Action], When]:
    return {**ALLOWED, **_UNDER_A_PRIZE} if takes_entries else ALLOWED


@cache
def _allowed(phase: Phase, held: bool, takes_entries: bool) -> tuple[str, ...]:
    return tuple(
        action.model_fields["do"].default
        for action, when in _rules(takes_entries).items()
        if phase in when.phases and (when.while_held or not held)
    )


def admit(state: State, action: do.Action, by: Person | None) -> Person:
    """Who answers for this command. Refuses one that is out of turn, or beyond their role."""
    when = _rules(_takes_entries(state))[type(action)]
    if state.phase not in when.phases:
        raise Refused("wrong-phase", _NOT_NOW[state.phase])
    if state.held and not when.while_held:
        raise Refused("held", "Play is held until a supervisor has dealt with it.")
    if isinstance(action, do.DealerAction):
        if state.dealer is None:
            raise Refused("no-dealer", "A dealer must sign in first.")
        return by or state.dealer
    if by is None:
        raise Refused("no-credential", "That needs a badge or a PIN.")
    if isinstance(action, do.SupervisorAction) and by.role == "dealer":
        raise Refused("not-permitted", "That needs a supervisor.")
    if isinstance(action, _JUDGEMENTS) and not supervises(state, by):
        raise Refused("not-permitted", "That needs a supervisor who is not dealing this table.")
    return by


def supervises(state: State, by: Person) -> bool:
    """A supervisor who is dealing has only a dealer's say."""
    return by.role != "dealer" and not (state.dealer and by.id == state.dealer.id)


def require_no_entry(state: State) -> None:
    """Whatever would drop a winner's entry waits for it."""
    if state.unrecorded and (place := state.picked):
        raise Refused("not-settled", f"Finish entering {place.words}'s hand, or cancel that.")

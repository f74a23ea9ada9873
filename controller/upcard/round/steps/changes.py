"""Changes to what a table runs under. No bet is locked under other terms than the sign showed."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.wording import bet_title
from upcard.round import inputs
from upcard.round.events import changes as events
from upcard.round.events.table import DealerChanged, RulesAdopted
from upcard.round.rules import Rules
from upcard.round.setup import Override, Setup
from upcard.round.turn import Turn


def configure(turn: Turn, given: inputs.Configured) -> None:
    """One that changes nothing at the table, such as an edition of new staff, need not wait."""
    state, setup = turn.state, given.setup
    if given.declined != state.declined:
        turn.record(events.EditionDeclined(declined=given.declined))
    if setup == (state.setup_due or state.setup):
        return
    same_policy = state.setup is None or state.setup.policy == setup.policy
    if same_policy and state.usual_rules == turn.configured:
        turn.record(events.SetupAdopted(setup=setup))
    else:
        turn.record(events.SetupDue(setup=setup))


def may_adopt(turn: Turn) -> bool:
    """Between rounds. Chips that are down were bet on what the sign says, and so play under it."""
    state = turn.state
    if state.setup_due is None or state.round or state.press:
        return False
    if state.phase == "closed" or _terms(state.usual_rules) == _terms(turn.configured):
        return True
    spots = (each for seat in turn.rules.bet_spots.values() for each in seat.items())
    return all(
        bet == Bet.PLAY or state.sight(spot).covered is None or turn.cleared(spot)
        for bet, spot in spots
    )


def _terms(rules: Rules | None) -> object:
    return rules and (rules.game, rules.limits, rules.procedure.observe_only)


def adopt(turn: Turn, *, quietly: bool = False) -> None:
    """All that has been waiting for a round to end."""
    before, due = turn.rules, turn.state.setup_due
    if turn.state.rules is not turn.configured and turn.state.usual_rules != turn.configured:
        _adopt_rules(turn, due)
    elif due:
        turn.record(events.SetupAdopted(setup=due))
    _adopt_limits(turn)
    if not quietly:
        _announce(turn, before)
    _sign_out_the_dismissed(turn)


def _adopt_rules(turn: Turn, due: Setup | None) -> None:
    for bet, override in (turn.state.overrides | turn.state.limits_due).items():
        if (usual := turn.configured.limits.get(bet)) != override.usual:
            turn.record(events.LimitsLapsed(bet=bet, old=override, new=usual))
    if due:
        turn.record(events.SetupAdopted(setup=due))
    turn.record(RulesAdopted(rules=turn.configured))


def between_rounds(turn: Turn) -> None:
    """A supervisor is at the table to say so, and bets that are down can still be changed."""
    if turn.state.round is None and turn.state.press is None and turn.state.limits_due:
        before = turn.rules
        _adopt_limits(turn)
        _announce(turn, before)


def _adopt_limits(turn: Turn) -> None:
    if turn.state.limits_due:
        turn.record(events.LimitsAdopted())


def _announce(turn: Turn, before: Rules) -> None:
    now = turn.rules
    if now is before or turn.state.phase == "closed" or now.procedure.observe_only:
        return
    if now.game != before.game or now.limits != before.limits:
        what = "limits have" if now.game == before.game else "game's rules or pays have"
        turn.record(events.Announced(message=f"The {what} changed. Tell the players, then LOCK."))


def set_limits(turn: Turn, action: do.SetLimits, by: Person) -> None:
    state = turn.state
    bet = turn.rules.game.bet_named(action.bet)
    usual = (state.usual_rules or turn.rules).limits.get(bet) if bet else None
    if bet is None or usual is None:
        raise Refused("no-limits", "The table's settings give that bet no limits to change.")
    lowest, highest = usual.approved
    if action.minimum > action.maximum:
        raise Refused("outside-range", "The minimum is above the maximum.")
    if action.minimum < lowest or action.maximum > highest:
        approved = f"{format_money(lowest)} to {format_money(highest)}"
        raise Refused("outside-range", f"The {bet_title(bet)}'s limits must be within {approved}.")
    old = state.limits_due[bet].limit if bet in state.limits_due else turn.rules.limits[bet]
    new = Override(action.minimum, action.maximum, usual)
    if new.limit != old:
        turn.record(events.LimitsSet(bet=bet, old=old, new=new, by=by))


def staff_read(turn: Turn, read: inputs.StaffRead) -> None:
    office = read.from_office
    turn.record(events.StaffChanged(staff=read.staff, changes=read.changes, from_office=office))


def dismissed(turn: Turn, gone: inputs.Dismissed) -> None:
    if turn.state.dealer == gone.dealer and not turn.state.dismissed:
        turn.record(events.DealerDismissed(dealer=gone.dealer))
        _sign_out_the_dismissed(turn)


def _sign_out_the_dismissed(turn: Turn) -> None:
    if turn.state.dismissed and turn.state.round is None:
        turn.record(DealerChanged(dealer=None))
        turn.record(events.Announced(message="That dealer is no longer on the staff."))

"""Stakes that a person enters, where no antenna reads them. Every entry is a record."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.wording import bet_title
from upcard.round.admission import supervises
from upcard.round.checks.raises import withdraw_over_raise
from upcard.round.events.play import StakeEntered
from upcard.round.rules import Limit, Rules
from upcard.round.turn import Turn


def enter_stake(turn: Turn, action: do.EnterStake, by: Person) -> None:
    game, seat = turn.rules.game, turn.round.seats.get(action.seat)
    may_play = seat is not None and seat.decision in ("undecided", "play")
    named = game.bet_named(action.bet)
    if not (seat and named and (named in seat.bets or (named == Bet.PLAY and may_play))):
        raise Refused("no-such-bet", f"Seat {action.seat} has no such bet.")
    before = seat.bets.get(named, seat.play)
    if before.source in ("read", "fixed"):
        raise Refused("stake-known", "That stake is already known.")
    supervised = supervises(turn.state, by)
    _require_open(turn, action.seat, supervised=supervised)
    _require_within_limits(turn.rules, named, action.cents)
    equal = [bet for bet in (Bet.ANTE, *game.equal_to_ante) if bet in seat.bets]
    bets = tuple(equal) if named in equal else (named,)
    if any(bet in seat.bets and seat.bets[bet].source == "read" for bet in bets):
        bets = (named,)
    ante, play = (
        action.cents if bet in bets else seat.bets.get(bet, seat.play).cents
        for bet in (Bet.ANTE, Bet.PLAY)
    )
    if ante and play and play < ante:
        raise Refused("play-too-small", "A Play cannot be less than its Ante.")
    turn.record(StakeEntered(seat=action.seat, bets=bets, cents=action.cents, by=by))
    if action.cents != before.cents and not {Bet.ANTE, Bet.PLAY}.isdisjoint(bets):
        withdraw_over_raise(turn, action.seat, supervised=supervised)


def _require_open(turn: Turn, number: int, *, supervised: bool) -> None:
    live = turn.round
    for_envy = number in live.showdown.envy_only
    if live.seats[number].prize and not for_envy:
        raise Refused("stake-final", f"Seat {number}'s stakes are final.")
    ours = (each for each in turn.state.hand_prizes if each.seat == number)
    # Cards that did not match count, or a smaller stake would make the prize and the doubt go away.
    checked = for_envy or any(p.verified_by or turn.raised("prize-mismatch", p.id) for p in ours)
    if checked and not supervised:
        why = f"Seat {number}'s cards have been checked, so only a supervisor can change a stake."
        raise Refused("stake-final", why)


def _require_within_limits(rules: Rules, bet: Bet, cents: int) -> None:
    limit = _limit(rules, bet)
    if limit and not limit.minimum <= cents <= limit.maximum:
        limits = f"{format_money(limit.minimum)} to {format_money(limit.maximum)}"
        raise Refused("outside-limits", f"The {bet_title(bet)} is limited to {limits}.")


def _limit(rules: Rules, bet: Bet) -> Limit | None:
    """A Play's is that of the strongest hand, so that a refusal tells nothing of this one."""
    limit, play = rules.limits.get(bet if bet.side else Bet.ANTE), rules.game.play
    if limit is None or bet != Bet.PLAY:
        return limit
    most = max(play.strong_multiples or play.multiples)
    return Limit(minimum=limit.minimum, maximum=limit.maximum * most)

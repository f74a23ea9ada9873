"""From the reveal to the results."""

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.game.bets import Bet
from upcard.game.settlement import SeatHand, Settlement, settle
from upcard.round.checks.bets import check_raises
from upcard.round.checks.order import settle_doubt
from upcard.round.checks.sixth_card import check_sixth_card
from upcard.round.events.play import Settled, StakeEntered
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import reportable
from upcard.round.prizes.opening import open_prizes
from upcard.round.rules import Rules
from upcard.round.state import Round, Seat
from upcard.round.steps.card_entry import hands_due
from upcard.round.turn import Turn


def settle_round(rules: Rules, live: Round) -> Settlement | None:
    """None where the cards are in doubt. An audit calls this too, to compare with the record."""
    if live.deal.in_doubt:
        return None
    hands = [
        SeatHand(
            seat=number,
            cards=live.deal.hands[place_of(number)],
            stakes=_stakes(seat),
            dead=seat.dead,
            barred=frozenset(seat.barred),
        )
        for number, seat in live.seats.items()
    ]
    return settle(rules.game, live.deal.hands[Place.DEALER], hands)


def _stakes(seat: Seat) -> dict[Bet, int | None]:
    return {bet: stake.cents for bet, stake in seat.staked.items()}


def review_results(turn: Turn) -> None:
    """Settles once nothing stands in the way, and again after whatever changes a result."""
    if not turn.round.showdown.to_settle or turn.state.holds:
        return
    for check in (check_sixth_card, _hands_are_shown, settle_doubt, _raises_are_judged):
        if not turn.deal.in_doubt and (not check(turn) or turn.state.holds):
            return
    settlement = settle_round(turn.rules, turn.round)
    flagged = reportable(turn.rules.awards, settlement)
    turn.record(Settled(settlement=settlement, reportable=flagged, at_ms=turn.now_ms))
    if settlement:
        open_prizes(turn, settlement)


def _hands_are_shown(turn: Turn) -> bool:
    return not hands_due(turn.state)


def _raises_are_judged(turn: Turn) -> bool:
    check_raises(turn)
    return True


def enter_stake(turn: Turn, action: do.EnterStake, by: Person) -> None:
    game, live = turn.rules.game, turn.round
    seat = live.seats.get(action.seat)
    may_play = seat is not None and seat.decision in ("undecided", "play")
    named = game.bet_named(action.bet)
    if not (seat and named and (named in seat.bets or (named == Bet.PLAY and may_play))):
        raise Refused("no-such-bet", f"Seat {action.seat} has no such bet.")
    if seat.bets.get(named, seat.play).source in ("read", "fixed"):
        raise Refused("stake-known", "That stake is already known.")
    verified = any(
        prize.round == live.number and prize.seat == action.seat and prize.verified_by
        for prize in turn.state.prizes
    )
    if verified or seat.prize:
        raise Refused("stake-final", f"Seat {action.seat}'s stakes are final.")
    equal = [bet for bet in (Bet.ANTE, *game.equal_to_ante) if bet in seat.bets]
    bets = tuple(equal) if named in equal else (named,)
    if any(bet in seat.bets and seat.bets[bet].source == "read" for bet in bets):
        bets = (named,)
    stakes = {**_stakes(seat), Bet.PLAY: seat.play.cents, **dict.fromkeys(bets, action.cents)}
    if (play := stakes[Bet.PLAY]) and play < (stakes.get(Bet.ANTE) or 0):
        raise Refused("play-too-small", "A Play cannot be less than its Ante.")
    turn.record(StakeEntered(seat=action.seat, bets=bets, cents=action.cents, by=by))

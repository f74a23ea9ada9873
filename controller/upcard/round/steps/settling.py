"""From the reveal to the results."""

from upcard.game.bets import Bet
from upcard.game.cap import winnings
from upcard.game.money import format_money
from upcard.game.results import SeatHand, Settlement
from upcard.game.settlement import settle, settle_progressive
from upcard.round.checks.hands import places_in_play
from upcard.round.checks.placing import settle_doubt
from upcard.round.checks.raises import check_raises
from upcard.round.checks.shown import unjudged_spots
from upcard.round.checks.sixth_card import check_sixth_card
from upcard.round.events.play import Settled
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import reportable
from upcard.round.prizes.opening import claim_verified, open_prizes
from upcard.round.rules import Rules
from upcard.round.state import Round, Seat
from upcard.round.steps.card_entry import hands_due
from upcard.round.turn import Turn


def settle_round(rules: Rules, live: Round) -> Settlement | None:
    """None where the cards are in doubt. An audit calls this too, to compare with the record."""
    cards = live.deal.hands
    hands = [
        SeatHand(
            seat=number,
            cards=cards.get(place_of(number), ()),
            stakes=_stakes(seat),
            dead=seat.dead,
            barred=frozenset(seat.barred),
        )
        for number, seat in live.seats.items()
        if seat.bets or place_of(number) in cards
    ]
    if _every_hand_is_known(live):
        return settle(rules.game, cards[Place.DEALER], hands)
    if live.deal.unrecorded and live.showdown.shown:
        return settle_progressive(rules.game, hands)
    return None


def _every_hand_is_known(live: Round) -> bool:
    if live.deal.unrecorded:
        return all(place in live.deal.hands for place in places_in_play(live))
    return not live.deal.in_doubt


def _stakes(seat: Seat) -> dict[Bet, int | None]:
    return {bet: stake.cents for bet, stake in seat.staked.items()}


def review_results(turn: Turn) -> None:
    """Settles once nothing stands in the way, and again after whatever changes a result."""
    if turn.state.holds:
        return
    if turn.round.showdown.to_settle and _checked(turn):
        _settle(turn)
    claim_verified(turn)


def _checked(turn: Turn) -> bool:
    if turn.deal.unrecorded:
        if _every_hand_is_known(turn.round):
            check_raises(turn)
            # A bet that has only been lifted may yet come back, and its hand be asked for.
            spots = unjudged_spots(turn.rules, turn.state, turn.round)
            if not (all(map(turn.cleared, spots)) or turn.rules.procedure.observe_only):
                return False
        return _hands_are_shown(turn) and not turn.state.holds
    for check in (check_sixth_card, _hands_are_shown, settle_doubt, _raises_are_judged):
        if not turn.deal.in_doubt and (not check(turn) or turn.state.holds):
            return False
    return True


def _settle(turn: Turn) -> None:
    before, settlement = turn.round.showdown.settlement, settle_round(turn.rules, turn.round)
    flagged = reportable(turn.rules.awards, settlement)
    turn.record(Settled(settlement=settlement, reportable=flagged, at_ms=turn.now_ms))
    if settlement:
        open_prizes(turn, settlement)
    if before and settlement and before.whole and settlement.whole:
        _check_paid_shares(turn, before, settlement)


def _hands_are_shown(turn: Turn) -> bool:
    return not hands_due(turn.state)


def _raises_are_judged(turn: Turn) -> bool:
    check_raises(turn)
    return True


def _check_paid_shares(turn: Turn, before: Settlement, after: Settlement) -> None:
    """One seat's stake or rejection moves every share of a cap, even one that has been paid."""
    for was, now in zip(before.seats, after.seats, strict=True):
        old, new = (sum(map(winnings, each.payments)) for each in (was, now))
        if turn.round.seats[now.seat].prize == "paid" and old != new:
            change = f"{format_money(abs(new - old))} {'more' if new > old else 'less'}"
            what = (
                f"Seat {now.seat}'s prize has been paid, and its share of the payout cap is now "
                f"{format_money(new)}, which is {change}."
            )
            about = place_of(now.seat)
            turn.deviate("share-changed", what, about=about, seat=now.seat, again=True)

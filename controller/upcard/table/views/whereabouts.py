"""Where a stake's chips are, as far as the sensors and the round's deviations can say."""

from collections.abc import Iterator
from typing import Literal

from upcard.game.bets import Bet
from upcard.round.events.base import round_of
from upcard.round.places import Spot, spot_of
from upcard.round.state import UNKNOWN, Round, State
from upcard.round.steps.reveal import decision_on_felt

# One that was `pulled` is in the player's hand.
Where = Literal["felt", "swept", "racked", "pulled"]
UNLESS_BACK = "unless it is back"


def where_is(live: Round, seen: State, number: int, bet: Bet) -> Where:
    if bet.racked:
        return "racked"
    seat, spot = live.seats[number], spot_of(number, bet)
    covered = seen.sight(spot).covered
    if covered:
        return "felt"
    if was_pulled(seen, spot):
        return "pulled"
    swept = covered is False or (seat.decision == "fold" and not bet.side)
    return "swept" if swept else "felt"


def lies_since_the_lock(live: Round, seen: State, spot: Spot) -> bool:
    sight = seen.sight(spot)
    return sight.covered is True and sight.at_ms <= live.locked_ms


def was_pulled(seen: State, spot: Spot) -> bool:
    return (seen.round is not None and spot in seen.round.queries) or bool(_pulls(seen, spot))


def _pulls(seen: State, spot: Spot) -> list[int]:
    raised = (each for each in seen.deviations if (each.code, each.about) == ("pulled-bet", spot))
    return [each.at_ms for each in raised]


def may_be_with_the_dealer(seen: State, spot: Spot) -> bool:
    """A pulled bet whose spot has changed since the dealer first had cause to sweep it.

    That is the hold over it; or the first card out, which may have been misdealt there and folded.
    Until a Play is fixed, what covers its spot may be a hand.
    """
    live, causes_ms = seen.round, _pulls(seen, spot)[-1:]
    if live and spot.seat and live.seats[spot.seat].decision != "play":
        first_take = (take.since_ms for take in live.deal.takes[:1])
        causes_ms += [live.locked_ms] if live.deal.by_hand else first_take
    return any(seen.felt.get(spot, UNKNOWN).at_ms > ms for ms in causes_ms)


def from_the_player(live: Round, seen: State, number: int, bet: Bet) -> tuple[str, ...]:
    """For a losing bet that was pulled. What covers its spot since may be only a hand."""
    seat, spot = live.seats[number], spot_of(number, bet)
    covered = bool(seen.sight(spot).covered)
    if bet.racked or not was_pulled(seen, spot) or (covered and is_back(seen, spot)):
        return ()
    was_due = seat.dead or seat.decision == "fold"
    swept = bool(seat.reinstated_ms) or (was_due and may_be_with_the_dealer(seen, spot))
    return ("from the player", *[UNLESS_BACK] * covered, *["unless swept"] * swept)


def is_back(seen: State, spot: Spot) -> bool:
    """Whether what covers a spot whose bet had gone is more than a hand."""
    lain_ms = seen.clock_ms - seen.sight(spot).at_ms
    return bool(seen.cents_on(spot) or (seen.rules and lain_ms >= seen.rules.timing.rest_ms))


def swept_with_a_hand(seen: State) -> Iterator[tuple[int, Bet]]:
    """Spots with no bet on record, from which a chip may have gone with a fold or a killed hand.

    That is one that came late, or was in its player's hand at the lock, or a Play never fixed.
    """
    live = round_of(seen)  # As it was voided. A closed round forgets what its sensors saw.
    came_and_went = {each.about for each in seen.deviations if each.code == "covered-spot"}
    refunded = {(seat, bet) for seat, bet, _ in live.refunds or ()}
    for number, seat in live.seats.items():
        spots = seen.rules.bet_spots[number] if seen.rules else {}
        ante, play = (seen.sight(spot_of(number, bet)) for bet in (Bet.ANTE, Bet.PLAY))
        folding = seat.decision == "undecided" and ante.covered is False
        # The dealer takes a killed hand's Play, however briefly it lay.
        unwatched = seat.dead and (play.covered is None or play.at_ms > live.locked_ms)
        for bet, spot in spots.items() if seat.dead or seat.decision == "fold" or folding else ():
            left = (seat.play_left or unwatched) if bet == Bet.PLAY else spot in came_and_went
            lies = seen.sight(spot).covered and is_back(seen, spot)
            if left and not (lies or bet.racked or (number, bet) in refunded):
                yield number, bet


def may_be_swept(live: Round, seen: State, number: int, bet: Bet) -> bool:
    """Its sensor is down, or what came there when the bet could have gone may be a hand."""
    seat, sight = live.seats[number], seen.sight(spot_of(number, bet))
    if sight.covered is None:
        return True
    # A fold is recorded only once its Ante has stayed away, and a restart's hold delays it.
    may_have_folded = decision_on_felt(seen, live, number) in ("fold", "undecided")
    if may_have_folded or seat.dead or seat.reinstated_ms:
        return sight.at_ms > live.locked_ms
    return live.showdown.settlement is not None and sight.at_ms > live.showdown.settled_ms

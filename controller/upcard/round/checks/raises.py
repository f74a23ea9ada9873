"""Is each Play one that its hand and its Ante allow?"""

from upcard.game.bets import Bet
from upcard.game.settlement import largest_play
from upcard.round.checks.retyping import withdraw
from upcard.round.places import place_of, spot_of
from upcard.round.turn import Turn
from upcard.round.values import Deviation


def check_raises(turn: Turn) -> None:
    """Only at the reveal, because what a seat may raise depends on its hand."""
    live = turn.round
    for number, seat in live.seats.items():
        if seat.decision != "play" or seat.dead or _standing(turn, number):
            continue
        ante, play = seat.bets[Bet.ANTE], seat.play
        cards = live.deal.hands[place_of(number)]
        if not (ante.cents and play.cents):
            continue
        if largest_play(turn.rules.game, cards, ante.cents, play.cents) != play.cents:
            what = f"Seat {number}'s Play is not an amount that its hand and its Ante allow."
            if "entered" in (ante.source, play.source):
                what += " If a stake was mistyped, enter it again."
            spot = spot_of(number, Bet.PLAY)
            turn.deviate("over-raise", what, about=spot, seat=number, again=True)


def withdraw_over_raise(turn: Turn, number: int, *, supervised: bool) -> None:
    """Its Ante or its Play has been retyped, so it is judged afresh. A dealer undoes no ruling."""
    if not turn.round.seats[number].dead and (raised := _standing(turn, number)):
        ruled = raised.level == "hold" and not raised.observed and raised not in turn.state.holds
        if supervised or not ruled:
            withdraw(turn, raised)


def _standing(turn: Turn, number: int) -> Deviation | None:
    raised = (each for each in turn.state.deviations if not each.withdrawn)
    return next((each for each in raised if (each.code, each.seat) == ("over-raise", number)), None)

"""The lock of a trial in which nobody presses LOCK, and what it may have got wrong."""

from upcard.contract.base import Person
from upcard.game.bets import Bet
from upcard.round.events.trial import BetCorrected, Inferred
from upcard.round.places import spot_of
from upcard.round.plan import plan_deal
from upcard.round.steps import lock
from upcard.round.turn import Turn
from upcard.round.values import Shuffle

NOBODY = Person(id="-", name="Nobody signed in", role="dealer")

# An antenna goes on reading chips that have gone, until it has missed them for several polls.
_ANTENNA_MS = 3000


def infer(turn: Turn, shuffle: Shuffle | None) -> None:
    state, bets = turn.state, lock.bets_on_felt(turn.rules, turn.state)
    sampled = state.press is not None and state.press.sampled
    objections = list(lock.lasting_objections(turn, bets))
    lock.take_bets(turn, bets, state.dealer or NOBODY, shuffle, sampled=sampled)
    turn.record(Inferred(step="lock"))
    for code, message in objections:
        turn.deviate("would-stop", message, about=code)


def correct_bets(turn: Turn) -> None:
    """A press waits for a still felt. A deal does not, so a restless spot counts as it settles."""
    for seat, spots in turn.rules.bet_spots.items():
        for bet, spot in spots.items():
            past, locked_ms = turn.state.past.get(spot), turn.round.locked_ms
            restless = past and past.restless_ms <= locked_ms < turn.state.sight(spot).at_ms
            if restless and bet != Bet.PLAY and not bet.pooled:
                _correct(turn, seat, bet)
            if _was_misread(turn, seat, bet):
                turn.record(BetCorrected(seat=seat, bet=bet, stands=True, plan=turn.deal.plan))


def _was_misread(turn: Turn, seat: int, bet: Bet) -> bool:
    live, chips = turn.round, turn.state.chips.get(spot_of(seat, bet))
    stake = live.seats[seat].bets.get(bet) if seat in live.seats else None
    if chips is None or stake is None or stake.source != "read":
        return False
    return chips.cents != stake.cents and chips.at_ms <= live.locked_ms + _ANTENNA_MS


def _correct(turn: Turn, seat: int, bet: Bet) -> None:
    """A bet is added at once, because a plan that is a packet short would spoil the deal."""
    spot, seats = spot_of(seat, bet), turn.round.seats
    bets = set(seats[seat].bets if seat in seats else ())
    if turn.cleared(spot) if bet in bets else turn.state.sight(spot).covered:
        playing = {*seats, seat} if bets ^ {bet} else {*seats} - {seat}
        plan = plan_deal(turn.rules.game, playing)
        turn.record(BetCorrected(seat=seat, bet=bet, stands=bet not in bets, plan=plan))

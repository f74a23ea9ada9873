"""Do the bets on the felt stay as they were locked? This is also where a fold is seen."""

from upcard.game.bets import Bet
from upcard.game.settlement import largest_play
from upcard.game.wording import sentence_case
from upcard.round import deadlines
from upcard.round.events.play import Decided
from upcard.round.places import Area, Spot, place_of, spot_of
from upcard.round.state import Round, Seat
from upcard.round.turn import Turn


def check_bets(turn: Turn) -> None:
    """From the lock to the reveal."""
    live = turn.round
    for number, spots in turn.rules.bet_spots.items():
        seat = live.seats.get(number)
        if seat and seat.decision == "undecided" and not seat.dead:
            _watch_for_fold(turn, number)
            seat = turn.round.seats[number]
        for bet, spot in spots.items():
            if seat is None:
                _check_late(turn, number, bet, spot)
            elif seat.dead:
                continue
            elif bet in seat.bets:
                _check_locked(turn, number, seat, bet, spot)
            elif bet != Bet.PLAY or seat.decision == "none":
                _check_late(turn, number, bet, spot)
            elif seat.decision == "fold":
                _check_late_play(turn, number, spot)


def check_plays(turn: Turn) -> None:
    """After the reveal. Paying moves chips about, so little else can be told from it."""
    live = turn.round
    for number, seat in live.seats.items():
        spot = spot_of(number, Bet.PLAY)
        if seat.dead:
            continue
        if seat.decision == "fold":
            _check_late_play(turn, number, spot)
        elif seat.decision == "play" and seat.play.source == "read" and not seat.paid:
            paid_elsewhere = spot_of(number, Area.PAYOUT) in turn.state.chips
            if paid_elsewhere and (turn.value(spot) or 0) > (seat.play.cents or 0):
                what = f"Chips were added to seat {number}'s Play after the reveal."
                turn.deviate("capped-bet", what, about=spot, seat=number)


def check_raises(turn: Turn) -> None:
    """Only at the reveal, because what a seat may raise depends on its hand."""
    live = turn.round
    for number, seat in live.seats.items():
        if seat.decision != "play" or seat.dead:
            continue
        ante, play = seat.bets[Bet.ANTE].cents, seat.play.cents
        cards = live.deal.hands[place_of(number)]
        if ante and play and largest_play(turn.rules.game, cards, ante, play) != play:
            what = f"Seat {number}'s Play is not an amount that its hand and its Ante allow."
            turn.deviate("over-raise", what, about=spot_of(number, Bet.PLAY), seat=number)


def _watch_for_fold(turn: Turn, number: int) -> None:
    ante, play = spot_of(number, Bet.ANTE), turn.state.sight(spot_of(number, Bet.PLAY))
    if not turn.cleared(ante) or play.covered is None:
        return
    swept_ms = turn.state.sight(ante).at_ms
    play_was_empty = not play.covered or play.since_ms > swept_ms
    if play_was_empty and not _before_its_cards(turn.round, number, swept_ms):
        turn.record(Decided(seat=number, decision="fold"))


def _before_its_cards(live: Round, number: int, at_ms: int) -> bool:
    """Whether this moment was certainly before the seat's packet landed."""
    if live.deal.in_doubt:
        return False
    place = place_of(number)
    index = next(index for index, due in enumerate(live.deal.plan) if due.place == place)
    if index >= len(live.deal.packets):
        return True
    taken_ms = live.deal.packets[index].at_ms
    landings = (
        touch.began.since_ms
        for touch in live.touches
        if touch.place == place and touch.began.at_ms >= taken_ms
    )
    watched = place.card_spot not in live.gaps
    return at_ms < (min(landings, default=taken_ms) if watched else taken_ms)


def _source_is_heard(turn: Turn) -> bool:
    """Until a shuffler has repeated what went unheard, a seat may have cards unknown to us."""
    return turn.deal.all_taken or all(
        device.online and turn.passed(deadlines.shuffler_caught_up(turn, device))
        for device in turn.state.devices.values()
        if device.role == "deals"
    )


def _check_locked(turn: Turn, number: int, seat: Seat, bet: Bet, spot: Spot) -> None:
    # Progressive chips are racked, and a fold is swept.
    if bet.racked or seat.decision == "fold":
        return
    if turn.cleared(spot):
        cleared_ms = turn.state.sight(spot).at_ms
        if (
            seat.decision != "undecided"
            or turn.covered(spot_of(number, Bet.PLAY))
            or (_before_its_cards(turn.round, number, cleared_ms) and _source_is_heard(turn))
        ):
            _raise(turn, "pulled-bet", "{} was taken back after the lock.", number, bet)
        return
    locked = seat.bets[bet]
    if locked.source == "read" and locked.cents and (cents := turn.value(spot)):
        if cents > locked.cents:
            _raise(turn, "capped-bet", "{} was raised after the lock.", number, bet)
        elif cents < locked.cents and turn.state.sight(spot).covered:
            _raise(turn, "pulled-bet", "{} was reduced after the lock.", number, bet)


def _check_late(turn: Turn, number: int, bet: Bet, spot: Spot) -> None:
    if turn.covered(spot) and spot not in turn.round.no_bets:
        _raise(turn, "late-bet", "{} was placed after the lock.", number, bet)


def _check_late_play(turn: Turn, number: int, spot: Spot) -> None:
    if turn.covered(spot) and not turn.round.seats[number].declared:
        _raise(turn, "late-play", "{} was placed after that seat folded.", number, Bet.PLAY)


def _raise(turn: Turn, code: str, what: str, number: int, bet: Bet) -> None:
    spot = spot_of(number, bet)
    again = _moved_since_ruled(turn, spot)
    turn.deviate(code, what.format(sentence_case(spot.words)), about=spot, seat=number, again=again)


def _moved_since_ruled(turn: Turn, spot: Spot) -> bool:
    """A ruling covers the spot as it then was, and not what is done to it afterwards."""
    state = turn.state
    changed_ms = (state.chips.get(spot) or state.sight(spot)).at_ms
    raised = (each.at_ms for each in state.deviations if each.about == spot)
    return changed_ms > max((deadlines.last_step_ms(turn.round), *raised))

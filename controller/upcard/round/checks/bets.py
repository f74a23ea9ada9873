"""Do the bets on the felt stay as they were locked? This is also where a fold is seen.

A presence sensor cannot tell a chip from a drink, nor a bet pulled from one nudged aside. Neither
changes a payment unless it is still so at the reveal. So a spot that differs from the record is
only queried, and the reveal holds for the queries that are left.
"""

from dataclasses import replace

from upcard.contract.base import Ruling
from upcard.game.bets import Bet
from upcard.game.wording import sentence_case
from upcard.round import deadlines
from upcard.round.checks.killed import find_killed_play
from upcard.round.checks.order import had_cards, had_no_cards
from upcard.round.deviations import CATALOGUE
from upcard.round.events.bets import HandRevived, QueryClosed, SpotQueried
from upcard.round.events.play import Decided
from upcard.round.places import Area, Spot, place_of, spot_of
from upcard.round.rules import Rules
from upcard.round.state import Seat
from upcard.round.turn import Turn
from upcard.round.values import Query, QueryCode

_WHAT: dict[QueryCode, str] = {
    "late-bet": "{} was placed after the lock.",
    "late-play": "{} was placed after that seat folded.",
    "pulled-bet": "{} was taken back after the lock.",
}


def check_bets(turn: Turn) -> None:
    """From the lock to the reveal."""
    for number, spots in turn.rules.bet_spots.items():
        if number in turn.round.seats:
            _watch_decision(turn, number)
            find_killed_play(turn, number)
        live = turn.round
        seat = live.seats.get(number)
        for bet, spot in spots.items():
            if seat and seat.dead:
                _drop(turn, spot)
            elif seat and bet in seat.bets:
                # Progressive chips are racked.
                if not bet.racked:
                    _watch_locked(turn, number, seat, spot)
                    _check_value(turn, seat, bet, spot)
            elif seat and bet == Bet.PLAY and seat.decision != "none":
                _watch_play(turn, number, seat, spot)
            elif spot not in live.no_bets:
                _watch_empty(turn, "late-bet", spot)


def fold_before_late_plays(turn: Turn) -> None:
    """A Play came after the sweep. That cannot wait, since a sensor's fault loses their order."""
    for number, seat in turn.round.seats.items():
        if seat.decision == "undecided" and turn.state.sight(spot_of(number, Bet.PLAY)).covered:
            _watch_decision(turn, number)


def standing_bets(rules: Rules) -> set[Bet]:
    """Those that a fold does not lose."""
    return {bet for bet, own in rules.game.own_bets.items() if own.on_fold == "stand"}


def hold_queries(turn: Turn) -> None:
    """At the reveal, once whatever was only passing has had its time to go."""
    for spot, query in turn.round.queries.items():
        _hold(turn, spot, query)


def check_plays(turn: Turn) -> None:
    """After the reveal. Paying moves chips about, so little else can be told from it."""
    live = turn.round
    for number, seat in live.seats.items():
        spot = spot_of(number, Bet.PLAY)
        if seat.dead:
            _drop(turn, spot)
        elif seat.decision == "fold":
            _watch_play(turn, number, seat, spot)
            # The result cannot change, but a chip that stays could be paid by mistake.
            query = turn.round.queries.get(spot)
            if query and turn.passed(query.since_ms + turn.rules.timing.rest_ms):
                _hold(turn, spot, query)
        elif seat.decision == "play" and seat.play.source == "read" and not seat.paid:
            paid_elsewhere = spot_of(number, Area.PAYOUT) in turn.state.chips
            if paid_elsewhere and (turn.value(spot) or 0) > (seat.play.cents or 0):
                what = f"Chips were added to seat {number}'s Play after the reveal."
                turn.deviate("capped-bet", what, about=spot, seat=number)


def _too_late(turn: Turn, seat: Seat, spot: Spot) -> bool:
    """To undo a fold. Once REVEAL is pressed the dealer's cards may be showing.

    What lay there already is seen anew after a restart, but is no later for that.
    """
    after = seat.called_ms is not None and turn.state.sight(spot).at_ms > seat.called_ms
    return after and spot not in seat.lying


def may_revive(turn: Turn, number: int) -> bool:
    """Whether what lies on a folded seat's Ante spot will revive the hand if it stays."""
    seat, ante = turn.round.seats[number], spot_of(number, Bet.ANTE)
    return (
        seat.decision == "fold"
        and turn.state.sight(ante).covered is True
        and not (seat.declared or seat.dead or _too_late(turn, seat, ante))
        and turn.state.cents_on(ante) != 0
        and not turn.raised("late-play", spot_of(number, Bet.PLAY))
    )


def _watch_decision(turn: Turn, number: int) -> None:
    seat = turn.round.seats[number]
    if seat.decision == "undecided" and not seat.dead:
        _watch_for_fold(turn, number, seat)
    elif may_revive(turn, number):
        ante = spot_of(number, Bet.ANTE)
        back_ms = turn.state.sight(ante).at_ms
        if turn.passed(back_ms + turn.rules.timing.restack_ms):
            what = f"Seat {number}'s Ante is back on its spot, so the hand is live again."
            revive(turn, number, what)


def revive(turn: Turn, number: int, what: str) -> None:
    turn.record(HandRevived(seat=number))
    turn.deviate("bet-returned", what, about=spot_of(number, Bet.ANTE), seat=number)


def _watch_for_fold(turn: Turn, number: int, seat: Seat) -> None:
    ante, play = spot_of(number, Bet.ANTE), turn.state.sight(spot_of(number, Bet.PLAY))
    # Tapping its spot must not keep open a hand that REVEAL found swept.
    swept = (
        seat.called_ms is not None and turn.state.press and turn.state.sight(ante).covered is False
    )
    called = swept and turn.passed((seat.called_ms or 0) + turn.rules.timing.restack_ms)
    if not (called or turn.cleared(ante)) or play.covered is None:
        return
    pulled = ante in turn.round.queries or turn.raised("pulled-bet", ante)
    if (pulled or seat.reinstated_ms) and not turn.cleared(spot_of(number, Bet.PLAY)):
        return  # The Ante was away already, so only the Play's going can be a fold.
    swept_ms = _gone_ms(turn, ante)
    play_was_empty = not play.covered or play.since_ms > max(swept_ms, seat.reinstated_ms)
    if play_was_empty and not _went_before_cards(turn, number, ante):
        turn.record(Decided(seat=number, decision="fold"))


def _gone_ms(turn: Turn, spot: Spot) -> int:
    """A sleeve that has crossed the bare spot since does not make the bet's going any later."""
    query = turn.round.queries.get(spot)
    return query.since_ms if query else turn.state.sight(spot).at_ms


def _went_before_cards(turn: Turn, number: int, spot: Spot) -> bool:
    """By when it last lay still, since a sleeve just after it went looks like a restack."""
    gone_ms, past = _gone_ms(turn, spot), turn.state.past.get(spot)
    stirred_ms = past.restless_ms if past and past.rested else gone_ms
    return had_no_cards(turn, place_of(number), min(gone_ms, stirred_ms))


def may_have_been_pulled(turn: Turn, number: int) -> bool:
    """A fold's Ante may have gone before its cards came. What came back may have been a hand."""
    seat = turn.round.seats[number]
    if seat.decision != "fold" or seat.stirred_ms is None:
        return False
    return not had_cards(turn, place_of(number), seat.stirred_ms)


def _source_is_heard(turn: Turn) -> bool:
    """Until a shuffler has repeated what went unheard, a seat may have cards unknown to us."""
    return turn.deal.all_taken or all(
        device.online and turn.passed(deadlines.shuffler_caught_up(turn, device))
        for device in turn.state.devices.values()
        if device.role == "deals"
    )


def _watch_locked(turn: Turn, number: int, seat: Seat, spot: Spot) -> None:
    query = turn.round.queries.get(spot)
    if turn.state.is_closed(spot):
        _drop(turn, spot)
    elif turn.cleared(spot):
        if query and seat.decision == "undecided" and _play_may_come_back(turn, number):
            return
        # A reinstated hand's swept bet is owed by the house, until it is seen to be back.
        if (query is None and spot in seat.owed) or not _is_missed(turn, number, seat, spot):
            _drop(turn, spot)
        elif query is None and not _dealt_with(turn, spot):
            query = Query(turn.state.next_id, "pulled-bet", _gone_ms(turn, spot), shown=True)
            turn.record(SpotQueried(spot=spot, query=query))
    elif query and turn.covered(spot) and turn.state.cents_on(spot) != 0:
        _drop(turn, spot)
        what = f"{sentence_case(spot.words)} was off its spot, and is back."
        turn.deviate("bet-returned", what, about=spot, seat=number, query=query)


def _play_may_come_back(turn: Turn, number: int) -> bool:
    """It has only just been lifted, or only just put down again."""
    spot = spot_of(number, Bet.PLAY)
    known = turn.state.sight(spot).covered is not None
    return known and not (turn.cleared(spot) or turn.covered(spot))


def _is_missed(turn: Turn, number: int, seat: Seat, spot: Spot) -> bool:
    """Whether a bet that has gone should still be there. Those of a fold are swept."""
    if _gone_ms(turn, spot) <= seat.reinstated_ms:
        return False
    if seat.decision in ("none", "play"):
        return True
    if seat.decision == "undecided" and turn.covered(spot_of(number, Bet.PLAY)):
        return True
    return _went_before_cards(turn, number, spot) and _source_is_heard(turn)


def _check_value(turn: Turn, seat: Seat, bet: Bet, spot: Spot) -> None:
    """An antenna reads only chips, so another amount needs no waiting out."""
    locked = seat.staked[bet]
    if seat.decision == "fold" or locked.source != "read" or not locked.cents:
        return
    if (cents := turn.value(spot)) and not turn.cleared(spot):
        if cents > locked.cents:
            _raise(turn, "capped-bet", "{} was raised after the lock.", spot)
        elif cents < locked.cents and turn.state.sight(spot).covered:
            _raise(turn, "pulled-bet", "{} was reduced after the lock.", spot)


def _watch_play(turn: Turn, number: int, seat: Seat, spot: Spot) -> None:
    if seat.declared or seat.decision == "undecided":
        _drop(turn, spot)
    elif seat.decision == "fold":
        _watch_empty(turn, "late-play", spot)
    else:
        _watch_locked(turn, number, seat, spot)
        _check_value(turn, seat, Bet.PLAY, spot)


def _watch_empty(turn: Turn, code: QueryCode, spot: Spot) -> None:
    sight, query = turn.state.sight(spot), turn.round.queries.get(spot)
    if query is None:
        if not turn.covered(spot) or _dealt_with(turn, spot):
            return
        query = Query(turn.state.next_id, code, sight.at_ms)
        turn.record(SpotQueried(spot=spot, query=query))
    if turn.state.is_closed(spot):
        _drop(turn, spot)
    elif sight.covered is False:
        # What has lain so long is most likely a chip, and may only be being restacked.
        if sight.at_ms - query.since_ms > turn.rules.timing.rest_ms and not turn.cleared(spot):
            return
        _drop(turn, spot)
        what = f"Something came and went on {spot.words} spot, where there was no bet."
        turn.deviate("covered-spot", what, about=spot, seat=spot.seat, query=query)
    elif not query.shown and turn.passed(query.since_ms + turn.rules.timing.restack_ms):
        turn.record(SpotQueried(spot=spot, query=replace(query, shown=True)))


def _drop(turn: Turn, spot: Spot) -> None:
    if spot in turn.round.queries:
        turn.record(QueryClosed(spot=spot))


def _hold(turn: Turn, spot: Spot, query: Query) -> None:
    _drop(turn, spot)
    seat = turn.round.seats.get(spot.seat or 0)
    too_late = seat is not None and _too_late(turn, seat, spot)
    # A sensor that was down at the press cannot say, so that is for the supervisor.
    if seat and 0 < turn.state.sight(spot).since_ms < (seat.called_ms or 0):
        too_late = False
    only = tuple(each for each in CATALOGUE[query.code].rulings if each != "reinstate-hand")
    what = _WHAT[query.code]
    if seat and spot.seat and seat.decision == "undecided" and query.code == "pulled-bet":
        play = spot_of(spot.seat, Bet.PLAY)
        if turn.state.sight(play).covered and all(map(turn.state.is_as_found, (spot, play))):
            what += " Or the seat folded and then put down a Play, while no sensor was watching."
    _raise(turn, query.code, what, spot, only if too_late else None, query)


def _raise(
    turn: Turn,
    code: str,
    what: str,
    spot: Spot,
    only: tuple[Ruling, ...] | None = None,
    query: Query | None = None,
) -> None:
    what = what.format(sentence_case(spot.words))
    again = not _dealt_with(turn, spot)
    turn.deviate(code, what, about=spot, seat=spot.seat, only=only, again=again, query=query)


def _dealt_with(turn: Turn, spot: Spot) -> bool:
    """A ruling covers the spot as it then was, and not what is done to it afterwards."""
    state = turn.state
    raised = [
        each for each in state.deviations if each.about == spot and CATALOGUE[each.code].check
    ]
    if not raised or raised[-1] in state.holds:
        return bool(raised)
    changed_ms = (state.chips.get(spot) or state.sight(spot)).at_ms
    return changed_ms <= max(turn.round.ruled_ms, raised[-1].at_ms)

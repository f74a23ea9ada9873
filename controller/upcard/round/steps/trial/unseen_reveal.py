"""The reveal of a trial in which nobody presses REVEAL.

Nothing senses a card being turned, and a Play that is taken back looks like one that is lost. So
this reveal ends the watch on the bets, and shows no card, then or later. See `following` for why
its times are fixed.
"""

from upcard.game.bets import Bet
from upcard.game.wording import seats_in_words, sentence_case
from upcard.round.checks.bets import may_revive
from upcard.round.checks.order import explain_broken_deal
from upcard.round.checks.paying import unclear_payouts
from upcard.round.checks.placing import settle_doubt
from upcard.round.checks.raises import check_raises
from upcard.round.events.bets import QueryClosed
from upcard.round.events.play import (
    CardsInDoubt,
    Decided,
    DecisionsOpened,
    Revealed,
    Settled,
)
from upcard.round.events.trial import Inferred
from upcard.round.places import place_of, spot_of
from upcard.round.state import Sight
from upcard.round.steps.reveal import decision_on_felt, play_stake
from upcard.round.turn import Turn

# A decision that has stood so long is no sleeve or restack, and no dealer has yet begun to pay.
DECIDED_MS = 1500
# A dealer who pressed LOCK is given time to press REVEAL, and may have been paying meanwhile.
_PRESS_DUE_MS = 20_000

_WHAT = {
    "late-bet": "{} spot was covered after the lock, and stayed so past the reveal.",
    "pulled-bet": "{} left its spot after the lock, and did not come back.",
}


def try_to_infer(turn: Turn) -> None:
    """Once the deal has been judged, and every seat has decided."""
    deal, live = turn.deal, turn.round
    checked = deal.hands and (deal.shuffle is None or deal.stub is not None)
    signs = [_sign(turn, n) for n, seat in live.seats.items() if Bet.ANTE in seat.bets]
    seen = [sign.at_ms for sign in signs if sign]
    reviving = any(may_revive(turn, number) for number in live.seats)
    if (checked or deal.in_doubt) and seen and len(seen) == len(signs) and not reviving:
        decided_ms, keyed = max(*seen, deal.taken_ms), "lock" not in live.inferred
        if turn.passed(decided_ms + (_PRESS_DUE_MS if keyed else DECIDED_MS)):
            infer(turn, deal.taken_ms if keyed else decided_ms)


def infer_late(turn: Turn) -> None:
    """The round is over, so nothing since the deal can be told from the paying."""
    state, live = turn.state, turn.round
    unseen = [
        number
        for number, seat in live.seats.items()
        if seat.decision == "undecided"
        and state.sight(spot_of(number, Bet.ANTE)).covered
        and state.sight(spot_of(number, Bet.PLAY)).at_ms <= live.locked_ms
    ]
    if unseen and not live.deal.in_doubt:
        what = f"No Play and no fold was seen at {seats_in_words(unseen)}."
        turn.deviate("would-stop", what, about="undecided", seat=unseen[0])
    infer(turn, live.deal.taken_ms)


def review(turn: Turn) -> None:
    """In place of the results."""
    cards = [turn.state.sight(spot).covered for spot in turn.rules.card_spots.values()]
    watch_queries(turn, collected=bool(cards) and not any(cards))
    give_up_results(turn)


def watch_queries(turn: Turn, *, collected: bool) -> None:
    """A press would wait for a drink to go. Nobody asks here, so it is watched during the paying.

    Once the cards are `collected` there is no more waiting, and what has rested so far counts.
    """
    timing = turn.rules.timing
    wait_ms = min(timing.rest_ms, timing.linger_ms) if collected else timing.linger_ms
    for spot, query in turn.round.queries.items():
        if query.code not in _WHAT:
            continue
        if turn.state.sight(spot).covered is not (query.code == "late-bet"):
            turn.record(QueryClosed(spot=spot))
        elif turn.passed(query.since_ms + wait_ms):
            turn.record(QueryClosed(spot=spot))
            what = _WHAT[query.code].format(sentence_case(spot.words))
            turn.deviate(query.code, what, about=spot, seat=spot.seat, query=query)


def end_deal(turn: Turn) -> None:
    """The dealer has gone on to the reveal, so a deal that is short will stay so."""
    if turn.deal.packets and not turn.deal.all_taken and not turn.deal.in_doubt:
        explain_broken_deal(turn)
        if not turn.deal.in_doubt:
            turn.spoil("packet-count", "The deal ended before all of its cards were taken.")


def give_up_results(turn: Turn) -> None:
    if turn.round.showdown.to_settle and turn.round.showdown.settlement is None:
        if not turn.deal.in_doubt:
            turn.record(CardsInDoubt())
        turn.record(Settled(settlement=None, reportable=(), at_ms=turn.now_ms))


def _sign(turn: Turn, number: int) -> Sight | None:
    """The Play that is down, or the Ante that has gone with its cards."""
    sight = turn.state.sight
    play, ante = (sight(spot_of(number, bet)) for bet in (Bet.PLAY, Bet.ANTE))
    if play.covered:
        return play
    folded = ante.covered is False and not sight(place_of(number).card_spot).covered
    return max(ante, play, key=lambda each: each.at_ms) if folded else None


def infer(turn: Turn, decided_ms: int) -> None:
    """Whatever was done to a bet after `decided_ms` is taken for the paying."""
    end_deal(turn)
    state, live = turn.state, turn.round
    known = bool(live.deal.hands) and not live.deal.in_doubt
    turn.record(Inferred(step="reveal"))
    if state.phase == "dealing":
        turn.record(DecisionsOpened())
    for spot, query in live.queries.items():
        if query.since_ms > decided_ms:
            turn.record(QueryClosed(spot=spot))
    played = [n for n in live.seats if decision_on_felt(state, live, n) == "play"]
    for number, seat in live.seats.items():
        if seat.decision == "undecided" and number not in played:
            turn.record(Decided(seat=number, decision="fold"))
    turn.grade("bets", "inconclusive")
    turn.record(
        Revealed(
            plays={number: play_stake(state, live, number) for number in played},
            lying=tuple(p for p, at in turn.rules.card_spots.items() if state.sight(at).covered),
            gaps=unclear_payouts(turn),
            at_ms=turn.now_ms,
        )
    )
    if known:
        settle_doubt(turn)
        check_raises(turn)
    give_up_results(turn)

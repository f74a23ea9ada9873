"""A trial follows a dealer who presses nothing, from the first card out to the next deal.

Cards come out by fixed times, and not by `[timing]`. That is what is on trial, and a bad value must
neither keep cards from the dealer nor spoil the record by which better ones are judged.
"""

from upcard.contract import commands as do
from upcard.contract.base import Person
from upcard.game.bets import Bet
from upcard.game.cards import DECK
from upcard.game.hands import HAND_SIZE
from upcard.round import deadlines
from upcard.round.events.sensing import ShuffleDiscarded, ShuffleReady
from upcard.round.events.trial import DeckCorrected, Inferred
from upcard.round.places import Place, spot_of
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.steps import dealing, lock, presses, reveal
from upcard.round.steps.closing import close_round
from upcard.round.steps.trial import unseen_lock, unseen_reveal
from upcard.round.steps.trial.unseen_reveal import DECIDED_MS
from upcard.round.turn import Turn
from upcard.round.values import Shuffle

# Seven seats, and two for the dealer. Those that are not taken come out with the stub.
PACKETS = (HAND_SIZE,) * 9

# A bet that no sensor saw needs one more packet than the plan has, so the stub waits for a pause.
_DEALT_MS = 2500
# A deal that is a packet short has ended too, but a dealer may stop to talk.
_ABANDONED_MS = 30_000
_BETS_DOWN_MS = 8000
_COLLECTED_MS = 5000

_STALLED = "The deal paused for longer than stall_ms."


def deals_freely(rules: Rules | None) -> bool:
    """Whether the shuffler can be given its packets before anyone knows how many seats have bet."""
    if rules is None or not rules.procedure.observe_only or rules.rig.deals != "packets":
        return False
    return rules.game.deal.sixth_card not in ("single-card", "packet-of-six")


def released(state: State) -> Shuffle | None:
    """The deck that should be coming out, at a table that deals freely."""
    if state.holds or state.by_hand or state.phase == "closed":
        return None
    if state.round is None:
        return next(iter(state.ready), None)
    return state.round.deal.shuffle if state.round.deal.stub is None else None


def stub_is_wanted(state: State) -> bool:
    return state.round is not None and "stub" in state.round.inferred


def before_new_rules(turn: Turn) -> None:
    """A deck cannot be released twice, so one that a trial released is no use once it has ended."""
    state = turn.state
    ends = deals_freely(state.rules) and not deals_freely(turn.configured)
    if ends and state.round is None and state.ready:
        turn.record(ShuffleDiscarded(shuffle=state.ready[0].id))


def first_packet(turn: Turn, shuffle_id: int) -> None:
    """One of another deck ends the last round, whatever the felt shows."""
    if not deals_freely(turn.rules) or shuffle_id in turn.state.used:
        return
    # A shuffler that comes back does not name again a deck that it has released.
    unnamed = Shuffle(shuffle_id, f"shuffle {shuffle_id}", len(DECK))
    shuffle = next((each for each in turn.state.ready if each.id == shuffle_id), unnamed)
    live = turn.state.round
    if live and live.deal.shuffle and not live.deal.packets and turn.state.phase == "dealing":
        turn.record(DeckCorrected(shuffle=shuffle))
        return
    finish(turn)
    if _may_lock(turn):
        if shuffle is unnamed:
            turn.record(ShuffleReady(shuffle=shuffle))
        unseen_lock.infer(turn, shuffle)


def card_drawn(turn: Turn) -> None:
    """A shoe does not say which deal a card is of. The dealer's hand lies until the last ends."""
    state = turn.state
    if not _follows(turn):
        return
    if live := state.round:
        paused = live.deal.all_taken and turn.now_ms >= live.deal.taken_ms + _COLLECTED_MS
        collected = not state.sight(Place.DEALER.card_spot).covered
        if collected and (paused or state.phase == "settling"):
            finish(turn)
    if _may_lock(turn) and lock.bets_on_felt(turn.rules, turn.state):
        unseen_lock.infer(turn, None)


def deck_loaded(turn: Turn, deck: str) -> None:
    """The round's own deck, or a new one in its place."""
    live = turn.state.round
    if live is None or live.deal.shuffle is None or live.deal.stub is None:
        return
    if deck == live.deal.shuffle.deck:
        # One with results closes as at a live table, once its payouts have been read.
        is_over = live.showdown.settlement is None
    else:
        is_over = any(each.deck != deck for each in turn.state.ready)
    if is_over:
        finish(turn)


def finish(turn: Turn) -> None:
    """The dealer has gone on to the next round."""
    if not _follows(turn) or turn.state.round is None:
        return
    if turn.state.phase != "settling":
        unseen_reveal.infer_late(turn)
    unseen_reveal.watch_queries(turn, collected=True)
    unseen_reveal.give_up_results(turn)
    close_round(turn)


def press_reveal(turn: Turn, action: do.Reveal, by: Person) -> None:
    """A trial cannot keep the dealer waiting, so the deal is judged as it stands."""
    if _follows(turn) and turn.state.phase == "dealing":
        unseen_reveal.end_deal(turn)
        presses.press(turn, "reveal")
        dealing.review_deal(turn)
    reveal.press_reveal(turn, action, by)


def review_betting(turn: Turn) -> None:
    """Where no card coming out can say that the deal has begun."""
    rules, state = turn.rules, turn.state
    if not _may_lock(turn) or state.press or not (bets := lock.bets_on_felt(rules, state)):
        return
    if state.by_hand or rules.rig.deals is None:
        if any(_has_played(turn, seat) for seat in bets if Bet.ANTE in bets[seat]):
            unseen_lock.infer(turn, None)
    elif rules.rig.deals == "packets" and state.ready and not deals_freely(rules):
        spots = (spot for each in rules.bet_spots.values() for spot in each.values())
        if turn.passed(max(state.sight(spot).at_ms for spot in spots) + _BETS_DOWN_MS):
            unseen_lock.infer(turn, state.ready[0])


def review_deal(turn: Turn) -> None:
    """Before the checks: the bets come to rest, a stall is noted, and the stub is let out."""
    if not _follows(turn):
        return
    if turn.round.inferred == ("lock",) and not (turn.deal.hands or turn.deal.in_doubt):
        unseen_lock.correct_bets(turn)
    deal = turn.deal
    unfinished = deal.packets and not (deal.all_taken or deal.in_doubt)
    # Once it is given up, the order check names whatever misdeal lies behind it.
    waited_on = deadlines.stall(turn) < deadlines.next_packet(turn)
    if unfinished and waited_on and turn.passed(deadlines.stall(turn)):
        turn.deviate("packet-count", _STALLED, only=("void",))
    under_way = deal.packets and released(turn.state) and not stub_is_wanted(turn.state)
    if under_way and deals_freely(turn.rules):
        ended = deal.all_taken or turn.state.phase == "settling"
        if turn.passed(deal.taken_ms + (_DEALT_MS if ended else _ABANDONED_MS)):
            turn.record(Inferred(step="stub"))
    awaited = "lock" in turn.round.inferred and "sixth-card" not in turn.round.grades
    unread = deal.hands and deal.sixth is None and turn.rules.game.dealer_cards > HAND_SIZE
    if awaited and unread and turn.passed(deadlines.late_sixth_card(turn)):
        turn.grade("sixth-card", "assumed")


def review_play(turn: Turn) -> None:
    if not _follows(turn) or turn.state.press:
        return
    if turn.state.phase != "settling":
        unseen_reveal.try_to_infer(turn)
    # A shuffler says when its deck is back, and a shoe when the next deal begins.
    if turn.deal.by_hand and "lock" in turn.round.inferred and _plays_have_gone(turn):
        finish(turn)


def _has_played(turn: Turn, seat: int) -> bool:
    """A winner's Play may lie on from the last round, and be restacked."""
    state, spot = turn.state, spot_of(seat, Bet.PLAY)
    play, past = state.sight(spot), state.past.get(spot)
    ended_ms = state.previous.round.showdown.settled_ms if state.previous else 0
    new = play.covered and play.at_ms > ended_ms and not (past and past.rested)
    return bool(new) and turn.passed(play.at_ms + DECIDED_MS)


def _plays_have_gone(turn: Turn) -> bool:
    plays = [turn.state.sight(spot_of(seat, Bet.PLAY)) for seat in turn.round.seats]
    gone_ms = max((play.at_ms for play in plays), default=0)
    return not any(play.covered for play in plays) and turn.passed(gone_ms + _COLLECTED_MS)


def _follows(turn: Turn) -> bool:
    """A supervisor can still hold a trial."""
    return turn.rules.procedure.observe_only and not turn.state.held


def _may_lock(turn: Turn) -> bool:
    return _follows(turn) and turn.state.phase == "betting"

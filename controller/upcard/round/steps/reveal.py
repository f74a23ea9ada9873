"""The second press: fix every seat's decision, or say whose is missing."""

from collections.abc import Iterator

from upcard.contract import commands as do
from upcard.contract.base import Grade, Person, Refused
from upcard.game.bets import Bet
from upcard.game.wording import seats_in_words, sentence_case
from upcard.round import deadlines
from upcard.round.checks.bets import (
    hold_queries,
    may_have_been_pulled,
    may_revive,
    revive,
    standing_bets,
)
from upcard.round.checks.paying import unclear_payouts
from upcard.round.events.bets import PlaysFixed
from upcard.round.events.play import Decided, Revealed
from upcard.round.places import Place, Spot, spot_of
from upcard.round.state import Round, State
from upcard.round.steps import lifted_plays, presses
from upcard.round.steps.dealing import abandon_checks
from upcard.round.turn import Turn
from upcard.round.values import Decision, Press, Stake

CARDS_DOWN = "Keep your cards down."


def decision_on_felt(state: State, live: Round, number: int) -> Decision:
    """A Play can be taken back until the reveal, so until then it is only what the felt shows."""
    seat = live.seats[number]
    if seat.dead and seat.decision == "undecided":
        return "fold"
    if _fold_is_unwatched(state, live, number):
        return "undecided"
    if seat.decision == "undecided" and state.sight(spot_of(number, Bet.PLAY)).covered:
        return "play"
    return seat.decision


def _fold_is_unwatched(state: State, live: Round, number: int) -> bool:
    """An Ante that was only lifted would come back unseen, so the dealer must say."""
    seat, play = live.seats[number], spot_of(number, Bet.PLAY)
    if seat.decision != "fold" or seat.declared or seat.dead or seat.called_ms is not None:
        return False
    raised = ((each.code, each.about) for each in state.deviations)
    late = play in live.queries or ("late-play", play) in raised
    unread = state.sight(spot_of(number, Bet.ANTE)).covered is None
    return unread and not late and live.showdown.revealed_ms is None


def to_declare(state: State, live: Round) -> list[int]:
    seats = (n for n, seat in live.seats.items() if seat.decision == "undecided" and not seat.dead)
    blind = {number for number in seats if is_blind(state, number)}
    return [n for n in live.seats if n in blind or _fold_is_unwatched(state, live, n)]


def undecided(state: State, live: Round) -> list[int]:
    """An Ante that has just been swept is as good as folded: REVEAL will see to it."""
    waiting = [n for n in sorted(live.seats) if decision_on_felt(state, live, n) == "undecided"]
    return [n for n in waiting if state.sight(spot_of(n, Bet.ANTE)).covered is not False]


def is_blind(state: State, number: int) -> bool:
    return any(state.sight(spot_of(number, bet)).covered is None for bet in (Bet.ANTE, Bet.PLAY))


def press_reveal(turn: Turn, _: do.Reveal, by: Person) -> None:
    if turn.state.phase == "dealing":
        if turn.rules.procedure.observe_only:
            abandon_checks(turn)
        elif not turn.deal.all_taken:
            raise Refused("deal-unfinished", "The deal is not finished.")
    unwatched = (n for n in turn.round.seats if _fold_is_unwatched(turn.state, turn.round, n))
    if not turn.rules.procedure.observe_only and (number := next(unwatched, None)):
        raise Refused("undecided", f"Seat {number}'s sensor is down. Declare what it did.")
    presses.press(turn, "reveal")


def declare(turn: Turn, action: do.Declare, by: Person) -> None:
    seat = turn.round.seats.get(action.seat)
    if seat and _fold_is_unwatched(turn.state, turn.round, action.seat):
        if action.decision == "play":
            what = f"Seat {action.seat}'s Ante was off its spot, and it is declared to play."
            revive(turn, action.seat, what)
    elif seat is None or seat.decision in ("none", "fold") or seat.dead:
        raise Refused("no-decision", f"Seat {action.seat} has no decision to make.")
    if not seat.declared and not is_blind(turn.state, action.seat):
        raise Refused("not-blind", f"Seat {action.seat}'s sensors show its decision.")
    turn.record(Decided(seat=action.seat, decision=action.decision, declared=True))


def try_reveal(turn: Turn, pressed: Press) -> None:
    if turn.state.phase == "dealing" and not turn.state.held:
        if turn.passed(deadlines.deal_checked(turn, pressed)):
            presses.cancel(turn, "deal-unfinished", "The deal is not finished.")
        return
    pressed = lifted_plays.note(turn, pressed, undecided(turn.state, turn.round))
    if not _plainly_undecided(turn, pressed):
        lifted_plays.fix_as_read(turn, pressed)
    if not presses.ready(turn, pressed, _moving(turn, pressed)):
        if turn.state.press and turn.passed(deadlines.last_moves(turn, pressed)):
            _fix_still_plays(turn, pressed)
        return
    state, live = turn.state, turn.round
    decisions = {number: decision_on_felt(state, live, number) for number in live.seats}
    plays = {n: play_stake(state, live, n) for n, made in decisions.items() if made == "play"}
    waiting = [n for n, made in decisions.items() if made == "undecided" and not _swept(state, n)]
    # What was put down while the press waited may have been put down on sight of the cards.
    late = [n for n in plays if _played_late(turn, pressed, n)]
    objections = list(_objections(live, sorted(waiting + late), plays))
    if not _plainly_undecided(turn, pressed) and _waits(turn, pressed, waiting, plays):
        unexplained = [n for n in waiting if n not in pressed.lifted]
        if not any(_objections(live, unexplained + late, plays)):
            _fix_plays(turn, pressed, plays)
        return
    for code, message in objections:
        if presses.refuse(turn, code, message):
            return
    lifted_plays.warn(turn, pressed)
    if live.queries or turn.state.held:
        _fix_plays(turn, pressed, plays)
        hold_queries(turn)
    if turn.state.held:
        presses.cancel(turn, "held", "Play is held.")
        return
    for number, seat in live.seats.items():
        if seat.decision == "undecided" and number not in plays:
            turn.record(Decided(seat=number, decision="fold"))
    turn.grade("bets", _grade_bets(turn, pressed))
    lying = (place for place, spot in turn.rules.card_spots.items() if state.sight(spot).covered)
    gaps = unclear_payouts(turn)
    turn.record(Revealed(plays=plays, lying=tuple(lying), gaps=gaps, at_ms=turn.now_ms))


def _waits(turn: Turn, pressed: Press, waiting: list[int], plays: dict[int, Stake]) -> bool:
    """For a hand or a drink to go, or for a bet to be put back."""
    live = turn.round
    lifted = [spot_of(n, Bet.PLAY) for n in waiting if n in pressed.lifted]
    unsure = [n for n in waiting if n not in pressed.lifted]
    antes = [spot_of(n, Bet.ANTE) for n in live.seats if n in unsure or may_revive(turn, n)]
    asks = {spot: f"{presses.name_spot(spot)} is covered." for spot in (*live.queries, *antes)}
    pulled = [spot for spot, query in live.queries.items() if query.code == "pulled-bet"]
    asks |= {spot: f"{sentence_case(spot.words)} is off its spot." for spot in (*pulled, *lifted)}
    if presses.waits_out(turn, pressed, {s: f"{ask} {CARDS_DOWN}" for s, ask in asks.items()}):
        return True
    for number in plays:
        if spot := _in_doubt(turn, pressed, number):
            presses.tell(turn, pressed, f"Check {spot.words}. {CARDS_DOWN}")
            return True
    return False


def _in_doubt(turn: Turn, pressed: Press, number: int) -> Spot | None:
    """A bet that has come back may only be a hand or an arm, until it has rested."""
    ante, play = spot_of(number, Bet.ANTE), spot_of(number, Bet.PLAY)
    timing, back = turn.rules.timing, []
    if turn.raised("bet-returned", ante) and turn.state.sight(ante).covered is True:
        back.append(ante)
    if lifted_plays.must_rest(turn, pressed, number):
        back.append(play)
    return next((s for s in back if not presses.has_rested(turn, pressed, s, timing.rest_ms)), None)


def _fix_plays(turn: Turn, pressed: Press, plays: dict[int, Stake]) -> None:
    """A wait or a hold must not give a second choice to a seat that is not in question."""
    live = turn.round
    fixed = {
        number: stake
        for number, stake in plays.items()
        if live.seats[number].decision == "undecided"
        and spot_of(number, Bet.ANTE) not in live.queries
        and not _in_doubt(turn, pressed, number)
    }
    if fixed:
        turn.record(PlaysFixed(plays=fixed))


def _fix_still_plays(turn: Turn, pressed: Press) -> None:
    """One restless spot must not keep every other seat's decision open."""
    state, live = turn.state, turn.round
    plays = {
        number: play_stake(state, live, number)
        for number in live.seats
        if decision_on_felt(state, live, number) == "play"
        and all(state.sight(spot_of(number, bet)).covered for bet in (Bet.ANTE, Bet.PLAY))
        and presses.is_still(turn, spot_of(number, Bet.PLAY), away_ms=0)
        and not _played_late(turn, pressed, number)
    }
    if not _plainly_undecided(turn, pressed) and not any(_objections(live, [], plays)):
        _fix_plays(turn, pressed, plays)


def _plainly_undecided(turn: Turn, pressed: Press) -> bool:
    """A seat has no Play, and its Ante has lain untouched since the lock."""
    state, live = turn.state, turn.round
    seats = (number for number in undecided(state, live) if number not in pressed.lifted)
    antes = (state.sight(spot_of(number, Bet.ANTE)) for number in seats)
    return any(ante.at_ms <= live.locked_ms for ante in antes)


def _played_late(turn: Turn, pressed: Press, number: int) -> bool:
    if turn.round.seats[number].decision != "undecided":
        return False
    if number in pressed.lifted:
        return lifted_plays.is_something_else(turn, pressed, number)
    spot = spot_of(number, Bet.PLAY)
    # Chips can be added to a stack without its spot being uncovered.
    chips, read_ms = turn.state.chips.get(spot), deadlines.last_readings(turn, pressed)
    if chips and chips.cents and chips.cents != chips.rested and chips.at_ms > read_ms:
        return True
    # One that was put down just before the press, and is then restacked, is not new.
    past = turn.state.past.get(spot)
    new = past is not None and past.restless_ms > deadlines.last_moves(turn, pressed)
    late = new or bool(pressed.waits_for)
    return late and presses.changed_since(turn, spot, pressed.at_ms)


def _swept(state: State, number: int) -> bool:
    return all(state.sight(spot_of(number, bet)).covered is False for bet in (Bet.ANTE, Bet.PLAY))


def play_stake(state: State, live: Round, number: int) -> Stake:
    fixed = live.seats[number].play
    return fixed if fixed.source == "read" else state.stake_on(spot_of(number, Bet.PLAY)) or fixed


def _moving(turn: Turn, pressed: Press) -> Iterator[Spot]:
    """The dealer pressed REVEAL, so a swept Ante is a fold without the wait for a restack."""
    timing, standing = turn.rules.timing, standing_bets(turn.rules)
    for number, spots in turn.rules.bet_spots.items():
        seat = turn.round.seats.get(number)
        for bet, spot in spots.items():
            if seat is None or bet.racked:
                away_ms = 0
            elif bet in seat.bets and bet in standing:
                away_ms = timing.restack_ms  # No fold sweeps it, so it may be in the player's hand.
            elif seat.decision == "fold":
                away_ms = timing.restack_ms if _both_have_moved(turn, pressed, number) else 0
            elif seat.decision == "undecided" and _swept(turn.state, number):
                away_ms = timing.brush_ms
            else:
                away_ms = timing.restack_ms if bet == Bet.PLAY or bet in seat.bets else 0
            if not presses.is_still(turn, spot, away_ms=away_ms):
                yield spot


def _both_have_moved(turn: Turn, pressed: Press, number: int) -> bool:
    """A fold whose Ante and Play spots are both astir may be a live hand that is being tidied."""
    sights = (turn.state.sight(spot_of(number, bet)) for bet in (Bet.ANTE, Bet.PLAY))
    return all(sight.at_ms >= pressed.at_ms - turn.rules.timing.restack_ms for sight in sights)


def _objections(
    live: Round, waiting: list[int], plays: dict[int, Stake]
) -> Iterator[tuple[str, str]]:
    if waiting:
        yield "undecided", f"Still to play or fold: {seats_in_words(waiting)}."
    for number, play in plays.items():
        ante = live.seats[number].bets[Bet.ANTE].cents
        if ante and play.cents and play.cents < ante:
            yield "play-too-small", f"Seat {number}'s Play is less than its Ante."


def _grade_bets(turn: Turn, pressed: Press) -> Grade:
    """On presence sensors this is about which bets were there, not how large they were."""
    live = turn.round
    if turn.rules.progressive_only:
        return "assumed"
    # With nothing to say when its cards came, a fold may be a bet that was taken back before them.
    if live.deal.unrecorded and any(seat.decision == "fold" for seat in live.seats.values()):
        return "inconclusive"
    if any(may_have_been_pulled(turn, number) for number in live.seats):
        return "inconclusive"
    # What has only just left a spot with no bet may be a late chip, in its player's hand.
    since_ms = min(pressed.at_ms, turn.now_ms - turn.rules.timing.restack_ms)
    noted = (each for each in turn.state.deviations if each.code == "covered-spot")
    if any(turn.state.sight(Spot.named(each.about)).at_ms > since_ms for each in noted):
        return "inconclusive"
    if any(seat.declared for seat in live.seats.values()):
        return "attested"
    unseen = (gap for gap in live.gaps if isinstance(gap, Place) or isinstance(gap.use, Bet))
    return "inconclusive" if any(gap.seat in live.seats for gap in unseen) else "verified"

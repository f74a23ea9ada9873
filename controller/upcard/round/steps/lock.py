"""The first press: take the bets from the felt, or say why they cannot be taken."""

from collections.abc import Iterator
from typing import NamedTuple

from upcard.contract.base import Person
from upcard.contract.pool import Contribute
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.wording import bet_title
from upcard.round.events.play import Locked
from upcard.round.places import Area, Spot, spot_of
from upcard.round.plan import plan_deal
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.steps import presses
from upcard.round.turn import Turn
from upcard.round.values import Press, Shuffle, Stake

Bets = dict[int, dict[Bet, Stake]]

# Refusals that the felt alone puts right.
CURABLE = (
    *("no-bets", "no-shuffle", "spot-unknown", "cards-on-felt"),
    *("bet-without-ante", "outside-limits", "missing-super-bonus"),
)


class _Objection(NamedTuple):
    code: str
    message: str
    spot: Spot | None = None  # Where a hand, a drink or a nudge could be the whole cause.


def progressive_trouble(rules: Rules, state: State) -> str | None:
    """Why no progressive bet can be taken now, or None if one can."""
    if rules.pool is None or rules.game.progressive is None:
        return "This table has no progressive."
    if state.by_hand:
        return "There is no progressive while dealing by hand."
    if state.loss and state.loss.open:
        return "The progressive is closed until two people have accepted the journal's loss."
    return state.pool_trouble


def bets_on_felt(rules: Rules, state: State) -> Bets:
    """The bets that a lock would find now, by seat."""
    pool_is_open = progressive_trouble(rules, state) is None
    found: Bets = {}
    for seat, spots in rules.bet_spots.items():
        bets: dict[Bet, Stake] = {}
        for bet, spot in spots.items():
            if bet == Bet.PLAY or not state.sight(spot).covered:
                continue
            if pool_is_open or not bet.pooled:
                fixed = rules.game.fixed_stake(bet)
                bets[bet] = Stake(fixed, "fixed") if fixed else state.stake_on(spot) or Stake()
        if bets:
            found[seat] = bets
    return found


def try_lock(turn: Turn, pressed: Press) -> None:
    if not presses.ready(turn, pressed, _moving(turn)):
        return
    state, rules = turn.state, turn.rules
    bets = bets_on_felt(rules, state)
    objections = list(_objections(turn, bets))
    if _waits(turn, pressed, objections):
        return
    for code, message, _ in objections:
        if presses.refuse(turn, code, message):
            return
    if not (bets or rules.progressive_only) or state.dealer is None:
        presses.cancel(turn, "no-bets", "There are no bets to lock.")
        return
    take_bets(turn, bets, state.dealer, next(iter(state.ready), None), sampled=pressed.sampled)


def take_bets(
    turn: Turn, bets: Bets, dealer: Person, shuffle: Shuffle | None, *, sampled: bool
) -> None:
    state, rules = turn.state, turn.rules
    unrecorded = rules.rig.deals is None and not state.by_hand
    by_hand = state.by_hand or unrecorded or source_trouble(rules, state) is not None
    sights = {spot: state.sight(spot).covered for spot in sorted(rules.rig.sensed)}
    round_id = f"{state.boot}-{state.number}"
    turn.record(
        Locked(
            id=round_id,
            at_ms=turn.now_ms,
            dealer=dealer,
            bets=bets,
            no_bets=tuple(
                spot
                for seat, spots in rules.bet_spots.items()
                for bet, spot in spots.items()
                if sights[spot] and bet not in bets.get(seat, ())
            ),
            gaps=tuple(
                spot
                for spot, covered in sights.items()
                if covered is None
                or (covered and spot.use == Area.CARDS)
                or _is_uncounted(rules, state, spot, bets)
            ),
            plan=plan_deal(rules.game, bets),
            shuffle=None if by_hand else shuffle,
            by_hand=by_hand,
            sampled=sampled,
            unrecorded=unrecorded,
        )
    )
    if (seats := turn.round.progressive_seats) and rules.game.progressive:
        levels = state.pool_terms.levels if state.pool_terms else ()
        body = Contribute(
            round=state.number,
            bets=len(seats),
            stake=rules.game.progressive.stake,
            seats=seats if any(level.must_hit_by for level in levels) else (),
        )
        turn.request(f"{round_id}-bets", body)


def _is_uncounted(rules: Rules, state: State, spot: Spot, bets: Bets) -> bool:
    """Its antenna gives no amount to hold the bet to, so chips could be added unseen."""
    if spot not in rules.rig.chip_antennas or not isinstance(spot.use, Bet):
        return False
    cents = state.cents_on(spot)
    return cents is None or (cents == 0 and spot.use in bets.get(spot.seat or 0, ()))


def lasting_objections(turn: Turn, bets: Bets) -> Iterator[tuple[str, str]]:
    """The code and words of each that is not likely to be a hand, a drink or a restack."""
    if not bets:
        yield "no-bets", "There are no bets to lock."
    for code, message, spot in _objections(turn, bets):
        still = spot is None or presses.is_still(turn, spot, away_ms=turn.rules.timing.restack_ms)
        if still and code != "cards-on-felt":
            yield code, message


def still_refuses(rules: Rules, state: State, code: str) -> bool:
    bets = bets_on_felt(rules, state)
    objections = _objections(Turn(rules, state, state.clock_ms), bets)
    return not bets if code == "no-bets" else any(each.code == code for each in objections)


def _waits(turn: Turn, pressed: Press, objections: list[_Objection]) -> bool:
    """For a hand or a drink to go, which a presence sensor cannot tell from a bet or from cards."""
    if objections:
        passing = {each.spot: each.message for each in objections if each.spot}
        return all(each.spot for each in objections) and presses.waits_out(turn, pressed, passing)
    for spots in turn.rules.bet_spots.values():
        for bet, spot in spots.items():
            doubt_ms = 0 if bet == Bet.PLAY else _doubt_ms(turn, pressed, spot)
            if doubt_ms and not presses.has_rested(turn, pressed, spot, doubt_ms):
                presses.tell(
                    turn, pressed, f"{presses.name_spot(spot)} has just changed. Check it."
                )
                return True
    return False


def _doubt_ms(turn: Turn, pressed: Press, spot: Spot) -> int:
    """How long a spot must stay as it is. Nobody has looked at what changed at the press."""
    timing, cents = turn.rules.timing, turn.state.cents_on(spot)
    if cents:
        return 0
    if cents == 0 and turn.state.sight(spot).covered:
        return timing.rest_ms
    if presses.changed_since(turn, spot, pressed.at_ms) or _left_since(turn, pressed, spot):
        return timing.rest_ms
    # Just before the press it is most often the last bet, and a long wait would slow the game.
    last_look_ms = pressed.at_ms - timing.brush_ms
    if presses.changed_since(turn, spot, last_look_ms):
        return timing.brush_ms + timing.restack_ms
    sight = turn.state.sight(spot)
    # What looks like a restack may be a hand, on a spot whose chips have just been taken away.
    return timing.restack_ms if sight.covered and sight.since_ms > pressed.at_ms else 0


def _left_since(turn: Turn, pressed: Press, spot: Spot) -> bool:
    """A last bet, which the dealer saw, may be lifted before it has had time to rest."""
    sight, past = turn.state.sight(spot), turn.state.past.get(spot)
    if past is None or past.lain_ms is None:
        return False
    bare_before_and_after = past.rested is False and sight.covered is False
    lay_at_the_press = past.lain_ms <= pressed.at_ms < past.left_ms + turn.rules.timing.brush_ms
    return bare_before_and_after and lay_at_the_press and pressed.at_ms < sight.at_ms


def _moving(turn: Turn) -> Iterator[Spot]:
    restack_ms = turn.rules.timing.restack_ms
    for spots in turn.rules.bet_spots.values():
        for bet, spot in spots.items():
            if not presses.is_still(turn, spot, away_ms=0 if bet == Bet.PLAY else restack_ms):
                yield spot
    for spot in turn.rules.card_spots.values():
        if not presses.is_still(turn, spot, away_ms=0):
            yield spot


def _objections(turn: Turn, bets: Bets) -> Iterator[_Objection]:
    state = turn.state
    if trouble := source_trouble(turn.rules, state):
        yield _Objection("no-shuffle", trouble)
    for spots in turn.rules.bet_spots.values():
        for bet, spot in spots.items():
            if bet != Bet.PLAY and state.sight(spot).covered is None and not state.is_closed(spot):
                why = "is faulty" if spot in state.faulty else "cannot be read"
                what = f"{presses.name_spot(spot)} {why}. A supervisor can close it."
                # Drumming fingers chatter too, and soon stop.
                yield _Objection("spot-unknown", what, spot if spot in state.faulty else None)
    for spot in turn.rules.card_spots.values():
        if state.sight(spot).covered:
            yield _Objection("cards-on-felt", presses.to_clear(spot), spot)
    for seat, placed in bets.items():
        yield from _objections_to_seat(turn, seat, placed)


def source_trouble(rules: Rules, state: State) -> str | None:
    deals = rules.rig.deals
    if state.by_hand or deals is None:
        return None
    if not state.hears("deals"):
        source = "shoe" if deals == "cards" else "shuffler"
        return f"The {source} is not answering. A supervisor can allow dealing by hand."
    if deals == "packets" and not state.ready:
        return "No shuffled deck is ready. Load one, and wait for the shuffler."
    return None


def _objections_to_seat(turn: Turn, seat: int, bets: dict[Bet, Stake]) -> Iterator[_Objection]:
    game = turn.rules.game
    ante = bets.get(Bet.ANTE)
    for bet, stake in bets.items():
        name = f"Seat {seat}'s {bet_title(bet)}"
        needs_ante = game.needs_ante(bet) or bet in game.equal_to_ante
        if ante is None and needs_ante and not turn.rules.progressive_only:
            spot = _last_changed(turn, seat, bet)
            yield _Objection("bet-without-ante", f"{name} needs an Ante.", spot)
        limit = turn.rules.limits.get(bet)
        read = turn.state.cents_on(spot_of(seat, bet))
        if read and stake.cents and read != stake.cents:
            yield _Objection("outside-limits", f"{name} must be {format_money(stake.cents)}.")
        if limit and read and not limit.minimum <= read <= limit.maximum:
            limits = f"{format_money(limit.minimum)} to {format_money(limit.maximum)}"
            yield _Objection("outside-limits", f"{name} is outside the limits of {limits}.")
    for bet in game.equal_to_ante if ante else ():
        stake_needed = f"Seat {seat} needs a {bet_title(bet)} equal to its Ante."
        amounts = {bets[each].cents for each in (Bet.ANTE, bet) if each in bets} - {None}
        if bet not in bets:
            yield _Objection("missing-super-bonus", stake_needed, _last_changed(turn, seat, bet))
        elif len(amounts) > 1:
            yield _Objection("missing-super-bonus", stake_needed)


def _last_changed(turn: Turn, seat: int, bet: Bet) -> Spot:
    """Of a bet and its Ante, when one is there without the other."""
    spots = spot_of(seat, bet), spot_of(seat, Bet.ANTE)
    return max(spots, key=lambda spot: turn.state.sight(spot).at_ms)

"""The dealer moves chips as the terminal's `moves` say. Nothing here looks at the truth."""

import re
from collections import Counter

from upcard.contract.views import MoveView
from upcard_sim.people.station import Station
from upcard_sim.plans import SMALLEST_BET_CENTS
from upcard_sim.truth.rounds import at_odds
from upcard_sim.world.felt import bet_spot

_LIMIT = re.compile(r"(?:up to )?(\d+)x only")
_CONDITIONS = ("if ", "unless ", "even if ")
_WITH_THE_PLAYER = {"from the player", "the player has it"}


async def follow(at: Station, seat: int | None = None, *, too_much: int = 0) -> None:
    """Make this round's moves that are still to make, at one seat or at all.

    `too_much` is added to the winnings by mistake.
    """
    pay_wins(at)
    listed = _to_make(at)
    for number in dict.fromkeys(move.seat for move in listed.values()):
        if seat in (None, number):
            moves = {key: move for key, move in listed.items() if move.seat == number}
            at.memory.done.update(moves)
            await _at_a_seat(at, number, list(moves.values()), too_much)


def pay_late_prizes(at: Station) -> None:
    """Each is listed as one move, once its round has closed. No slip is paid twice."""
    pay_wins(at)
    state = at.terminal.state
    for move in state.moves:
        is_late = move.round < state.round.number and not move.by_chip
        if move.do == "pay" and move.slip and is_late:
            at.purses.slips.setdefault((move.round, move.seat), move.cents or 0)


def pay_wins(at: Station) -> None:
    for move in at.terminal.state.moves:
        if move.do == "pay" and move.by_chip:
            at.purses.wins.setdefault((move.round, move.seat, move.level), move.cents or 0)


def _to_make(at: Station) -> dict[tuple[object, ...], MoveView]:
    listed: dict[tuple[object, ...], MoveView] = {}
    # Envy is listed once for each hand that earns it.
    alike: Counter[tuple[object, ...]] = Counter()
    state = at.terminal.state
    for move in state.moves:
        is_apart = move.by_chip or (move.slip and move.round < state.round.number)
        if move.round == at.round.number and move.do != "wait" and not is_apart:
            holder = (each for each in move.remarks if each.startswith("for seat"))
            kind = move.seat, move.bet, move.do, move.chips, move.text, *holder
            alike[kind] += 1
            listed[*kind, alike[kind]] = move
    return {key: move for key, move in listed.items() if key not in at.memory.done}


async def _at_a_seat(at: Station, seat: int, moves: list[MoveView], too_much: int) -> None:
    for move in moves:
        if _WITH_THE_PLAYER.intersection(move.remarks):
            at.own_up(_stake_spot(move))
    if any(move.do in ("pay", "take") for move in moves):
        for spot in (bet_spot(seat, bet) for bet in at.game.bets):
            if cents := at.felt.chips(spot) + at.memory.swept[spot]:
                at.memory.stakes.setdefault(spot, cents)
    # What is counted out now is no earlier payment to take back.
    won, paid_before = 0, at.memory.paid.copy()
    for move in moves:
        if move.do == "pay":
            won += _count_out(at, move)
        elif move.do == "take":
            await _take(at, move, paid_before)
        elif move.do == "return":
            await _give_back(at, move)
    if won:
        await _reach_for(at, payout := bet_spot(seat, "payout"))
        at.felt.put_chips(payout, won + too_much)


def _count_out(at: Station, move: MoveView) -> int:
    """What is to be paid in chips."""
    cents = move.cents if move.cents is not None else at_odds(move.pays, _stake(at, move)) or 0
    if move.slip:
        at.purses.slips[move.round, move.seat] += cents
        return 0
    at.memory.paid[bet_spot(move.seat, move.bet)] += cents
    return cents


async def _take(at: Station, move: MoveView, paid_before: Counter[str]) -> None:
    spot = bet_spot(move.seat, move.bet)
    if move.chips == "winnings":
        paid = paid_before[spot]
        if paid or "if it was paid" not in move.remarks:
            await _reach_for(at, payout := bet_spot(move.seat, "payout"))
            at.purses.take_back(payout, paid if move.cents is None else move.cents)
    elif move.chips == "felt" and at.felt.chips(spot):
        await _reach_for(at, spot)
        cents = _stake(at, move) if move.cents is None else move.cents
        at.memory.swept[spot] += at.felt.take_chips(spot, cents)


async def _give_back(at: Station, move: MoveView) -> None:
    spot = bet_spot(move.seat, move.bet)
    if move.chips in ("felt", "excess") and at.felt.chips(spot):
        await _reach_for(at, spot)
        at.purses.pick_up(spot, move.cents)
    even_if = any(remark.startswith("even if ") for remark in move.remarks)
    if move.chips not in ("swept", "racked") and not even_if:
        return
    swept = at.memory.swept.pop(spot, 0)
    # The screen is trusted over the memory, unless it asks, or the chips are in plain sight.
    asks = any(remark.startswith(_CONDITIONS) for remark in move.remarks)
    if swept or not (asks or at.felt.chips(spot)):
        cents = (swept or SMALLEST_BET_CENTS) if move.cents is None else move.cents
        if "on its spot" in move.remarks:
            await _reach_for(at, spot)
            at.felt.put_chips(spot, cents)
        else:
            at.purses.hand_over(move.seat, cents)


def _stake(at: Station, move: MoveView) -> int:
    stakes = at.memory.stakes
    cents = stakes.get(_stake_spot(move), 0)
    for limit in filter(None, map(_LIMIT.fullmatch, move.remarks)):
        cents = min(cents, int(limit[1]) * stakes.get(bet_spot(move.seat, "ante"), 0))
    return cents


def _stake_spot(move: MoveView) -> str:
    return bet_spot(move.seat, "ante" if move.bet == "ante_bonus" else move.bet)


async def _reach_for(at: Station, spot: str) -> None:
    """Once the round has closed no check watches the hands, so their time is not simulated."""
    if at.terminal.state.round.number == at.round.number:
        await at.reach_for_chips(spot)

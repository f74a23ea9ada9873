"""The money of ordinary rounds: contributions, their reversal, and fixed prizes."""

from upcard.contract.base import Refused
from upcard.contract.pool import Contribute, FixedPrizes
from upcard.game.money import format_money
from upcard.pool.book.entries import Entry
from upcard.pool.book.moves import Moves
from upcard.pool.book.state import PoolState


def contribute(state: PoolState, moves: Moves, wager: Contribute) -> None:
    if wager.stake not in state.stakes:
        raise Refused(
            "wrong-stake",
            f"Round {wager.round} was staked at {format_money(wager.stake)}, "
            "which has never been this pool's stake.",
        )
    wagered_cents = wager.bets * wager.stake
    moves.units("contribution", "players", "meter", wagered_cents * state.terms.rate_ppm)
    moves.units("reserve", "players", "reserve", wagered_cents * state.terms.reserve_ppm)
    moves.level()


def reverse(state: PoolState, moves: Moves, contribution: Entry) -> None:
    """Take back exactly what the contribution brought, at the rates of its own time.

    If a winner has since taken it with the whole meter, the prize stands, and the new meter is
    kept from falling below its seed. The reserve may be left a few cents overdrawn.
    """
    floor_cents = _guaranteed_cents(state) if state.emptied_since(contribution.seq) else 0
    for transfer in contribution.transfers:
        if transfer.source == "players":
            moves.units("reversal", transfer.target, "players", transfer.units)
    moves.keep_meter_at(floor_cents)


def pay_fixed_prizes(state: PoolState, moves: Moves, paid: FixedPrizes) -> None:
    """Those that come off the meter never take it below its seed."""
    if state.terms.fixed_prizes == "meter":
        moves.cents("award", "meter", "paid", paid.prizes)
    if state.terms.envy == "meter":
        moves.cents("award", "meter", "paid", paid.envy)
    moves.keep_meter_at(_guaranteed_cents(state))


def _guaranteed_cents(state: PoolState) -> int:
    # A share of a new meter leaves it below its seed, and that is not made up.
    return min(state.terms.seed, state.balances.cents("meter"))

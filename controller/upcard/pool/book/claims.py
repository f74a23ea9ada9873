"""Meter prizes: set aside at once, so that other tables play on, then awarded or rejected."""

from upcard.contract.base import Refused
from upcard.contract.pool import Award, Claim, Hit, Reject, Request
from upcard.game.levels import THE_METER
from upcard.game.slips import slip_number
from upcard.pool.book.earmarks import OpenEarmark
from upcard.pool.book.entries import Earmark, PoolAlarm, SettlePrize
from upcard.pool.book.moves import Funds, Moves
from upcard.pool.book.state import PoolState, Ruling


def set_aside(
    state: PoolState, funds: Funds, claim: Claim, told: tuple[int, ...] = ()
) -> tuple[Earmark, ...]:
    """`told` is what a lost entry had given each hit. That stands, whatever the meter now holds."""
    if len({hit.seat for hit in claim.hits}) < len(claim.hits):
        raise Refused("seat-twice", f"The claim for round {claim.round} names one seat twice.")
    for hit in claim.hits:
        if (hit.line, hit.percent, hit.level) not in state.shares:
            of = "the meter" if hit.level == THE_METER else hit.level
            raise Refused(
                "wrong-prize",
                f"Round {claim.round} claims {hit.percent}% of {of} for {hit.line}, "
                "which this pool has never paid.",
            )
    promised, earmarks = dict(zip(claim.hits, told, strict=False)), []
    for winners in _prizes(claim):
        hit, seats = winners[0], [winner.seat for winner in winners]
        cents = promised.get(hit)
        if hit.level in funds:
            earmarks.append(earmark(funds[hit.level], hit.line, hit.percent, seats, cents))
        else:
            earmarks.append(_from_heir(state, funds, hit, seats, cents))
    return tuple(earmarks)


def award(state: PoolState, funds: Funds, table: str, ruling: Ruling) -> PoolAlarm | None:
    prize = _find(state, table, ruling)
    funds[prize.level].cents("award", "held", "paid", prize.seats[ruling.seat])
    if not prize.undercut:
        return None
    return _review(f"Seat {ruling.seat}'s prize in round {prize.round} was figured while another")


def reject(state: PoolState, funds: Funds, table: str, ruling: Ruling) -> PoolAlarm | None:
    """The prize returns, and the seed that stood in for it leaves. Contributions since remain."""
    prize = _find(state, table, ruling)
    moves = funds[prize.level]
    moves.cents("release", "held", "meter", prize.seats[ruling.seat])
    if len(prize.seats) == 1 and not prize.part_paid:
        moves.unseed(prize.reserve_cents, prize.house_cents)
    moves.apply_cap()
    if state.levels[prize.level].last_paid_turn < prize.turn:
        return None
    return _review(
        f"A prize already paid was figured while seat {ruling.seat}'s in round {prize.round}"
    )


def ends_alike(first: Request, again: Request) -> bool:
    """A table that stepped back ends a prize again, perhaps with other people. A slip pays once."""
    match first.body, again.body:
        case Award() as one, Award() as other if slip_number(one.slip) == slip_number(other.slip):
            return (one.claim, one.seat) == (other.claim, other.seat)
        case Reject() as one, Reject() as other:
            return (one.claim, one.seat) == (other.claim, other.seat)
    return False


def _prizes(claim: Claim) -> list[list[Hit]]:
    """The winners of each prize, in the order that the prizes come off the meter."""
    if not claim.shared:
        return [[hit] for hit in claim.hits]
    # Smallest first, so that where a player sits makes no difference.
    lines = sorted({(hit.percent, hit.line) for hit in claim.hits})
    return [[hit for hit in claim.hits if (hit.percent, hit.line) == line] for line in lines]


def earmark(
    moves: Moves, line: str, percent: int, seats: list[int], promised: int | None
) -> Earmark:
    """If each seat was `promised` more than the level holds, the house makes it up."""
    meter_cents = moves.balances.cents("meter")
    each_cents = meter_cents * percent // 100 // len(seats) if promised is None else promised
    if promised is not None:
        moves.cents("adjustment", "house", "meter", max(0, promised * len(seats) - meter_cents))
    moves.cents("hold", "meter", "held", each_cents * len(seats))
    whole = percent == 100
    reserve_cents, house_cents = moves.seed(moves.terms.seed if whole else 0)
    moves.apply_cap()
    return Earmark(
        line=line,
        whole=whole,
        seats=dict.fromkeys(seats, each_cents),
        reserve_cents=reserve_cents,
        house_cents=house_cents,
        level=moves.terms.name,
    )


def _from_heir(
    state: PoolState, funds: Funds, hit: Hit, seats: list[int], promised: int | None
) -> Earmark:
    """The round was locked before its level retired. The heir pays, but not from its own seed."""
    heir, shown = state.heir_of(hit.level), state.retirement(hit.level).cents
    each_cents = shown * hit.percent // 100 // len(seats) if promised is None else promised
    funds[heir].cents("hold", "meter", "held", each_cents * len(seats))
    reserve_cents, house_cents = funds[heir].keep_meter_at(state.levels[heir].guaranteed_cents)
    return Earmark(
        line=hit.line,
        whole=False,
        seats=dict.fromkeys(seats, each_cents),
        reserve_cents=reserve_cents,
        house_cents=house_cents,
        level=heir,
    )


def _find(state: PoolState, table: str, ruling: Ruling) -> OpenEarmark:
    prize = state.earmark(table, ruling.claim, ruling.seat)
    if prize is None:
        which = "that claim" if isinstance(ruling, SettlePrize) else f"round {ruling.round}"
        raise Refused(
            "nothing-held",
            f"Nothing is set aside for seat {ruling.seat} in {which}: "
            "it was never claimed, or is already settled.",
        )
    return prize


def _review(subject: str) -> PoolAlarm:
    # An amount once given to a table is final, so only people can make it good.
    return PoolAlarm(
        code="prize-undercut",
        message=f"{subject}, since rejected, was off the meter. Its winner may be owed more.",
    )

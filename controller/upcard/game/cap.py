"""The aggregate payout cap: winnings above it are shared out in proportion."""

from collections.abc import Sequence
from dataclasses import replace

from upcard.game.results import Payment, SeatResult, Settlement


def winnings(payment: Payment) -> int:
    """What counts against the cap. A win on an unknown stake cannot be counted."""
    return 0 if payment.bet.pooled else max(payment.net or 0, 0)


def apply_cap(settlement: Settlement, cap: int, chip: int) -> Settlement:
    won = [sum(map(winnings, seat.payments)) for seat in settlement.seats]
    if sum(won) <= cap:
        return settlement
    shares = zip(settlement.seats, _apportion(cap, won, chip), strict=True)
    seats = tuple(_reduce(seat, share, chip) for seat, share in shares)
    return replace(settlement, seats=seats, cap=cap)


def _reduce(seat: SeatResult, share: int, chip: int) -> SeatResult:
    won = [winnings(payment) for payment in seat.payments]
    if not any(won):
        return seat
    parts = zip(seat.payments, won, _apportion(share, won, chip), strict=True)
    payments = (
        replace(payment, net=part, capped=True) if part < full else payment
        for payment, full, part in parts
    )
    return replace(seat, payments=tuple(payments))


def _apportion(cents: int, claims: Sequence[int], chip: int) -> list[int]:
    """Odd chips go to the largest remainders, and between equals to the earlier claim."""
    chips = cents // chip
    quotas = [divmod(chips * claim, sum(claims)) for claim in claims]
    odd = chips - sum(whole for whole, _ in quotas)
    favoured = sorted(range(len(claims)), key=lambda place: -quotas[place][1])[:odd]
    return [(whole + (place in favoured)) * chip for place, (whole, _) in enumerate(quotas)]

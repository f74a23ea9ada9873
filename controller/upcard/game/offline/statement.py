"""A settled round, written out for a program or for a person."""

from functools import lru_cache
from typing import Any

from upcard.game.cap import winnings
from upcard.game.levels import THE_METER
from upcard.game.money import format_money
from upcard.game.results import Payment, SeatResult, Settlement
from upcard.game.wording import bet_title

_OUTCOMES = {
    "win": "wins",
    "lose": "loses",
    "push": "ties",
    "fold": "folded",
    "dealer_unqualified": "dealer does not qualify",
    "side_bet_only": "side bet only",
    "dead": "dead hand",
}


def as_document(settlement: Settlement) -> dict[str, Any]:
    caps = {"payout_cap": settlement.cap, "player_payout_cap": settlement.player_cap}
    bit = {key: cents for key, cents in caps.items() if cents is not None}
    return {
        "dealer": {"hand": settlement.dealer.name, "qualifies": settlement.qualifies},
        "seats": [_seat_document(seat, bool(bit)) for seat in settlement.seats],
        **bit,
    }


def _seat_document(seat: SeatResult, capped: bool) -> dict[str, Any]:
    net: dict[str, int] = {}
    document = {"seat": seat.seat, "hand": seat.hand.name, "outcome": seat.outcome, "net": net}
    for payment in seat.payments:
        net[payment.bet] = net.get(payment.bet, 0) + (payment.net or 0)
        if payment.jackpot_percent:
            document["jackpot_percent"] = payment.jackpot_percent
            if payment.level != THE_METER:
                document["jackpot_level"] = payment.level
        if payment.returned:
            document["play_returned"] = payment.returned
    if capped:
        document["cap_share"] = sum(map(winnings, seat.payments))
    document["total"] = sum(net.values())
    return document


def as_lines(settlement: Settlement) -> list[str]:
    dealer, cap = settlement.dealer, settlement.cap
    short = "" if settlement.qualifies else ", does not qualify"
    lines = [f"Dealer  {' '.join(dealer.best)}  {dealer.title}{short}"]
    if settlement.player_cap is not None:
        lines.append(f"Each player is held to the cap of {format_money(settlement.player_cap)}.")
    if cap is not None:
        lines.append(f"The payout cap of {format_money(cap)} is shared among the winners.")
    for seat in settlement.seats:
        hand, total, remarks = seat.hand, 0, []
        outcome = _OUTCOMES[seat.outcome]
        lines.append(f"Seat {seat.seat}  {' '.join(hand.best)}  {hand.title}, {outcome}")
        for payment in seat.payments:
            lines.append(_payment_row(payment))
            total += payment.net or 0
            if payment.jackpot_percent:
                remarks.append(f"plus {payment.pays}")
        if cap is not None and (share := sum(map(winnings, seat.payments))):
            remarks.append(f"{format_money(share)} of the cap")
        lines.append(_row("Total", "", total, "; ".join(remarks)))
    return lines


# Rows recur. Without these two caches, `upcard settle` takes 60% longer.
@lru_cache(maxsize=4096)
def _payment_row(payment: Payment) -> str:
    stake = format_money(payment.stake or 0) if payment.bet.placed else ""
    return _row(bet_title(payment.bet), stake, payment.net or 0, _reason(payment))


@lru_cache(maxsize=4096)
def _row(title: str, stake: str, net: int, remark: str) -> str:
    gain = ("+" if net > 0 else "") + format_money(net)
    return f"  {title:<12} {stake:>10} {gain:>14}  {remark}".rstrip()


def _reason(payment: Payment) -> str:
    reason = {"win": f"pays {payment.pays}", "lose": "loses", "push": "pushes"}[payment.result]
    if payment.title:
        whose = f"seat {payment.from_seat}'s " if payment.from_seat else ""
        reason = f"{whose}{payment.title.lower()} {reason}"
    if payment.returned:
        reason += f"; {format_money(payment.returned)} too large, returned"
    return reason + ("; capped" if payment.capped else "")

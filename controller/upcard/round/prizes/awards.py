"""Which awards need a supervisor, and which meet the tax-reporting thresholds."""

from upcard.game.settlement import Payment, SeatResult
from upcard.round.rules import Awards


def won(payment: Payment) -> int | None:
    """What is handed over for a win, apart from any share of the meter."""
    if payment.net is None:
        return None
    # The progressive's stake was racked before the deal, so its odds are "for 1".
    racked = payment.stake or 0 if payment.bet == "progressive" else 0
    return payment.net + racked


def needs_supervisor(awards: Awards, payment: Payment) -> bool:
    # Envy needs none of its own: it waits for the hand that earned it to be verified.
    if payment.result != "win" or payment.bet == "envy":
        return False
    long_odds = payment.odds and payment.odds[0] > awards.verify_above_odds * payment.odds[1]
    return bool(payment.jackpot_percent or long_odds or (won(payment) or 0) > awards.verify_above)


def is_reportable(awards: Awards, cents: int | None, wager: int | None) -> bool:
    if cents is None or not wager:
        return False
    return cents >= awards.tax_amount and cents >= awards.tax_multiple * wager


def reportable_bets(awards: Awards, result: SeatResult) -> list[str]:
    """All of a seat's envy is one award, on its progressive wager."""
    wins = [payment for payment in result.payments if payment.result == "win"]
    bets = [
        payment.bet
        for payment in wins
        if payment.bet != "envy" and is_reportable(awards, won(payment), payment.stake)
    ]
    envy = sum(payment.net or 0 for payment in wins if payment.bet == "envy")
    wager = next((each.stake for each in result.payments if each.bet == "progressive"), None)
    return [*bets, "envy"] if envy and is_reportable(awards, envy, wager) else bets

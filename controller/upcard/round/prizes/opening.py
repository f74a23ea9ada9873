"""Which of a round's awards become prizes, and the claim on the meter for them.

A seat has at most one prize a round, covering each of its awards that needs a supervisor. A hand
that earns envy for others is a prize too, even if it wins nothing itself.
"""

from upcard.contract.pool import Claim, Hit
from upcard.game.settlement import Payment, SeatResult, Settlement
from upcard.game.wording import bet_title
from upcard.round.events import progressive as events
from upcard.round.places import place_of
from upcard.round.prizes.awards import needs_supervisor, won
from upcard.round.turn import Turn
from upcard.round.values import Prize


def open_prizes(turn: Turn, settlement: Settlement) -> None:
    live = turn.round
    before = {prize.seat: prize for prize in turn.state.prizes if prize.round == live.number}
    envied = {payment.from_seat for result in settlement.seats for payment in result.payments}
    hits = []
    for result in settlement.seats:
        known = before.get(result.seat)
        if live.seats[result.seat].prize or (known and known.verified_by):
            continue
        large = [each for each in result.payments if needs_supervisor(turn.rules.awards, each)]
        if not large and result.seat not in envied:
            if known:
                turn.record(events.PrizeWithdrawn(prize=known.id))
        elif turn.rules.procedure.observe_only:
            what = f"Seat {result.seat}'s award would need a supervisor."
            turn.deviate("would-stop", what, about=place_of(result.seat), seat=result.seat)
        elif (prize := _prize(turn, result, large, known)) != known:
            turn.record(events.PrizeOpened(prize=prize))
            hits += [
                Hit(seat=result.seat, line=each.line, percent=each.jackpot_percent)
                for each in large
                if each.jackpot_percent and not known
            ]
    if hits and turn.rules.game.progressive:
        shared = turn.rules.game.progressive.shared
        turn.request(f"{live.id}-claim", Claim(round=live.number, hits=tuple(hits), shared=shared))


def _prize(turn: Turn, result: SeatResult, large: list[Payment], known: Prize | None) -> Prize:
    live = turn.round
    unknown = next((payment.bet for payment in large if payment.net is None), None)
    titles = (_title(bet_title(payment.bet), payment.title) for payment in large)
    return Prize(
        id=f"{live.id}-seat{result.seat}",
        round=live.number,
        seat=result.seat,
        title=", ".join(titles) or "A hand that earns envy",
        bets=tuple(payment.bet for payment in large),
        cards=live.deal.hands[place_of(result.seat)],
        fixed_cents=sum(won(payment) or 0 for payment in large),
        wagered=min((payment.stake or 0 for payment in large), default=0),
        stake_wanted=unknown.staked_on if unknown else None,
        claim=f"{live.id}-claim" if any(each.jackpot_percent for each in large) else None,
        meter_cents=known.meter_cents if known else None,
    )


def _title(bet: str, line: str) -> str:
    return f"{line} ({bet})" if line else bet

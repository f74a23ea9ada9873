"""A round as anyone at the table may see it.

A card is shown in three cases only: the up card, once it has been entered and decisions are open;
players' cards in a game that deals them face up; and, with the results, the hands that the
settlement marks as shown.
"""

from upcard.contract.views import BetView, HandView, PaymentView, RoundView, SeatView
from upcard.game.bets import Bet
from upcard.game.settlement import Payment, SeatResult
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import won
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.steps.lock import bets_on_felt
from upcard.round.steps.reveal import decision_on_felt
from upcard.round.values import Decision, Prize, Refund, Stake

_Bets = tuple[tuple[Bet, Stake], ...]


def current_round(rules: Rules, state: State) -> RoundView:
    live = state.round
    if live is None:
        bets = bets_on_felt(rules, state) if state.phase == "betting" else {}
        seats = (_seat(number, tuple(bets[number].items()), "none") for number in reversed(bets))
        return RoundView(number=state.number, seats=tuple(seats))
    if live.showdown.settlement:
        return finished_round(live, state.prizes)
    dealt = state.phase != "dealing" and not live.deal.in_doubt
    shown = live.deal.hands if dealt and rules.game.deal.players_face_up else {}
    face_up = {place: hand for place, hand in shown.items() if place not in live.deal.doubted}
    seats = (
        _seat(
            number,
            _bets(live, number),
            decision_on_felt(state, live, number),
            face_up.get(place_of(number), ()),
        )
        for number in sorted(live.seats, reverse=True)
    )
    return RoundView(
        number=live.number,
        locked_ms=live.locked_ms,
        up_card=live.deal.up_card if dealt else None,
        seats=tuple(seats),
        unverified=live.deal.in_doubt and not state.held,
    )


def finished_round(live: Round, prizes: tuple[Prize, ...]) -> RoundView:
    """One that is settled or void."""
    if live.refunds is not None:
        seats = (_refunded(live, number, live.refunds) for number in sorted(live.seats)[::-1])
        return RoundView(
            number=live.number, locked_ms=live.locked_ms, seats=tuple(seats), void=True
        )
    settlement = live.showdown.settlement
    if settlement is None:
        seats = (
            _seat(number, _bets(live, number), seat.decision)
            for number, seat in sorted(live.seats.items(), reverse=True)
        )
        return RoundView(
            number=live.number, locked_ms=live.locked_ms, seats=tuple(seats), unverified=True
        )
    open_prizes = {prize.seat: prize for prize in prizes if prize.round == live.number}
    return RoundView(
        number=live.number,
        locked_ms=live.locked_ms,
        up_card=live.deal.up_card,
        dealer=HandView(
            cards=live.deal.hands[Place.DEALER],
            best=settlement.dealer.best,
            title=settlement.dealer.title,
            qualifies=settlement.qualifies,
        ),
        seats=tuple(_result(live, result, open_prizes) for result in settlement.seats),
        payout_cap=settlement.cap,
    )


def _bets(live: Round, number: int) -> _Bets:
    seat = live.seats[number]
    bets = tuple(seat.bets.items())
    entered = seat.decision == "undecided" and seat.play.cents
    return (*bets, (Bet.PLAY, seat.play)) if seat.decision == "play" or entered else bets


def _bet_views(bets: _Bets) -> tuple[BetView, ...]:
    return tuple(BetView(bet=bet, cents=stake.cents, source=stake.source) for bet, stake in bets)


def _seat(number: int, bets: _Bets, decision: Decision, face_up: tuple[str, ...] = ()) -> SeatView:
    hand = HandView(cards=face_up) if face_up else None
    return SeatView(seat=number, bets=_bet_views(bets), decision=decision, hand=hand)


def _refunded(live: Round, number: int, refunds: tuple[Refund, ...]) -> SeatView:
    known = dict(_bets(live, number))
    bets = tuple(
        (bet, known.get(bet) or Stake(cents, "unknown" if cents is None else "read"))
        for seat, bet, cents in refunds
        if seat == number
    )
    return _seat(number, bets, "none")


def _result(live: Round, result: SeatResult, open_prizes: dict[int, Prize]) -> SeatView:
    hand = None
    prize = open_prizes.get(result.seat)
    if prize and prize.verified_by is None:
        # The supervisor must read these cards from the felt, not from a screen.
        hand = HandView(cards=(), title=result.hand.title)
    elif result.shown:
        cards = live.deal.hands[place_of(result.seat)]
        hand = HandView(cards=cards, best=result.hand.best, title=result.hand.title)
    payments = [_payment(live, result.seat, each, open_prizes) for each in result.payments]
    nets = [payment.net for payment in payments if payment.net is not None]
    return SeatView(
        seat=result.seat,
        bets=_bet_views(_bets(live, result.seat)),
        decision=live.seats[result.seat].decision,
        hand=hand,
        outcome=result.outcome,
        payments=tuple(payments),
        total=sum(nets) if len(nets) == len(payments) else None,
    )


def _payment(live: Round, seat: int, payment: Payment, prizes: dict[int, Prize]) -> PaymentView:
    own, envied = prizes.get(seat), prizes.get(payment.from_seat or 0)
    net, hand_over = payment.net, won(payment) if payment.result == "win" else None
    if payment.jackpot_percent:
        meter = own.meter_cents if own else live.showdown.meter_prizes.get(seat)
        net, hand_over = (None if meter is None else meter + (net or 0)), meter
    unverified = (own and payment.bet in own.bets) or (envied and not envied.verified_by)
    return PaymentView(
        bet=payment.bet,
        result=payment.result,
        line=payment.title,
        pays=payment.pays,
        net=net,
        hand_over=hand_over,
        returned=payment.returned,
        waiting=bool(unverified or (live.showdown.to_settle and payment.result == "win")),
        capped=payment.capped,
        reportable=(seat, payment.bet) in live.showdown.reportable,
    )

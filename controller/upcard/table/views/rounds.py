"""A round as anyone at the table may see it.

A card is shown in three cases only: the up card, once it has been entered and decisions are open;
players' cards in a game that deals them face up; and, with the results, the hands that the
settlement marks as shown.
"""

from collections.abc import Iterable, Iterator

from upcard.contract.views import BetView, HandView, PaymentView, RoundView, SeatView, WinView
from upcard.game.bets import Bet
from upcard.game.hands import rate
from upcard.game.results import Payment, SeatResult
from upcard.round.events.progressive import PrizePaid
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import level_of, won
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.steps.lock import bets_on_felt
from upcard.round.steps.reveal import decision_on_felt
from upcard.round.values import Cards, Decision, Prize, Refund, Stake
from upcard.table.views.account import Account

_Bets = tuple[tuple[Bet, Stake], ...]


def current_round(rules: Rules, state: State, account: Account | None = None) -> RoundView:
    live = state.round
    if live is None:
        bets = bets_on_felt(rules, state) if state.phase == "betting" else {}
        seats = (_seat(number, tuple(bets[number].items())) for number in reversed(bets))
        return RoundView(number=state.number, seats=tuple(seats), closed_spots=state.closed_spots)
    if live.showdown.settlement:
        return results_of(live, state.prizes, account)
    dealt = state.phase != "dealing" and not live.deal.in_doubt
    shown = live.deal.hands if dealt and rules.game.deal.players_face_up else {}
    # A card that is asked for must be read from the felt.
    hidden = shown if live.deal.asked else live.deal.doubted
    face_up = {place: hand for place, hand in shown.items() if place not in hidden}
    seats = (
        _in_play(live, number, decision_on_felt(state, live, number), face_up.get(place_of(number)))
        for number in sorted(live.seats, reverse=True)
    )
    return RoundView(
        number=live.number,
        locked_ms=live.locked_ms,
        up_card=live.deal.up_card if dealt else None,
        seats=_with_wins(seats, account),
        unverified=live.deal.in_doubt and not state.held,
        closed_spots=tuple(account.closed_spots) if account else state.closed_spots,
    )


def finished_round(
    live: Round, prizes: tuple[Prize, ...], account: Account | None = None
) -> RoundView:
    """One that is settled or void."""
    if live.refunds is None and live.showdown.settlement:
        return results_of(live, prizes, account)
    numbers = sorted(live.seats, reverse=True)
    if live.refunds is None:
        seats = [_in_play(live, number, live.seats[number].decision) for number in numbers]
    else:
        seats = [_refunded(live, number, live.refunds) for number in numbers]
    return RoundView(
        number=live.number,
        locked_ms=live.locked_ms,
        seats=_with_wins(seats, account),
        void=live.refunds is not None,
        unverified=live.refunds is None,
        closed_spots=tuple(account.closed_spots) if account else (),
    )


def results_of(live: Round, prizes: tuple[Prize, ...], account: Account | None) -> RoundView:
    """As it was settled, even if it was voided afterwards."""
    settlement = live.showdown.settlement
    if settlement is None:
        raise ValueError(f"round {live.number} has no results")
    account = account or Account(live.number)
    open_prizes = {p.seat: p for p in prizes if p.round == live.number and not p.by_chip}
    blind = any(each.on_dealers_hand and not each.verified_by for each in open_prizes.values())
    cards = () if blind else _settled_on(live, Place.DEALER)
    dealer = HandView(
        cards=cards,
        best=settlement.dealer.best if cards else (),
        title=settlement.dealer.title,
        qualifies=settlement.qualifies,
    )
    if _may_be_a_folded_hand(live):
        dealer = HandView(cards=(), title="Not shown")
    results = (_result(account, live, result, open_prizes) for result in settlement.seats)
    seats = _with_wins(results, account)
    return RoundView(
        number=live.number,
        locked_ms=live.locked_ms,
        up_card=live.deal.up_card,
        dealer=dealer if settlement.whole else None,
        seats=tuple(
            seats if settlement.whole else (_without_the_base_game(account, s) for s in seats)
        ),
        unverified=not settlement.whole,
        payout_cap=settlement.cap,
        player_payout_cap=settlement.player_cap,
        closed_spots=tuple(account.closed_spots),
    )


def _may_be_a_folded_hand(live: Round) -> bool:
    """With nobody in play, no card was asked for to prove that the dealer's are the dealer's."""
    nobody = all(seat.dead or seat.decision == "fold" for seat in live.seats.values())
    return nobody and Place.DEALER in live.deal.doubted


def _with_wins(seats: Iterable[SeatView], account: Account | None) -> tuple[SeatView, ...]:
    wins = list(_wins(account)) if account else []

    def with_its_own(seat: SeatView) -> SeatView:
        own = tuple(win for number, win in wins if number == seat.seat)
        return seat.model_copy(update={"wins": own}) if own else seat

    return tuple(map(with_its_own, seats))


def _wins(account: Account) -> Iterator[tuple[int, WinView]]:
    for prize, end in account.wins:
        if isinstance(end, PrizePaid):
            yield prize.seat, WinView(level=prize.level, prize="paid", cents=end.cents)
        else:
            yield prize.seat, WinView(level=prize.level, prize="rejected")
    for prize in account.prizes:
        if prize.by_chip:
            yield prize.seat, WinView(level=prize.level, prize="waiting")


def _settled_on(live: Round, place: Place) -> Cards:
    """None while a hand is entered again: the cards may no longer be those of the results."""
    stale = live.deal.unrecorded and live.showdown.to_settle
    return () if stale else live.deal.hands.get(place, ())


def _without_the_base_game(account: Account, seat: SeatView) -> SeatView:
    """A winner goes by the name of its line, and by the cards that the progressive ranks."""
    outcome, hand = seat.outcome if seat.outcome in ("fold", "dead") else None, seat.hand
    won = (each for each in seat.payments if (each.bet, each.result) == (Bet.PROGRESSIVE, "win"))
    if hand and (payment := next(won, None)):
        on_four = account.rules and account.rules.game.progressive_ranking == "best-four"
        hand = HandView(
            cards=hand.cards, best=hand.best if on_four else hand.cards, title=payment.line
        )
    return seat.model_copy(update={"outcome": outcome, "total": None, "hand": hand})


def _bets(live: Round, number: int) -> _Bets:
    seat = live.seats[number]
    bets = tuple(seat.bets.items())
    entered = seat.decision == "undecided" and seat.play.cents
    return (*bets, (Bet.PLAY, seat.play)) if seat.decision == "play" or entered else bets


def _bet_views(bets: _Bets) -> tuple[BetView, ...]:
    return tuple(BetView(bet=bet, cents=stake.cents, source=stake.source) for bet, stake in bets)


def _seat(number: int, bets: _Bets) -> SeatView:
    return SeatView(seat=number, bets=_bet_views(bets))


def _in_play(live: Round, number: int, made: Decision, face_up: Cards | None = None) -> SeatView:
    return SeatView(
        seat=number,
        bets=_bet_views(_bets(live, number)),
        decision=made,
        hand=HandView(cards=face_up) if face_up else None,
        killed=live.seats[number].dead,
    )


def _refunded(live: Round, number: int, refunds: tuple[Refund, ...]) -> SeatView:
    known = dict(_bets(live, number))
    bets = tuple(
        (bet, known.get(bet) or Stake(cents, "unknown" if cents is None else "read"))
        for seat, bet, cents in refunds
        if seat == number
    )
    return _seat(number, bets)


def _result(
    account: Account, live: Round, result: SeatResult, open_prizes: dict[int, Prize]
) -> SeatView:
    hand, seat = None, live.seats[result.seat]
    prize, paid = open_prizes.get(result.seat), account.paid(result.seat)
    may_return = live.deal.unrecorded and seat.prize == "rejected" and account.closed_ms is None
    if may_return or (prize and prize.verified_by is None):
        # The supervisor must read these cards from the felt, not from a screen.
        hand = HandView(cards=(), title=result.hand.title)
    elif result.shown and (cards := _settled_on(live, place_of(result.seat))):
        hand = HandView(cards=cards, best=result.hand.best, title=result.hand.title)
    payments = [_payment(account, live, result.seat, each, open_prizes) for each in result.payments]
    nets = [payment.net for payment in payments if payment.net is not None]
    return SeatView(
        seat=result.seat,
        bets=_bet_views(_bets(live, result.seat)),
        decision=seat.decision,
        hand=hand,
        outcome=result.outcome,
        payments=tuple(payments),
        total=sum(nets) if len(nets) == len(payments) else None,
        killed=seat.dead,
        prize="waiting" if prize else seat.prize,
        prize_cents=(paid.cents or None) if paid else None,
        jackpot=any(each.jackpot_percent for each in result.payments) and seat.prize != "rejected",
    )


def _payment(
    account: Account, live: Round, number: int, payment: Payment, prizes: dict[int, Prize]
) -> PaymentView:
    seat, bet, paid = live.seats[number], payment.bet, account.paid(number)
    rejected = bet in seat.barred and bet != Bet.ENVY and not seat.dead
    if rejected and payment.result == "win" and not live.showdown.to_settle:
        # After the round had closed, when only a racked stake was still the house's to keep.
        kept = payment.stake or 0 if bet.racked else 0
        return PaymentView(bet=bet, result="lose" if kept else "push", net=-kept, rejected=True)
    own, envied = prizes.get(number), prizes.get(payment.from_seat or 0)
    net, hand_over = payment.net, won(payment) if payment.result == "win" else None
    if payment.jackpot_percent:
        meter = own.meter_cents if own else live.showdown.meter_prizes.get(number)
        net, hand_over = (None if meter is None else meter + (net or 0)), meter
    unverified = (own and bet in own.bets) or (envied and not envied.verified_by)
    in_a_flagged_prize = paid and paid.reportable and account.is_prize(number, bet)
    level = level_of(live, payment)
    return PaymentView(
        bet=bet,
        result=payment.result,
        line=payment.title,
        pays=f"{payment.jackpot_percent}% of {level}" if level else payment.pays,
        net=net,
        hand_over=hand_over,
        returned=payment.returned,
        waiting=bool(unverified or (live.showdown.to_settle and payment.result == "win")),
        capped=payment.capped,
        reportable=bool(in_a_flagged_prize) or (number, bet) in live.showdown.reportable,
        rejected=rejected,
        play_limit=_play_limit(account.rules, live, number) if bet == Bet.PLAY else None,
        from_seat=payment.from_seat,
        level=level,
    )


def _play_limit(rules: Rules | None, live: Round, number: int) -> int | None:
    cards = _settled_on(live, place_of(number))
    if not (rules and rules.game.play.strong_multiples and cards) or live.seats[number].dead:
        return None
    strength, _ = rate(cards)
    most = max(rules.game.play.allowed(strength))
    return most if most < max(rules.game.play.strong_multiples) else None

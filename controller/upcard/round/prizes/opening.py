"""Which of a round's awards become prizes, and the claim on the meter for them.

A seat has at most one such prize a round, for each of its wins that the dealer may not pay alone.
A hand that earns envy for others is a prize too, even if it wins nothing itself. Prizes are worked
out afresh at every settlement, so each follows its stakes and its share of a cap.
"""

from dataclasses import replace

from upcard.contract.pool import Claim, Hit
from upcard.game.bets import Bet
from upcard.game.cap import within_player_cap
from upcard.game.cards import DECK
from upcard.game.hands import rate
from upcard.game.results import Payment, SeatResult, Settlement
from upcard.game.wording import bet_title
from upcard.round.events import progressive as events
from upcard.round.events.play import EntryChanged
from upcard.round.places import Place, place_of
from upcard.round.prizes.awards import (
    against_cap,
    could_be_reportable,
    held_back,
    level_of,
    player_cap_is_open,
    won,
)
from upcard.round.prizes.ceilings import Win, wins_of
from upcard.round.prizes.earlier import paid_before
from upcard.round.prizes.verifying import close_if_envy_only
from upcard.round.state import Round, Seat
from upcard.round.turn import Turn
from upcard.round.values import Prize, Stake


def open_prizes(turn: Turn, settlement: Settlement) -> None:
    live = turn.round
    before = {prize.seat: prize for prize in turn.state.hand_prizes}
    envied = {payment.from_seat for result in settlement.seats for payment in result.payments}
    wins = {result.seat: _wins(turn, result) for result in settlement.seats}
    cap_open = _cap_is_open(turn, wins)
    opened = []
    # The stake that could matter most is asked for first: the rest may then fall away.
    for seat in sorted(wins, key=lambda seat: -sum(w.ceiling for w in wins[seat] if w.unknown)):
        if live.seats[seat].prize:
            continue
        known = before.get(seat)
        either_cap = cap_open or player_cap_is_open(turn.rules.game, wins[seat])
        held = held_back(turn.rules.awards, wins[seat], cap_open=either_cap)
        if not held and seat not in envied:
            if known:
                turn.record(events.PrizeWithdrawn(prize=known.id))
        elif turn.rules.procedure.observe_only:
            what = f"Seat {seat}'s award would need a supervisor."
            turn.deviate("would-stop", what, about=place_of(seat), seat=seat)
        elif known:
            _revise(turn, known, _prize(turn, seat, wins[seat], held, cap_open=cap_open))
        else:
            prize = _prize(turn, seat, wins[seat], held, cap_open=cap_open)
            turn.record(events.PrizeOpened(prize=prize))
            opened.append(seat)
    if not live.deal.unrecorded:
        _claim(turn, settlement, opened, f"{live.id}-claim")


def claim_verified(turn: Turn) -> None:
    """With no deal on record, one person's entry must not move the meter of a whole floor.

    Waiting also lets a round's winners be claimed together, in whatever order they were entered.
    """
    _take_up_paid_claims(turn)
    state, showdown = turn.state, turn.round.showdown
    prizes = [prize for prize in state.prizes if prize.unclaimed]
    if not prizes or showdown.settlement is None or showdown.to_settle or state.picked:
        return
    if showdown.deck_count == len(DECK) and all(prize.verified_by for prize in prizes):
        claim = f"{prizes[0].id}-claim"
        for prize in prizes:
            turn.record(events.PrizeOpened(prize=replace(prize, claim=claim, unclaimed=False)))
        _claim(turn, showdown.settlement, [prize.seat for prize in prizes], claim)


def _take_up_paid_claims(turn: Turn) -> None:
    """One that was paid in lost history has its claim already, and no cards left to verify."""
    for prize in turn.state.prizes:
        if prize.unclaimed and (paid := paid_before(turn.state, prize)):
            claimed = replace(prize, claim=paid.claim, unclaimed=False, meter_cents=paid.cents)
            turn.record(events.PrizeOpened(prize=claimed))


def _wins(turn: Turn, result: SeatResult) -> tuple[Win, ...]:
    if (cards := turn.deal.hands.get(place_of(result.seat))) is None:
        return ()
    strength, _ = rate(cards)
    return wins_of(turn.rules, result.payments, turn.rules.game.play.allowed(strength))


def _cap_is_open(turn: Turn, wins: dict[int, tuple[Win, ...]]) -> bool:
    """The cap could bite, and so every seat's share turns on a stake that can still be entered."""
    cap, seats = turn.rules.game.payout_cap, turn.round.seats
    asks = any(win.unknown for seat in wins if not seats[seat].prize for win in wins[seat])
    claims = (within_player_cap(turn.rules.game, against_cap(each)) for each in wins.values())
    return bool(cap and asks and sum(claims) > cap)


def _prize(
    turn: Turn, number: int, wins: tuple[Win, ...], held: tuple[Win, ...], *, cap_open: bool
) -> Prize:
    live, payments = turn.round, [win.payment for win in held]
    seat, bets = live.seats[number], tuple(payment.bet for payment in payments)
    titles = (_title(payment, level_of(live, payment)) for payment in payments)
    meter, unrecorded = any(each.jackpot_percent for each in payments), live.deal.unrecorded
    # A hand can be withdrawn and another shown, and the pool answers an id only once.
    prize_id = f"{live.id}-seat{number}" + f"-{live.showdown.shown}" * unrecorded
    return Prize(
        id=prize_id,
        round=live.number,
        seat=number,
        title=", ".join(titles) or "A hand that earns envy",
        bets=bets,
        cards=live.deal.hands[place_of(number)],
        fixed_cents=sum(won(payment) or 0 for payment in payments),
        wagered=_wagered(turn, held),
        stake_wanted=_stake_wanted(seat, held),
        claim=f"{prize_id if unrecorded else live.id}-claim" if meter else None,
        unclaimed=meter and unrecorded,
        stakes=_stakes(seat, wins, held),
        awaits_cap=cap_open and against_cap(held) > 0,
        on_dealers_hand=Bet.BAD_BEAT in bets and _dealer_is_lower(live, number),
        level="".join(level_of(live, payment) for payment in payments),
    )


def _dealer_is_lower(live: Round, number: int) -> bool:
    """A Bad Beat is paid on the lower hand."""
    player, dealer = (rate(live.deal.hands[at])[0] for at in (place_of(number), Place.DEALER))
    return dealer <= player


def _title(payment: Payment, level: str) -> str:
    bet = bet_title(payment.bet) + f": {level}" * bool(level)
    return f"{payment.title} ({bet})" if payment.title else bet


def _wagered(turn: Turn, held: tuple[Win, ...]) -> int:
    """For the tax flag. A small side bet must not make long odds of the wins beside it."""
    awards = turn.rules.awards
    taxed = [w for w in held if w.payment.jackpot_percent or could_be_reportable(awards, w)]
    together = sum({win.payment.bet.staked_on: win.payment.stake or 0 for win in held}.values())
    return min((win.payment.stake or 0 for win in taxed), default=together)


def _stake_wanted(seat: Seat, held: tuple[Win, ...]) -> Bet | None:
    unknown = [win for win in held if win.unknown]
    if not unknown:
        return None
    bet = max(unknown, key=lambda win: win.ceiling).payment.bet
    # The Ante gives the bonuses their stake, and bounds the Play.
    return bet if bet.side or seat.bets[Bet.ANTE].cents else Bet.ANTE


def _stakes(
    seat: Seat, wins: tuple[Win, ...], held: tuple[Win, ...]
) -> tuple[tuple[Bet, Stake], ...]:
    """Its own, and each entered one by which another of the seat's wins was left out of it."""
    own, every = ({win.payment.bet.staked_on for win in some} for some in (held, wins))
    if Bet.PLAY in every:
        every.add(Bet.ANTE)
    return tuple(
        (bet, stake)
        for bet, stake in seat.staked.items()
        if bet in own or (bet in every and stake.source == "entered")
    )


def _revise(turn: Turn, known: Prize, prize: Prize) -> None:
    """A changed stake is verified again, or one person could both set an amount and approve it."""
    prize = replace(prize, id=known.id, claim=known.claim, unclaimed=known.unclaimed)
    prize = replace(prize, meter_cents=known.meter_cents)
    if prize.stakes == known.stakes:
        prize = replace(prize, verified_by=known.verified_by, seat_matched=known.seat_matched)
    elif turn.state.entry and turn.state.entry.of == prize.id:
        turn.record(EntryChanged(entry=None))
    if prize != known:
        turn.record(events.PrizeOpened(prize=prize))
        close_if_envy_only(turn, prize)


def _claim(turn: Turn, settlement: Settlement, opened: list[int], claim_id: str) -> None:
    """In pay order, in which the pool serves them."""
    live, progressive = turn.round, turn.rules.game.progressive
    hits = tuple(
        Hit(
            seat=result.seat,
            line=payment.line,
            percent=payment.jackpot_percent,
            level=payment.level,
        )
        for result in settlement.seats
        for payment in result.payments
        if payment.jackpot_percent and result.seat in opened
    )
    if hits and progressive:
        claim = Claim(round=live.number, hits=hits, shared=progressive.shared)
        turn.request(claim_id, claim)

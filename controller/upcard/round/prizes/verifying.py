"""Jackpots and other large awards: claim, verify blind, approve, or reject.

A seat has at most one prize a round, covering each of its awards that needs a supervisor. A hand
that earns envy for others is a prize too, even if it wins nothing itself.
"""

from upcard.contract import commands as do
from upcard.contract.base import Grade, Person
from upcard.contract.pool import Award, Claim, Hit, Reject
from upcard.game.settlement import Payment, SeatResult, Settlement
from upcard.round.events import progressive as events
from upcard.round.events.play import EntryChanged
from upcard.round.inputs import PoolAnswer, PoolHealth, Refused
from upcard.round.places import HAND_SIZE, place_of
from upcard.round.prizes.awards import is_reportable, needs_supervisor, won
from upcard.round.rules import Awards
from upcard.round.state import Cards, Entry, Prize
from upcard.round.turn import Turn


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
    live, game = turn.round, turn.rules.game
    unknown = next((payment.bet for payment in large if payment.net is None), None)
    titles = (_title(game.bet_title(payment.bet), payment.title) for payment in large)
    return Prize(
        id=f"{live.id}-seat{result.seat}",
        round=live.number,
        seat=result.seat,
        title=", ".join(titles) or "A hand that earns envy",
        bets=tuple(payment.bet for payment in large),
        cards=live.hands[place_of(result.seat)],
        fixed_cents=sum(won(payment) or 0 for payment in large),
        wagered=min((payment.stake or 0 for payment in large), default=0),
        stake_wanted="ante" if unknown == "ante_bonus" else unknown,
        claim=f"{live.id}-claim" if any(each.jackpot_percent for each in large) else None,
        meter_cents=known.meter_cents if known else None,
    )


def _title(bet: str, line: str) -> str:
    return f"{line} ({bet})" if line else bet


def needs_second_person(awards: Awards, prize: Prize) -> bool:
    return (prize.cents or 0) > awards.second_approval_above


def _find(turn: Turn, prize_id: str) -> Prize:
    for prize in turn.state.prizes:
        if prize.id == prize_id:
            return prize
    raise Refused("no-such-prize", "That prize is no longer open.")


def _find_payable(turn: Turn, prize_id: str) -> Prize:
    prize = _find(turn, prize_id)
    if prize.round == turn.state.number and turn.state.holds:
        raise Refused("held", "Rule on the hold first: it may change this prize.")
    return prize


def verify_prize(turn: Turn, action: do.VerifyPrize, by: Person) -> None:
    prize = _find_payable(turn, action.prize)
    if prize.verified_by:
        raise Refused("wrong-step", "Those cards have been verified already.")
    if prize.stake_wanted:
        raise Refused("wrong-step", "Enter the stake first.")
    if not action.cards and turn.rules.rig.scanner:
        turn.record(EntryChanged(entry=Entry(prize.id, by=by)))
    elif len(set(action.cards)) != HAND_SIZE:
        raise Refused("card-count", "Enter five different cards.")
    else:
        if turn.state.entry:
            turn.record(EntryChanged(entry=None))
        compare_prize(turn, prize.id, action.cards, by, "attested")


def compare_prize(turn: Turn, prize_id: str, cards: Cards, by: Person, grade: Grade) -> None:
    prize = _find(turn, prize_id)
    if set(cards) != set(prize.cards):
        what = f"The cards that {by.name} entered are not those dealt to seat {prize.seat}."
        turn.deviate("prize-mismatch", what, about=prize.id, seat=prize.seat, again=True)
        return
    turn.record(events.PrizeVerified(prize=prize.id, by=by, grade=grade))
    if not prize.bets:
        _pay(turn, prize, by, by, slip="")


def approve_prize(turn: Turn, action: do.ApprovePrize, by: Person) -> None:
    prize = _find_payable(turn, action.prize)
    if prize.verified_by is None:
        raise Refused("wrong-step", "The cards must be verified first.")
    if prize.cents is None:
        raise Refused("wrong-step", "The pool has not given the amount yet.")
    if needs_second_person(turn.rules.awards, prize) and by.id == prize.verified_by.id:
        raise Refused("second-person", "A different person must approve a prize of this size.")
    _pay(turn, prize, prize.verified_by, by, action.slip)


def _pay(turn: Turn, prize: Prize, verified_by: Person, by: Person, slip: str) -> None:
    turn.record(
        events.PrizePaid(
            prize=prize.id,
            round=prize.round,
            seat=prize.seat,
            title=prize.title,
            cents=prize.cents or 0,
            meter_cents=prize.meter_cents or 0,
            verified_by=verified_by,
            approved_by=by,
            slip=slip,
            reportable=is_reportable(turn.rules.awards, prize.cents, prize.wagered),
        )
    )
    if prize.claim:
        award = Award(
            round=prize.round,
            claim=prize.claim,
            seat=prize.seat,
            verified_by=verified_by.id,
            approved_by=by.id,
            slip=slip,
        )
        turn.request(f"{prize.id}-award", award)


def reject_prize(turn: Turn, action: do.RejectPrize, by: Person) -> None:
    reject(turn, _find(turn, action.prize), by, action.reason)


def reject(turn: Turn, prize: Prize, by: Person, reason: str) -> None:
    number, seat = prize.round, prize.seat
    turn.record(
        events.PrizeRejected(
            prize=prize.id, round=number, seat=seat, title=prize.title, by=by, reason=reason
        )
    )
    if prize.claim:
        body = Reject(round=number, claim=prize.claim, seat=seat, by=by.id, reason=reason)
        turn.request(f"{prize.id}-reject", body)


def pool_health(turn: Turn, health: PoolHealth) -> None:
    if health.trouble != turn.state.pool_trouble:
        turn.record(events.PoolChanged(trouble=health.trouble))


def pool_answer(turn: Turn, heard: PoolAnswer) -> None:
    """Requests are answered in turn, so any other answer is a repeat."""
    answer, requests = heard.answer, turn.state.requests
    if not requests or requests[0].id != answer.id:
        return
    body = requests[0].body
    if answer.ok and isinstance(body, Claim) and len(answer.amounts) != len(body.hits):
        return
    turn.record(events.Answered(answer=answer))
    if not answer.ok:
        what = f"The progressive refused a request: {answer.message}"
        turn.deviate("pool-refused", what, about=answer.id)

"""A supervisor's steps with a prize: verify its cards blind, then approve it or reject it."""

from upcard.contract import commands as do
from upcard.contract.base import Grade, Person, Refused
from upcard.contract.pool import Award, Reject
from upcard.game.hands import HAND_SIZE
from upcard.round.events import progressive as events
from upcard.round.events.play import EntryChanged
from upcard.round.prizes.awards import is_reportable, needs_second_person
from upcard.round.turn import Turn
from upcard.round.values import CardEntry, Cards, Prize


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
        turn.record(EntryChanged(entry=CardEntry(prize.id, by=by)))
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

"""A supervisor's steps with a prize: verify its cards blind, then approve it or reject it."""

from upcard.contract import commands as do
from upcard.contract.base import Grade, Person, Refused, Ruling
from upcard.contract.pool import Award, HeardPrize, Reject
from upcard.game.slips import slip_number
from upcard.round.admission import require_no_entry
from upcard.round.events import progressive as events
from upcard.round.events.play import EntryChanged
from upcard.round.places import Place
from upcard.round.prizes import earlier
from upcard.round.prizes.awards import is_reportable, needs_second_person
from upcard.round.state import State
from upcard.round.turn import Turn
from upcard.round.values import CardEntry, Cards, Prize


def find_prize(turn: Turn, prize_id: str) -> Prize:
    for prize in turn.state.prizes:
        if prize.id == prize_id:
            return prize
    raise Refused("no-such-prize", "That prize is no longer open.")


def _find_payable(turn: Turn, prize_id: str) -> Prize:
    prize = find_prize(turn, prize_id)
    if prize.by_chip:
        return prize
    if prize.round == turn.state.number and turn.state.holds:
        raise Refused("held", "Rule on the hold first: it may change this prize.")
    if prize.round == turn.state.number and turn.round.showdown.to_settle:
        raise Refused("wrong-step", "The hands must be entered first: they may change this prize.")
    if prize.stake_wanted:
        raise Refused("wrong-step", "Enter the stake first.")
    if prize.awaits_cap:
        raise Refused("wrong-step", "Enter the other winners' stakes first: the cap is shared.")
    return prize


def cards_due(state: State, prize: Prize) -> Cards:
    """What the next hand entered must match. A round stays open until its prizes are verified."""
    if prize.place_due == Place.DEALER and state.round and not prize.verified_by:
        return state.round.deal.hands.get(Place.DEALER, ())
    return prize.cards


def verify_prize(turn: Turn, action: do.VerifyPrize, by: Person) -> None:
    prize = _find_payable(turn, action.prize)
    if prize.by_chip:
        _confirm_chip(turn, prize, action, by)
        return
    if prize.verified_by:
        raise Refused("wrong-step", "Those cards have been verified already.")
    require_no_entry(turn.state)
    size = len(cards_due(turn.state, prize))
    if not action.cards and turn.rules.rig.scanner:
        turn.record(EntryChanged(entry=CardEntry(prize.id, by=by)))
    elif not len(set(action.cards)) == len(action.cards) == size:
        raise Refused("card-count", f"Enter {size} different cards, {prize.place_due.words}'s.")
    else:
        if turn.state.entry:
            turn.record(EntryChanged(entry=None))
        compare_prize(turn, prize, action.cards, by, "attested")


def _confirm_chip(turn: Turn, prize: Prize, action: do.VerifyPrize, by: Person) -> None:
    if prize.verified_by:
        raise Refused("wrong-step", "That seat and its chip have been confirmed already.")
    if action.cards:
        raise Refused("card-count", "A chip won this prize, so it has no cards. Confirm the seat.")
    turn.record(events.PrizeVerified(prize=prize.id, by=by, grade="attested"))


def compare_prize(turn: Turn, prize: Prize, cards: Cards, by: Person, grade: Grade) -> None:
    if set(cards) != set(cards_due(turn.state, prize)):
        those = "those shown for" if turn.state.unrecorded else "those dealt to"
        what = f"The cards that {by.name} entered are not {those} {prize.place_due.words}."
        turn.deviate("prize-mismatch", what, about=prize.id, seat=prize.seat, again=True)
    elif prize.on_dealers_hand and not prize.seat_matched:
        turn.record(events.PrizeSeatMatched(prize=prize.id, by=by, grade=grade))
        if grade == "verified":
            turn.record(EntryChanged(entry=CardEntry(prize.id, by=by)))
    else:
        weaker = "attested" if prize.seat_matched == "attested" else grade
        turn.record(events.PrizeVerified(prize=prize.id, by=by, grade=weaker))
        close_if_envy_only(turn, find_prize(turn, prize.id))


def close_if_envy_only(turn: Turn, prize: Prize) -> None:
    if prize.verified_by and not prize.bets:
        _pay(turn, prize, prize.verified_by, prize.verified_by, slip="")


def approve_prize(turn: Turn, action: do.ApprovePrize, by: Person) -> None:
    _admit_after_loss(turn.state, find_prize(turn, action.prize), action.after_loss, by)
    prize = _find_payable(turn, action.prize)
    # The cards of one that is already paid are long gone.
    is_new = action.after_loss != "already-paid"
    if is_new and prize.verified_by is None:
        first = "seat and its chip must be confirmed" if prize.by_chip else "cards must be verified"
        raise Refused("wrong-step", f"The {first} first.")
    if prize.unclaimed:
        raise Refused("wrong-step", "Every winner must be verified, and the deck counted, first.")
    if prize.cents is None:
        raise Refused("wrong-step", "The pool has not given the amount yet.")
    verified_by, paid = prize.verified_by or by, earlier.paid_before(turn.state, prize)
    if is_new and needs_second_person(turn.rules.awards, prize) and by.id == verified_by.id:
        raise Refused("second-person", "A different person must approve a prize of this size.")
    slip = paid.award.slip if paid and paid.award and not is_new else action.slip
    if slip_number(slip) in map(slip_number, _slips_used(turn.state, lost_too=is_new)):
        raise Refused("slip-used", "That slip has already paid a prize. Use a new one.")
    _pay(turn, prize, verified_by, by, slip, action.after_loss)


def _admit_after_loss(state: State, prize: Prize, chosen: do.AfterLoss | None, by: Person) -> None:
    """A keypad has no screen to warn on, so a prize in doubt is never approved in the usual way."""
    if state.loss and state.loss.open:
        raise Refused("history-lost", "Two people must first accept the journal's loss.")
    warning, heard = earlier.warning(state, prize), earlier.settled_before(state, prize)
    if not warning:
        if chosen:
            raise Refused("not-offered", "This prize is in no doubt. Approve it in the usual way.")
    elif heard and heard.outcome == "rejected":
        raise Refused("prize-in-doubt", f"{warning} Reject it here too.")
    elif chosen is None:
        raise Refused("prize-in-doubt", f"{warning} Close it as already paid, or pay it anyway.")
    elif by.role != "manager" and not (heard and chosen == "already-paid"):
        raise Refused("not-permitted", f"{warning} That needs a manager.")


def _slips_used(state: State, *, lost_too: bool) -> tuple[str, ...]:
    lost = state.loss.prizes if state.loss and lost_too else ()
    return (*state.slips, *(each.award.slip for each in lost if each.award))


def _pay(
    turn: Turn,
    prize: Prize,
    verified_by: Person,
    by: Person,
    slip: str,
    after_loss: do.AfterLoss | None = None,
) -> None:
    paid = earlier.paid_before(turn.state, prize)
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
            after_loss=after_loss,
            first_slip=paid and (paid.award.slip if paid.award else ""),
        )
    )
    if paid and after_loss == "already-paid":
        _repeat(turn, paid)
        if prize.claim and prize.claim != paid.claim:
            _give_back(turn, prize, prize.claim, by, f"Already paid under the claim {paid.claim}.")
    elif prize.claim:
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
    prize = find_prize(turn, action.prize)
    # With its claim refused it has no amount to be closed at, and would hold the table for ever.
    awaited = any(request.id == prize.claim for request in turn.state.requests)
    refused = prize.claim and prize.meter_cents is None and not (awaited or prize.unclaimed)
    if earlier.paid_before(turn.state, prize) and not refused:
        warning = earlier.warning(turn.state, prize)
        raise Refused("prize-in-doubt", f"{warning} Close it as already paid.")
    reject(turn, prize, by, action.reason)
    if not prize.verified_by and turn.raised("prize-mismatch", prize.id):
        # The seat's other bets were settled on the same cards.
        place = prize.place_due
        what = f"Seat {prize.seat}'s prize is rejected, and {place.words}'s cards did not match."
        only: tuple[Ruling, ...] | None = ("void", "resume") if place == Place.DEALER else None
        turn.deviate(
            "card-swap", what, about=place.card_spot, seat=prize.seat, only=only, again=True
        )


def reject(turn: Turn, prize: Prize, by: Person, reason: str) -> None:
    number, seat = prize.round, prize.seat
    turn.record(
        events.PrizeRejected(
            prize=prize.id, round=number, seat=seat, title=prize.title, by=by, reason=reason
        )
    )
    if heard := earlier.settled_before(turn.state, prize):
        _repeat(turn, heard)
    elif prize.claim and not prize.unclaimed:
        _give_back(turn, prize, prize.claim, by, reason)


def _give_back(turn: Turn, prize: Prize, claim: str, by: Person, reason: str) -> None:
    body = Reject(round=prize.round, claim=claim, seat=prize.seat, by=by.id, reason=reason)
    turn.request(f"{prize.id}-reject", body)


def _repeat(turn: Turn, heard: HeardPrize) -> None:
    """The lost request, word for word: it moves no money, and makes the two records agree."""
    if heard.ruling:
        turn.record(events.Requested(request=heard.ruling))

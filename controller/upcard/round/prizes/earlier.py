"""What may have become of a prize in the history that its journal has lost."""

from upcard.contract.pool import Award, HeardPrize, Reject
from upcard.game.money import format_money
from upcard.round.state import State
from upcard.round.values import Prize, request_of


def settled_before(state: State, prize: Prize) -> HeardPrize | None:
    """A retrofit's hand that is entered again may have another claim, and is still paid once."""
    for heard in reversed(state.loss.prizes if state.loss else ()):
        ruled = heard.claim == prize.claim and heard.outcome != "set-aside"
        by_hand = not prize.by_chip and request_of(heard.claim) == heard.claim
        paid = by_hand and heard.outcome == "paid" and heard.is_of(prize.round_id)
        if heard.seat == prize.seat and (ruled or paid):
            return heard
    return None


def paid_before(state: State, prize: Prize) -> HeardPrize | None:
    heard = settled_before(state, prize)
    return heard if heard and heard.outcome == "paid" else None


def owed_ruling(state: State, heard: HeardPrize) -> Award | Reject | None:
    """How this table ended the prize, if the pool has yet to take its word."""
    rulings = (each.body for each in state.requests if isinstance(each.body, Award | Reject))
    return next((it for it in rulings if (it.claim, it.seat) == (heard.claim, heard.seat)), None)


def in_doubt(state: State, prize: Prize) -> bool:
    """A pool's silence clears none: a table can pay a prize while its pool is out of reach."""
    was_open = state.loss is not None and prize.round_id in state.loss.rounds
    return bool(prize.bets and (was_open or settled_before(state, prize)))


def warning(state: State, prize: Prize) -> str:
    """Empty for a prize that is in no doubt."""
    if heard := settled_before(state, prize):
        return as_the_pool_has_it(heard)
    if in_doubt(state, prize):
        return (
            "This prize may have been paid before the journal stepped back. Check the slips, and "
            "ask surveillance if it was rejected."
        )
    return ""


def as_the_pool_has_it(heard: HeardPrize) -> str:
    what = f"Seat {heard.seat}'s {format_money(heard.cents)} in round {heard.round}"
    if heard.outcome == "rejected":
        return f"{what} has already been rejected."
    if award := heard.award:
        by = f"approved by staff id {award.approved_by}"
        return f"{what} is already paid, on slip “{award.slip}”, {by}."
    return f"{what} is already paid, as two people have told the pool."

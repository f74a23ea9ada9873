"""The steps of a prize, in words: nobody will have practised them."""

from typing import Literal

from upcard.contract.views import BetView, PrizeView
from upcard.game.bets import Bet
from upcard.game.wording import bet_title
from upcard.round.checks.deck import deck_count_due
from upcard.round.prizes import earlier
from upcard.round.prizes.awards import is_reportable, needs_second_person
from upcard.round.prizes.verifying import cards_due
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.values import Prize


def prize_view(rules: Rules, state: State, prize: Prize) -> PrizeView:
    step, text = _step(rules, state, prize)
    heard, warning = earlier.settled_before(state, prize), _warning(state, prize)
    doubt: Literal["may-be-paid", "paid", "rejected"] | None = None
    if heard:
        doubt = "paid" if heard.outcome == "paid" else "rejected"
        if doubt == "rejected":
            text = "Reject it here too."
        elif prize.cents is not None:
            text = "Close it as already paid."
    elif earlier.in_doubt(state, prize):
        doubt = "may-be-paid"
        if prize.unclaimed:
            text += " If the cards are gone, reject it, and have a manager settle the meter."
    if state.loss and state.loss.open and (doubt or step == "approve"):
        text = "It waits until two people have accepted the journal's loss."
    return PrizeView(
        id=prize.id,
        round=prize.round,
        seat=prize.seat,
        title=prize.title,
        step=step,
        text=f"{warning} {text}".strip(),
        bet=prize.stake_wanted or next(iter(prize.bets), Bet.ENVY),
        cents=prize.cents if prize.bets else None,
        verified_by=prize.verified_by.name if prize.verified_by else None,
        second_person=needs_second_person(rules.awards, prize),
        reportable=is_reportable(rules.awards, prize.cents, prize.wagered),
        stakes=tuple(
            BetView(bet=bet, cents=stake.cents, source=stake.source) for bet, stake in prize.stakes
        ),
        place=None if prize.by_chip else prize.place_due,
        cards=len(cards_due(state, prize)),
        envy_only=not prize.bets,
        count_due=prize.unclaimed and deck_count_due(state),
        in_doubt=doubt,
        first_slip=heard.award.slip if heard and heard.award else None,
        warning=warning,
        level=prize.level,
        by_chip=prize.by_chip,
    )


def _warning(state: State, prize: Prize) -> str:
    """A whole disk that was rolled back looks like a restart, until the pool is reached."""
    restarted = not prize.id.startswith(f"{state.boot}-")
    unchecked = restarted and state.pool_trouble and prize.claim and prize.cents is not None
    caution = "The table has restarted, and cannot ask the pool whether this was paid."
    return earlier.warning(state, prize) or (caution if unchecked else "")


def _step(
    rules: Rules, state: State, prize: Prize
) -> tuple[Literal["stake", "verify", "await-pool", "approve"], str]:
    seat = f"seat {prize.seat}"
    if prize.stake_wanted:
        bet = bet_title(prize.stake_wanted)
        return "stake", f"Leave the cards in place and call the floor. Enter {seat}'s {bet}."
    if prize.awaits_cap:
        return "stake", f"The payout cap is shared, so {seat} waits for the other winners' stakes."
    if prize.verified_by is None:
        return "verify", _how_to_verify(state, prize)
    if prize.unclaimed:
        if deck_count_due(state):
            return (
                "verify",
                "Count the whole deck, with the hands where they lie. Key in the number.",
            )
        return "await-pool", f"The claim for {seat} waits for the other winners."
    if prize.cents is None:
        if all(request.id != prize.claim for request in state.requests):
            return "await-pool", f"The progressive refused the claim for {seat}. Call a manager."
        if state.pool_trouble:
            return "await-pool", f"The claim for {seat} is saved until the progressive is back."
        return "await-pool", "The progressive is setting the prize aside."
    who = "A second supervisor" if needs_second_person(rules.awards, prize) else "A supervisor"
    what = f"{prize.level} of round {prize.round}" if prize.by_chip else "prize"
    return "approve", f"{who} approves {seat}'s {what} and enters the slip number."


def _how_to_verify(state: State, prize: Prize) -> str:
    if prize.by_chip:
        won = f"Seat {prize.seat}'s chip won {prize.level} in round {prize.round}."
        return f"{won} A supervisor confirms the seat and its chip."
    whose, cards = f"{prize.place_due.words}'s", len(cards_due(state, prize))
    if state.entry and state.entry.of == prize.id:
        return f"Scan {whose} cards: {cards - len(state.entry.cards)} to go."
    count = "six" if cards == 6 else "five"
    text = f"Leave the cards in place. A supervisor enters {whose} {count} cards."
    if prize.unclaimed:
        return f"Enter any other winning hand. {text}"
    return text if prize.bets else f"{text} Then the other seats are paid their envy."

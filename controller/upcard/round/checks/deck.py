"""Is it a whole deck, and was it shuffled?"""

from itertools import count, pairwise
from math import comb, perm

from upcard.contract.base import Grade, Person, Ruling
from upcard.game.cards import DECK, RANKS
from upcard.round.events.sensing import OrderKept
from upcard.round.events.showing import DeckCounted
from upcard.round.state import Deal, State
from upcard.round.turn import Turn
from upcard.round.values import Cards, Shuffle

_RANK = {rank: index for index, rank in enumerate(RANKS)}
# A fair shuffle repeats enough neighbours to be held no more than once in so many comparisons.
_FALSE_ALARM_ODDS = 10_000_000
# Only what was entered after the reveal can be resumed, and entered again.
_FINAL: tuple[Ruling, ...] = ("void", "retire-deck")


def check_next_shuffle(turn: Turn) -> None:
    """Between rounds, so that a fault in the idle deck never stops the live one."""
    if turn.state.ready and not turn.state.by_hand:
        shuffle = turn.state.ready[0]
        fault = _reported_fault(shuffle)
        only = _FINAL if fault else None
        if fault is None and shuffle.deck in turn.state.retired:
            fault = "retired-deck", "A retired deck is back in the shuffler."
        if fault:
            turn.deviate(*fault, about=f"shuffle {shuffle.id}", only=only, shuffle=shuffle)


def _reported_fault(shuffle: Shuffle) -> tuple[str, str] | None:
    if shuffle.doubled or shuffle.count > len(DECK):
        return "duplicate-card", "The shuffler found a doubled or extra card in the deck."
    if shuffle.missing or shuffle.count < len(DECK):
        return "missing-card", "The shuffler found a card missing from the deck."
    if shuffle.sort_mode:
        return "unshuffled-deck", "The shuffler sorted the deck instead of shuffling it."
    return None


def stub_count_due(state: State) -> bool:
    """Where no device counts the deck, the dealer counts the stub every so many rounds."""
    live = state.round
    if live is None or state.rules is None or live.deal.shuffle or live.deal.stub_count is not None:
        return False
    every = state.rules.procedure.stub_count_every
    return every > 0 and live.number % every == 0 and not live.deal.unrecorded


def deck_count_due(state: State) -> bool:
    """Nothing else shows that the cards of a meter prize came from one whole deck."""
    live, unclaimed = state.round, [prize for prize in state.prizes if prize.unclaimed]
    if live is None or live.showdown.to_settle or live.showdown.deck_count == len(DECK):
        return False
    return bool(unclaimed) and all(prize.verified_by for prize in unclaimed)


def check_deck_count(turn: Turn, counted: int, by: Person) -> None:
    turn.record(DeckCounted(count=counted, by=by))
    what = f"The deck was counted as {counted}, which is wrong."
    if counted == len(DECK):
        turn.grade("deck", "attested")
    elif not turn.raised("stub-recount"):
        turn.deviate("stub-recount", what)
    else:
        code = "missing-card" if counted < len(DECK) else "duplicate-card"
        turn.deviate(code, what, again=True, insist=True)


def check_deck(turn: Turn) -> bool:
    """With every packet taken. False while the stub has still to be unloaded or counted."""
    live = turn.round
    if "deck" not in live.grades:
        if live.deal.shuffle and live.deal.stub is None:
            return False
        _check_cards(turn, live.deal)
    if stub_count_due(turn.state):
        return False
    if live.deal.stub_count is not None:
        _check_count(turn, live.deal.stub_count)
    return True


def _check_cards(turn: Turn, deal: Deal) -> None:
    order = deal.order
    about = f"shuffle {deal.shuffle.id}" if deal.shuffle else ""
    if len(set(order)) < len(order):
        turn.spoil("duplicate-card", "The same card was read twice.", about=about)
    elif deal.shuffle and (len(order) < len(DECK) or None in (deal.stub or ())):
        what = "A card is missing from the deck, or could not be read."
        turn.deviate("missing-card", what, about=about, only=_FINAL)
    elif _in_factory_order(order):
        turn.deviate("unshuffled-deck", "The deck is in suit order, not shuffled.", about=about)
    elif _repeats(turn, deal, order):
        what = "A run of cards came out in the same order as the last time this deck was dealt."
        turn.deviate("repeated-run", what, about=about)
    turn.grade("deck", _grade(turn.state, deal))
    if order:
        turn.record(
            OrderKept(deck=deal.shuffle.deck if deal.shuffle else f"#{turn.round.number % 2}")
        )


def _grade(state: State, deal: Deal) -> Grade:
    if deal.shuffle is None:
        return "assumed"  # A shoe reads only the cards that are dealt.
    return "verified" if _knows_last_order(state, deal.shuffle.deck) else "inconclusive"


def _knows_last_order(state: State, deck: str) -> bool:
    """If it has one. Lost history may hold it, and a void deal may have been heard only in part."""
    dealt = state.dealt_since_loss
    return (dealt is None or deck in dealt) and len(state.last_orders.get(deck, DECK)) >= len(DECK)


def stub_size(deal: Deal) -> int:
    return len(DECK) - sum(due.size for due in deal.plan)


def _check_count(turn: Turn, counted: int) -> None:
    expected = stub_size(turn.deal)
    if counted < expected:
        turn.deviate("missing-card", "The stub count is short.", only=_FINAL)
    elif counted > expected:
        turn.deviate("duplicate-card", "The stub count is over.", only=_FINAL)
    else:
        turn.grade("deck", "attested")


def _in_factory_order(order: Cards) -> bool:
    """Most neighbours are next in their suit, as in a new deck that is cut or reversed too.

    One pair in 25 is so by chance. Seven of the nine pairs in the shortest deal is 1 in 10^8.
    """
    adjacent = sum(
        one[1] == other[1] and (_RANK[one[0]] - _RANK[other[0]]) % len(RANKS) in (1, 12)
        for one, other in pairwise(order)
    )
    return len(order) > 1 and adjacent * 10 >= (len(order) - 1) * 7


def _repeats(turn: Turn, deal: Deal, order: Cards) -> bool:
    """A shoe cannot name its deck, so either of the last two orders may be this deck's."""
    length = turn.rules.procedure.repeated_run
    decks = (deal.shuffle.deck,) if deal.shuffle else ("#0", "#1")
    return any(_is_like(order, turn.state.last_orders.get(deck, ()), length) for deck in decks)


def _is_like(order: Cards, last: Cards, length: int) -> bool:
    """By one long run, or by many short ones, as when gathered hands come back whole."""
    # A fair shuffle repeats a run of six with a chance of at most 47 * 47!/52!: 1.5 in 10 million.
    if _runs(order, length) & _runs(last, length):
        return True
    pairs = min(len(order), len(last)) - 1
    return pairs > 0 and len(_runs(order, 2) & _runs(last, 2)) >= too_many_pairs(pairs)


def too_many_pairs(pairs: int) -> int:
    """Of so many neighbours, the fewest whose recurring is beyond chance.

    Any `k` given pairs all recur in 1 of `perm(52, k)` shuffles, and there are `comb` such choices.
    """
    return next(k for k in count(1) if comb(pairs, k) * _FALSE_ALARM_ODDS <= perm(len(DECK), k))


def _runs(order: Cards, length: int) -> set[Cards]:
    return {order[start : start + length] for start in range(len(order) - length + 1)}

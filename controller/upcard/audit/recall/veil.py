"""A round with only the hands that its results showed: no folded hand, stub or deck order.

The records themselves are veiled, so nothing that is made from them can tell more. Every card is
blanked wherever it stands, and only then are the shown hands put back. Results are made afresh from
those, and a kind of record that nobody has judged fit is dropped.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from upcard.audit.recall.extract import Excerpt, Extract
from upcard.audit.recall.moments import TOLD_WHILE_OPEN
from upcard.audit.recall.resettling import settled_as_shown
from upcard.audit.sources.replay import Unsound, advance
from upcard.game.cards import DECK
from upcard.round.events.base import Event
from upcard.round.events.play import HandsDealt, Settled, UpCardShown
from upcard.round.events.progressive import PrizeOpened
from upcard.round.events.showing import HandShown
from upcard.round.events.table import Checkpoint
from upcard.round.places import place_of
from upcard.round.values import Cards
from upcard.table.views.rounds import results_of

BLANK = "??"

# Once its cards are blanked, each of these says nothing that the table's screens did not.
KEPT = TOLD_WHILE_OPEN | {
    *("felt-surveyed", "query-closed", "tags-sensed", "shuffle-discarded", "shuffle-gone"),
    *("deck-retired", "stub-counted", "order-kept", "order-completed", "hands-dealt"),
    *("cards-in-doubt", "sixth-card-entered", "up-card-shown", "graded", "entry-changed"),
    *("hand-proved", "settled", "payout-seen", "voided", "round-closed", "requested", "answered"),
    *("prize-opened", "prize-seat-matched", "prize-verified", "prize-withdrawn", "prize-paid"),
    *("prize-rejected", "rating-received"),
}
# What people choose may spell a card, as the staff id 4d does.
_CHOSEN = frozenset(("id", "name", "deck", "reason", "slip", "first_slip", "pool", "identity"))
_UP_CARD = "up card"

E = TypeVar("E", bound=Event)
Showing = tuple[str, Cards]


def veiled(found: Extract, like: Extract | None = None) -> Extract:
    """Raises Unsound. `like` says what was shown, where `found` ends before its results."""
    shown = frozenset(_shown(like or found))
    opening = _blanked(Checkpoint(state=replace(found.opening, round=None))).state
    state, lines = opening, []
    for line in _lines(found.lines, shown):
        try:
            if isinstance(line.event, Settled):
                line = line._replace(event=settled_as_shown(state, line.event))
            state = advance(state, line.event)
        except Unsound as error:
            raise Unsound(f"record {line.seq} {error}") from None
        lines.append(line)
    sequels = tuple(_lines(found.sequels, shown))
    return replace(found, opening=opening, lines=tuple(lines), sequels=sequels, veiled=True)


def _shown(found: Extract) -> Iterator[Showing]:
    """The table's own screens are the judge of that."""
    for line, state in found.replayed():
        if isinstance(line.event, Settled) and line.event.settlement and state.round:
            results = results_of(state.round, (), None)
            if results.up_card:
                yield _UP_CARD, (results.up_card,)
            if results.dealer:
                yield "dealer", results.dealer.cards
            yield from ((place_of(s.seat), s.hand.cards) for s in results.seats if s.hand)


def _lines(lines: tuple[Excerpt, ...], shown: frozenset[Showing]) -> Iterator[Excerpt]:
    kept = (line for line in lines if line.event.kind in KEPT)
    return (line._replace(event=_with_only(shown, line.event)) for line in kept)


def _with_only(shown: frozenset[Showing], event: Event) -> Event:
    def if_shown(place: str, cards: Cards) -> Cards:
        return cards if (place, cards) in shown else ()

    back: dict[str, object] = {}
    match event:
        case HandsDealt(hands=hands):
            back["hands"] = {place: if_shown(place, cards) for place, cards in hands.items()}
        case HandShown():
            back["cards"] = if_shown(event.place, event.cards)
        case UpCardShown() if if_shown(_UP_CARD, (event.card,)):
            back["card"] = event.card
        case PrizeOpened(prize=prize):
            back["prize"] = replace(prize, cards=if_shown(place_of(prize.seat), prize.cards))
    return _blanked(event).model_copy(update=back)


def _blanked(event: E) -> E:
    def blank(value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {key: blank(each, key) for key, each in value.items()}
        if isinstance(value, list):
            return [*map(blank, value)]
        return BLANK if value in DECK and field not in _CHOSEN else value

    return event.model_validate_json(json.dumps(blank(json.loads(event.dump()))))

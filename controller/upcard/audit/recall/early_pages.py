"""The cards and amounts that a dispute page of format 1 or 2 shows, in its order.

This tells nothing to anyone. It lets such a page be held to its records, so it never changes.
"""

from collections.abc import Iterator

from upcard.audit.output.document import Cents, card_face, in_words
from upcard.audit.recall.extract import Extract
from upcard.round.events.progressive import PrizeOpened, PrizePaid
from upcard.round.places import Place, place_of
from upcard.round.state import Round


def early_figures(found: Extract) -> list[str]:
    *_, (_, last) = found.replayed()
    if last.previous is None:
        raise ValueError(f"round {found.number} has not closed")
    closed = last.previous.round
    cards = list(_hands(closed))
    if cards and closed.deal.up_card:
        cards.insert(0, closed.deal.up_card)
    amounts = (*_money(closed), *_prizes(found))
    known = (Cents(cents, signed) for cents, signed in amounts if cents is not None)
    return [*map(card_face, cards), *map(in_words, known)]


def _hands(closed: Round) -> Iterator[str]:
    hands, settlement = closed.deal.hands, closed.showdown.settlement
    if settlement and closed.refunds is None:
        yield from (*hands[Place.DEALER], *settlement.dealer.best)
        for seat in settlement.seats:
            yield from (*hands[place_of(seat.seat)], *seat.hand.best)
    elif not closed.deal.in_doubt:
        yield from (card for hand in hands.values() for card in hand)


def _money(closed: Round) -> Iterator[tuple[int | None, bool]]:
    """Each amount, and whether it is written with its sign."""
    if closed.refunds is not None:
        yield from ((refund.cents, False) for refund in closed.refunds)
    elif closed.showdown.settlement is None:
        stakes = (stake for seat in closed.seats.values() for stake in seat.staked.values())
        yield from ((stake.cents, False) for stake in stakes)
    else:
        for result in closed.showdown.settlement.seats:
            for payment in result.payments:
                if payment.bet in closed.seats[result.seat].staked:
                    yield payment.stake, False
                yield payment.net, True
            nets = [payment.net for payment in result.payments]
            yield None if None in nets else sum(filter(None, nets)), True


def _prizes(found: Extract) -> Iterator[tuple[int, bool]]:
    events = [line.event for line in (*found.lines, *found.sequels)]
    paid = {event.prize: event for event in events if isinstance(event, PrizePaid)}
    for prize in dict.fromkeys(each.prize.id for each in events if isinstance(each, PrizeOpened)):
        if prize in paid:
            yield from ((paid[prize].cents, False), (paid[prize].meter_cents, False))

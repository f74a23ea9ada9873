"""Takes from a journal what the search needs, and leaves out what would mislead it.

Whether a round counts must not turn on how it came out. So decisions are taken as they stood at the
reveal, whatever was ruled later, and a retrofit's hands, which are entered if they win, are unused.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from upcard.audit.leads.dealt import Call, Dealt, Decision, Sitter
from upcard.audit.output.terminal import Advance
from upcard.audit.sources.days import Period
from upcard.audit.sources.hands import Dealing, Hand
from upcard.audit.sources.history import History
from upcard.audit.sources.skim import seated_from, sessions_over, skim
from upcard.game.bets import Bet
from upcard.game.hands import HAND_SIZE, rate
from upcard.round.events import play, sensing, table
from upcard.round.events.base import Event
from upcard.round.places import Place, place_of
from upcard.round.state import Deal
from upcard.round.values import Cards, Deviation, Stake

_SENSED = {
    each.kind
    for each in (sensing.PacketTaken, sensing.CardDrawn, sensing.StubUnloaded, sensing.DecksChanged)
}
# A third of the time of a skim goes on these.
_NEEDLESS = {
    each.kind for each in (play.Graded, play.Decided, play.SixthCardEntered, play.UpCardShown)
}
# After any of these, an honest player may have seen a card that the record has as hidden.
_SPOILERS = ("exposed-card", "wrong-sixth-card", "unknown-sixth-card", "card-swap")


@dataclass(repr=False, slots=True)
class _Notes:
    order: list[str | None] = field(default_factory=list)
    as_drawn: Cards = ()
    antes: dict[int, Stake] = field(default_factory=dict)
    plays: dict[int, Stake] | None = None  # From the reveal.
    spoiled: bool = False
    live: set[int] = field(default_factory=set)
    raised: dict[int, Deviation] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)


class Watcher:
    """Is shown one journal's events in turn."""

    def __init__(self) -> None:
        self._notes, self._deck_changes = _Notes(), 0

    def see(self, event: Event) -> None:
        notes = self._notes
        match event:
            case sensing.PacketTaken():
                notes.order += event.packet.cards
            case sensing.CardDrawn():
                notes.order.append(event.card)
            case sensing.StubUnloaded():
                notes.order += event.cards
            case play.Locked():
                antes = {n: bets[Bet.ANTE] for n, bets in event.bets.items() if Bet.ANTE in bets}
                self._notes = _Notes(antes=antes, live={*event.bets})
            case play.HandsDealt():
                notes.as_drawn = notes.as_drawn or event.hands.get(Place.DEALER, ())
            case play.HandKilled():
                notes.live.discard(event.seat)
                if notes.plays is None:
                    notes.antes.pop(event.seat, None)
            case play.Revealed():
                notes.plays = event.plays
            case table.Deviated(deviation=raised):
                notes.raised[raised.id] = raised
                notes.spoiled |= notes.plays is None and raised.code in _SPOILERS
            case table.Ruled():
                notes.calls.append(self._call(event))
            case sensing.DecksChanged():
                self._deck_changes += 1

    def dealt(self, hands: Sequence[Hand]) -> Dealt:
        """Of the round that has just closed, which had these hands."""
        notes, first, deal = self._notes, hands[0], hands[0].closed.deal
        shuffle = deal.shuffle
        whole_deck = not (shuffle and (shuffle.missing or shuffle.doubled))
        known = whole_deck and not deal.in_doubt and _all_known(hands)
        sitters = (
            Sitter(
                seat=hand.seat,
                session=hand.session,
                cards=hand.cards if known else self._meant_for(hand.seat, deal),
                decision=self._decision(hand) if known else None,
                player=hand.player.card,
            )
            for hand in hands
        )
        return Dealt(
            table=first.table,
            number=first.round,
            locked_ms=first.locked_ms,
            game=first.game,
            dealer=first.dealer,
            sitters=tuple(sitters),
            dealer_cards=first.dealer_cards if known else (),
            deck=(shuffle.deck, self._deck_changes) if shuffle else None,
            order=tuple(notes.order) if whole_deck else (),
            as_drawn=notes.as_drawn,
            calls=tuple(notes.calls),
        )

    def _call(self, ruled: table.Ruled) -> Call:
        hold = self._notes.raised.get(ruled.hold)
        seat = hold.seat if hold and ruled.ruling != "play-as-dealt" else None
        could_kill = bool(hold and "kill-hand" in hold.rulings and seat in self._notes.live)
        return Call(ruled.ruling, ruled.by, seat, ruled.code, could_kill)

    def _meant_for(self, seat: int, deal: Deal) -> Cards:
        """A round may be voided once one seat has its cards, and before any hand is on record."""
        places = (due.place for due in deal.plan for _ in range(due.size))
        dealt = zip(places, self._notes.order, strict=False)
        return tuple(card for place, card in dealt if card and place == place_of(seat))

    def _decision(self, hand: Hand) -> Decision | None:
        notes = self._notes
        if notes.plays is None or notes.spoiled or hand.seat not in notes.antes:
            return None
        if hand.seat not in notes.plays:
            return "fold"
        # A stake that was entered is known only because it won.
        ante, played = notes.antes[hand.seat], notes.plays[hand.seat]
        if not (ante.cents and played.cents and ante.source == played.source == "read"):
            return "play"
        least = hand.game.play.allowed(rate(hand.cards)[0])[0]
        return "raise" if played.cents > least * ante.cents else "least"


def rounds(history: History, period: Period, advance: Advance) -> Iterator[Dealt]:
    """Those that were locked in the period and have closed. `advance` is told of its records."""
    filed = period.records_of(history.timeline)
    if filed.start > history.last:
        return
    first, locked_seq, reached = seated_from(history, filed.start), 0, filed.start
    dealing, watcher = Dealing(history, first, sessions_over(history, filed.stop)), Watcher()
    for record, event, state in skim(history, first, _SENSED, _NEEDLESS):
        if record.kind == play.Locked.kind and (locked_seq := record.seq) >= filed.stop:
            return
        watcher.see(event)
        if (hands := dealing.closed_by(event, state, record.at_ms)) and locked_seq in filed:
            yield watcher.dealt(hands)
            advance(locked_seq - reached)
            reached = locked_seq


def _all_known(hands: Sequence[Hand]) -> bool:
    cards = [*hands[0].dealer_cards, *(card for hand in hands for card in hand.cards)]
    return len(set(cards)) == len(cards) == hands[0].game.dealer_cards + HAND_SIZE * len(hands)

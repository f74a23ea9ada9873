"""Is the card that the dealer turned up, or scanned at the reveal, the right one?"""

from typing import Literal

from upcard.round.events.play import HandsDealt, SixthCardEntered, UpCardShown
from upcard.round.places import DEALER, HAND_SIZE
from upcard.round.rules import Rules
from upcard.round.state import Entry, Round
from upcard.round.turn import Turn


def how_checked(rules: Rules, live: Round) -> Literal["scan", "key"] | None:
    if rules.game.dealer_cards == HAND_SIZE or live.in_doubt:
        return None
    match rules.procedure.up_card:
        case "auto":
            return "scan" if rules.rig.scanner else None
        case "sample":
            return "key" if live.sampled else None
        case "scan" | "key" as way:
            return way
        case "unchecked":
            return None


def check_sixth_card(turn: Turn) -> bool:
    """With the hands known. False while the card has still to be scanned or keyed in."""
    live = turn.round
    if "sixth-card" in live.grades or turn.rules.game.dealer_cards == HAND_SIZE:
        return True
    if live.sixth:
        _judge(turn, live, live.sixth)
    elif how_checked(turn.rules, live) is None:
        turn.grade("sixth-card", "assumed")
    elif turn.passed(live.moved_ms + turn.rules.timing.up_card_ms):
        turn.deviate("no-sixth-card", "The dealer's sixth card has not been entered.", again=True)
        if not turn.state.holds:
            turn.grade("sixth-card", "assumed")
    return "sixth-card" in turn.round.grades


def _judge(turn: Turn, live: Round, entry: Entry) -> None:
    (card,) = entry.cards
    hand = live.hands[DEALER]
    packets = [
        packet.cards
        for unit, packet in zip(live.plan, live.packets, strict=False)
        if unit.place == DEALER
    ]
    if card == hand[-1]:
        turn.grade("sixth-card", "attested" if entry.keyed else "verified")
        _show(turn, card)
    elif card in hand:
        turn.spoil("wrong-sixth-card", _from_first_five(packets))
    elif card in packets[-1]:
        turn.record(HandsDealt(hands={DEALER: (*hand[:HAND_SIZE], card)}))
        turn.deviate("wrong-sixth-card", _from_second_packet(packets[-1], card))
        _show(turn, card)
    else:
        what = "The card entered was not dealt to the dealer."
        turn.deviate("unknown-sixth-card", what, again=True)
        if turn.state.holds:
            # It may have been mistyped, so resuming asks for it again.
            turn.record(SixthCardEntered(entry=None))
        else:
            turn.spoil("wrong-sixth-card", what)


def _show(turn: Turn, card: str) -> None:
    if turn.rules.game.deal.up_card:
        turn.record(UpCardShown(card=card))


def _from_first_five(packets: list[tuple[str | None, ...]]) -> str:
    if len(packets) == 2:
        return "The sixth card came from the first packet: the two were most likely reversed."
    return "One of the dealer's first five cards was shown instead of the sixth."


def _from_second_packet(packet: tuple[str | None, ...], card: str) -> str:
    which = {0: "The bottom", len(packet) - 1: "The top"}.get(packet.index(card), "A middle")
    return f"{which} card of the second packet was taken."

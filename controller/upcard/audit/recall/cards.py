"""The cards of a closed round. Unless it is veiled, even those that stayed face down."""

from upcard.audit.output.document import CardsCell, Exhibit, Row
from upcard.audit.recall.extract import Extract
from upcard.contract.views import RecalledRound, RoundView, SeatView
from upcard.game.cards import DECK
from upcard.game.results import Settlement, Shown
from upcard.round.places import Place, place_of
from upcard.round.state import Round

_IN_A_ROW = 16
_KILLED = "Hand killed"
_LEFT_OUT = None, None, "Left out"
_OUTCOMES = {
    "win": "Beats the dealer",
    "lose": "Loses to the dealer",
    "push": "Ties",
    "fold": "Folded",
    "dealer_unqualified": "Dealer does not qualify",
    "side_bet_only": "Side bet only",
    "dead": _KILLED,
}


def cards(closed: Round, told: RecalledRound, veiled: bool) -> Exhibit:
    rows: list[Row] = []
    if closed.showdown.settlement and not told.round.void:
        rows = _showdown(closed, closed.showdown.settlement, told.round)
    elif closed.deal.unrecorded or not closed.deal.in_doubt:
        for place, hand in closed.deal.hands.items():
            name = place.words.removeprefix("the ").capitalize()
            seat = closed.seats.get(place.seat or 0)
            held = (CardsCell(hand), None, None) if hand else _LEFT_OUT
            rows.append((name, *held, _KILLED if seat and seat.dead else None))
    if rows and closed.deal.up_card and closed.deal.up_card in DECK:
        rows.insert(0, ("Up card", CardsCell([closed.deal.up_card]), None, None, None))
    empty = "The hands were not established."
    empty += "" if veiled else " The timeline has any cards that were read."
    return Exhibit("Cards", _heads(closed), rows, empty=empty)


def cancelled_showdown(closed: Round, told: RecalledRound) -> list[Exhibit]:
    if told.showdown is None or closed.showdown.settlement is None:
        return []
    rows = _showdown(closed, closed.showdown.settlement, told.showdown)
    return [Exhibit("Showdown that the void cancelled", _heads(closed), rows)]


def deck_order(found: Extract) -> Exhibit:
    *_, deal = (state.round.deal for _, state in found.replayed() if state.round)
    stub = deal.stub or ()
    rows: list[Row] = [
        (f"Packet {number}", CardsCell(packet.cards))
        for number, packet in enumerate(deal.packets, 1)
    ]
    rows += [
        ("Stub", CardsCell(stub[at : at + _IN_A_ROW])) for at in range(0, len(stub), _IN_A_ROW)
    ]
    note = "As the cards came out. Each packet is from the bottom up."
    return Exhibit("Order of the deck", ("Part", "Cards"), rows, note, "No device read the deal.")


def _heads(closed: Round) -> tuple[str, ...]:
    return "Place", "Shown" if closed.deal.unrecorded else "Dealt", "Best four", "Hand", "Result"


def _showdown(closed: Round, settlement: Settlement, results: RoundView) -> list[Row]:
    hands, dealer = closed.deal.hands, settlement.dealer
    short = "" if settlement.qualifies else "Does not qualify"

    def seen(place: Place, hand: Shown) -> Row:
        if hands.get(place) == ():
            return _LEFT_OUT
        # A void can come between the withdrawal of a hand and the next results.
        if not (hand.best and set(hand.best) <= set(hands.get(place, ()))):
            return None, None, "Not shown"
        if not settlement.whole:  # The progressive's line names the hand.
            return CardsCell(hands[place]), None, None
        return CardsCell(hands[place]), CardsCell(hand.best), hand.title

    rows: list[Row] = [("Dealer", *seen(Place.DEALER, dealer), short)]
    for seat, result in zip(results.seats, settlement.seats, strict=True):
        rows.append((f"Seat {seat.seat}", *seen(place_of(seat.seat), result.hand), _outcome(seat)))
    return rows


def _outcome(seat: SeatView) -> str | None:
    return _KILLED if seat.killed else _OUTCOMES.get(seat.outcome or "")

"""One round in words: its cards, its money, its checks, its rulings and its timeline."""

from collections.abc import Iterator, Sequence

from upcard.audit.output.document import (
    CardsCell,
    Cell,
    Cents,
    Document,
    Exhibit,
    Marked,
    Moment,
    Row,
    graded,
)
from upcard.audit.recall.extract import Excerpt, Extract
from upcard.audit.recall.moments import person
from upcard.audit.recall.timeline import timeline
from upcard.audit.sources import evidence
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.replay import Unsound
from upcard.game.money import format_money
from upcard.game.results import Payment, SeatResult
from upcard.game.wording import bet_title
from upcard.round.events.play import Locked
from upcard.round.events.progressive import PrizeOpened, PrizePaid, PrizeRejected, PrizeWithdrawn
from upcard.round.events.table import Deviated, Ruled
from upcard.round.places import Place, place_of
from upcard.round.state import Round, State

_OUTCOMES = {
    "win": "Beats the dealer",
    "lose": "Loses to the dealer",
    "push": "Ties",
    "fold": "Folded",
    "dealer_unqualified": "Dealer does not qualify",
    "side_bet_only": "Side bet only",
    "dead": "Dead hand",
}
_RESULTS = {"win": "wins", "lose": "loses", "push": "pushes"}
_OPEN = "This round is still open, so its cards, and all that follows from them, are left out."


def story(found: Extract, calendar: Calendar) -> Document:
    """Raises Unsound if the round does not settle again to what was recorded."""
    replayed = list(found.replayed())
    last = replayed[-1][1] if replayed else found.opening
    replayed += [(line, last) for line in found.sequels]
    lines = [line for line, _ in replayed]
    closed = last.previous.round if found.closed and last.previous else None
    exhibits = [_deviations(lines, calendar), timeline(replayed, calendar, found.closed)]
    if closed:
        exhibits[:0] = [_cards(closed), _money(closed), *_prizes(lines, closed), _checks(closed)]
    elif last.round:
        exhibits.insert(0, _stakes(last.round))
    return Document(
        f"Round {found.number} at {found.table}",
        list(_facts(found, replayed, closed, calendar)),
        exhibits,
        () if closed else (_OPEN,),
    )


def _facts(
    found: Extract,
    replayed: Sequence[tuple[Excerpt, State]],
    closed: Round | None,
    calendar: Calendar,
) -> Iterator[tuple[str, Cell]]:
    rules = None
    for line, state in replayed:
        if isinstance(line.event, Locked):
            if state.rules is None:
                raise Unsound(f"record {line.seq} locks bets with no rules in force")
            yield "Game", state.rules.game.title
            yield "Locked", Moment(calendar.local(line.at_ms), "%Y-%m-%d %H:%M:%S.%f %Z")
            yield "Gaming day", str(calendar.day_of(line.at_ms))
            yield "Dealer", person(line.event.dealer)
            rules = state.rules
    if closed is None:
        yield "Outcome", "Still open"
    elif closed.refunds is not None:
        yield "Outcome", graded("void")
    elif closed.showdown.settlement is None:
        yield "Outcome", "No result: dealt by hand" if closed.deal.by_hand else "No result"
        yield "Evidence", graded("unverified")
    else:
        yield "Outcome", "Settled, and settles again to the same"
        yield "Evidence", graded(evidence.overall(closed.grades))
    if found.lines:
        records = f"{found.lines[0].seq} to {found.lines[-1].seq}"
        yield "Records", f"{records} of journal {found.journal}"
    if rules:
        yield "Rules digest", rules.game.digest()


def _cards(closed: Round) -> Exhibit:
    settlement = None if closed.refunds is not None else closed.showdown.settlement
    rows: list[Row] = []
    if settlement:
        dealer = settlement.dealer
        short = "" if settlement.qualifies else "Does not qualify"
        hand = CardsCell(closed.deal.hands[Place.DEALER])
        rows.append(("Dealer", hand, CardsCell(dealer.best), dealer.title, short))
        for seat in settlement.seats:
            hand, best = (
                CardsCell(closed.deal.hands[place_of(seat.seat)]),
                CardsCell(seat.hand.best),
            )
            rows.append((f"Seat {seat.seat}", hand, best, seat.hand.title, _OUTCOMES[seat.outcome]))
    elif not closed.deal.in_doubt:
        for place, cards in closed.deal.hands.items():
            name = place.words.removeprefix("the ").capitalize()
            rows.append((name, CardsCell(cards), None, None, None))
    if rows and closed.deal.up_card:
        rows.insert(0, ("Up card", CardsCell([closed.deal.up_card]), None, None, None))
    return Exhibit(
        "Cards",
        ("Place", "Dealt", "Best four", "Hand", "Result"),
        rows,
        empty="The hands were not established. The timeline has any cards that were read.",
    )


def _money(closed: Round) -> Exhibit:
    if closed.refunds is not None:
        refunds = [
            (f"Seat {n}", bet_title(bet), _amount(cents)) for n, bet, cents in closed.refunds
        ]
        return Exhibit("Refunds", ("Seat", "Bet", "Stake"), refunds)
    if closed.showdown.settlement is None:
        return _stakes(closed)
    rows: list[Row] = []
    totals = set()
    for result in closed.showdown.settlement.seats:
        rows += [_payment(closed, result, payment) for payment in result.payments]
        totals.add(len(rows))
        rows.append(_total(closed, result))
    note = "In pay order. Net is what the player gains or loses, apart from any share of the meter."
    if closed.showdown.settlement.cap is not None:
        note += f" The payout cap of {format_money(closed.showdown.settlement.cap)} was shared."
    heads = ("Seat", "Bet", "Stake", "Stake is", "Result", "Net", "Paytable line")
    return Exhibit("Payments", heads, rows, note, strong=frozenset(totals))


def _payment(closed: Round, result: SeatResult, payment: Payment) -> Row:
    stake = closed.seats[result.seat].staked.get(payment.bet)
    whose = f"Seat {payment.from_seat}'s " if payment.from_seat else ""
    line = f"{whose}{payment.title.lower() if whose else payment.title}"
    remarks = [
        f"{line or bet_title(payment.bet)} pays {payment.pays}"
        if payment.result == "win"
        else line,
        payment.returned and f"{format_money(payment.returned)} too large, and returned",
        payment.capped and "capped",
        (result.seat, payment.bet) in closed.showdown.reportable and "tax flag",
    ]
    return (
        f"Seat {result.seat}",
        bet_title(payment.bet),
        stake and _amount(payment.stake),
        stake.source if stake and payment.stake is not None else None,
        _RESULTS[payment.result],
        "unknown" if payment.net is None else Cents(payment.net, signed=True),
        "; ".join(remark for remark in remarks if remark),
    )


def _total(closed: Round, result: SeatResult) -> Row:
    nets = [payment.net for payment in result.payments]
    total = "unknown" if None in nets else Cents(sum(filter(None, nets)), signed=True)
    meter, seen = closed.showdown.meter_prizes.get(result.seat), closed.seats[result.seat].paid
    remarks = (
        meter and f"plus {format_money(meter)} from the meter",
        seen and f"the antenna read {format_money(seen)} paid",
    )
    said = "; ".join(remark for remark in remarks if remark)
    return f"Seat {result.seat}", "Total", None, None, None, total, said


def _stakes(live: Round) -> Exhibit:
    rows = [
        (f"Seat {number}", bet_title(bet), _amount(stake.cents), stake.source)
        for number, seat in live.seats.items()
        for bet, stake in seat.staked.items()
    ]
    return Exhibit("Bets", ("Seat", "Bet", "Stake", "Stake is"), rows)


def _amount(cents: int | None) -> Cell:
    return "unknown" if cents is None else Cents(cents)


def _prizes(lines: Sequence[Excerpt], closed: Round) -> list[Exhibit]:
    rows: dict[str, Row] = {}
    for _, _, event in lines:
        match event:
            case PrizeOpened(prize=prize):
                rows[prize.id] = f"Seat {prize.seat}", prize.title, None, None, "Not yet paid"
            case PrizePaid() if event.round == closed.number:
                how = f"Verified by {person(event.verified_by)}"
                if event.slip:
                    how += f"; approved by {person(event.approved_by)}; slip “{event.slip}”"
                amounts = Cents(event.cents), Cents(event.meter_cents)
                how += "; tax flag" * event.reportable
                rows[event.prize] = f"Seat {event.seat}", event.title, *amounts, how
            case PrizeRejected() if event.round == closed.number:
                how = f"Rejected by {person(event.by)}: “{event.reason}”"
                rows[event.prize] = f"Seat {event.seat}", event.title, None, None, how
            case PrizeWithdrawn():
                rows.pop(event.prize, None)
    heads = ("Seat", "Prize", "Amount", "From the meter", "How it ended")
    return [Exhibit("Prizes", heads, list(rows.values()))] if rows else []


def _checks(closed: Round) -> Exhibit:
    rows = [
        (check, question, graded(grade), evidence.MEANINGS[grade])
        for check, question in evidence.CHECKS.items()
        if (grade := closed.grades.get(check))
    ]
    return Exhibit("Checks", ("Check", "That", "Grade", "Meaning"), rows, empty="None was reached.")


def _deviations(lines: Sequence[Excerpt], calendar: Calendar) -> Exhibit:
    rulings = {event.hold: event for _, _, event in lines if isinstance(event, Ruled)}
    rows: list[Row] = []
    for _, at_ms, event in lines:
        if isinstance(event, Deviated):
            raised, ruled = event.deviation, rulings.get(event.deviation.id)
            level = "observed" if raised.observed else raised.level
            rows.append(
                (
                    Moment(calendar.local(at_ms)),
                    raised.code,
                    Marked(level, "bad" if level == "hold" else "fair"),
                    raised.message,
                    f"{ruled.ruling}, by {person(ruled.by)}: “{ruled.reason}”" if ruled else None,
                )
            )
    return Exhibit("Deviations and rulings", ("Time", "Code", "Level", "What", "Ruling"), rows)

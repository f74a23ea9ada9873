"""Messages as a table or a pool would publish them, for testing the pages on their own."""

from upcard.contract import views
from upcard.contract.pool import Meter, MeterHit, MeterLevel
from upcard.game.library import load_game
from upcard.game.results import SeatHand
from upcard.game.settlement import settle
from upcard.game.wording import bet_title

BOOT = "boot-1"
# Years from any test machine's clock, so a page that used its own would be caught.
TABLE_EPOCH_MS = 1_600_000_000_000

DEALER = "Kh Kd Qs Qc 4d 2s"
HANDS = {
    1: "Ts Js 9h 8d 3c",
    2: "Ah Ad 7c 6s 2d",
    3: "5h 5d 5s 9c 3d",
    4: "Jd Jc 8s 8h 2c",
    5: "7h 6d 4s 3s 2h",
    6: "Ac Kc Tc 6c 9s",
    7: "Qh Jh Th 6h 4h",
}


def info(game="four-card-poker", **changes):
    rules = load_game(game)
    bets = [
        views.BetInfo(
            name=bet,
            title=bet_title(bet),
            lines=[views.PayLine(title=title, pays=pays) for title, pays in rules.paytable(bet)],
            **({"minimum": 500, "maximum": 50_000} if bet in ("ante", "aces_up") else {}),
        )
        for bet in (*rules.bets[:2], "ante_bonus", *rules.bets[2:], "envy")
        if bet in rules.bets or rules.paytable(bet)
    ]
    fields = {"table": "table-1", "name": "Table 1", "game": game, "title": rules.title, "seats": 7}
    fields |= {"currency": "USD", "locale": "en-US", "simulated": False, "observe_only": False}
    return views.TableInfo(
        boot=BOOT, bets=bets, notes=rules.notes(), **(fields | {"pool": "main"} | changes)
    )


def stakes(seat, known=True):
    bets = {"ante": 2500, "play": 7500, "aces_up": 1000, "bad_beat": 500}
    if seat == 5:
        bets = {"ante": 1000}
    return {bet: cents if known else None for bet, cents in bets.items()} | {"progressive": 100}


def open_round(number=41, known=True, decision="undecided", **changes):
    seats = [
        views.SeatView(seat=seat, bets=_bets(seat, known), decision=decision)
        for seat in sorted(HANDS, reverse=True)
    ]
    return views.RoundView(number=number, seats=seats, locked_ms=TABLE_EPOCH_MS, **changes)


def settled_round(number=41, known=True):
    hands = [SeatHand(n, tuple(cards.split()), stakes(n, known)) for n, cards in HANDS.items()]
    result = settle(load_game("four-card-poker"), tuple(DEALER.split()), hands)
    return views.RoundView(
        number=number,
        locked_ms=TABLE_EPOCH_MS,
        up_card="2s",
        dealer=_hand(DEALER, result.dealer),
        seats=[_settled_seat(seat, known) for seat in result.seats],
    )


def with_seat(round, number, **changes):
    seats = (s.model_copy(update=changes) if s.seat == number else s for s in round.seats)
    return round.model_copy(update={"seats": tuple(seats)})


def jackpot_round(prize, cents=4_821_760):
    """Every seat has every bet. Seat 4's royal earns the rest envy, and seat 3 has a full house."""
    game, dealer = load_game("four-card-poker"), "9h 9d 9c 9s 4d 2s"
    cards = ["Kh Kd Kc 3c 2d", "8h 7h 6h 5h 4h", "Qh Qd Qc 2h 2c", "As Ks Qs Js Ts"]
    cards += ["Ah Ad Ac 3d 3h", "Jh Jd Jc Th Td", "8d 7d 6d 5d Tc"]
    hands = [SeatHand(n, tuple(each.split()), stakes(1)) for n, each in enumerate(cards, 1)]
    result = settle(game, tuple(dealer.split()), hands)
    seats = [_settled_seat(seat, True, cards[seat.seat - 1]) for seat in result.seats]
    round = views.RoundView(number=41, dealer=_hand(dealer, result.dealer), seats=seats)
    payments = [
        each.model_copy(update={"hand_over": cents}) if each.bet == "progressive" else each
        for each in seats[3].payments
    ]
    return with_seat(round, 4, prize=prize, jackpot=prize != "rejected", payments=tuple(payments))


def public(phase="betting", round=None, **changes):
    round = round or views.RoundView(number=41)
    fields = {"paused": False} | changes
    return views.PublicState(boot=BOOT, table="table-1", phase=phase, round=round, **fields)


def dealer(phase="betting", step="lock", text="Press LOCK", cards=0, place=None, **changes):
    fields = _staff_fields() | {
        "notice": None,
        "round": open_round(),
        "checks": (),
        "blind_seats": (),
    }
    fields["progressive"] = views.ProgressiveView(open=True, chips=7)
    step = views.Step(code=step, text=text, cards=cards, place=place)
    return views.DealerState(phase=phase, step=step, **(fields | changes))


def pit(**changes):
    fields = _staff_fields() | {"phase": "betting", "round": 41, "rounds_per_hour": 31}
    return views.PitState(**(fields | changes))


def hold(message="The top card of the second packet was turned up, not the bottom one.", **changes):
    fields = {
        "id": 7,
        "code": "wrong-sixth-card",
        "level": "hold",
        "rulings": ("void", "play-as-dealt"),
    }
    return views.DeviationView(message=message, at_ms=TABLE_EPOCH_MS, **(fields | changes))


def prize(step, text="Call a supervisor.", **changes):
    fields = {"id": "41.3", "round": 41, "seat": 3, "title": "Royal flush", "bet": "progressive"}
    return views.PrizeView(step=step, text=text, **(fields | changes))


def recall(*rounds, rulings=(), deviations=()):
    checks = [views.CheckView(check="deck", grade="verified")]
    recalled = [
        views.RecalledRound(
            round=each, dealer="Dealer 1", checks=checks, deviations=deviations, rulings=rulings
        )
        for each in rounds
    ]
    return views.Recall(boot=BOOT, table="table-1", rounds=recalled)


def meter(cents=4_821_760, **changes):
    fields = {"pool": "main", "name": "Four Card Jackpot", "currency": "USD", "locale": "en-US"}
    fields |= {"simulated": False, "hits": (), "pending": ()}
    return Meter(boot=BOOT, cents=cents, **(fields | changes))


def level(name, cents, **changes):
    return MeterLevel(name=name, cents=cents, **({"title": name.title()} | changes))


def levels(*each, **changes):
    """A pool's snapshot, whose older fields carry its top level."""
    top = each[0]
    return meter(top.cents, hits=top.hits, pending=top.pending, levels=each, **changes)


def hit(id, at_ms, table_name="Table 4", cents=4_821_760, line="royal_flush", **changes):
    fields = {"table": "t", "table_name": table_name, "line": line} | changes
    return MeterHit(id=id, cents=cents, at_ms=at_ms, **fields)


def _staff_fields():
    devices = [views.DeviceView(name=name, online=True) for name in ("shuffler", "spots", "keypad")]
    fields = {
        "boot": BOOT,
        "table": "table-1",
        "dealer": "Dealer 1",
        "devices": devices,
        "fault": None,
    }
    return fields | {
        "holds": (),
        "warnings": (),
        "prizes": (),
        "closed_spots": (),
        "by_hand": False,
    }


def _bets(seat, known):
    return [views.BetView(bet=bet, cents=cents) for bet, cents in stakes(seat, known).items()]


def _hand(cards, shown):
    return views.HandView(cards=cards.split(), best=shown.best, title=shown.title)


def _settled_seat(seat, known, cards=None):
    payments = [
        views.PaymentView(
            bet=each.bet,
            result=each.result,
            line=each.title,
            pays=each.pays,
            net=each.net,
            hand_over=each.net and each.net + (each.stake if each.bet == "progressive" else 0),
        )
        for each in seat.payments
    ]
    return views.SeatView(
        seat=seat.seat,
        bets=_bets(seat.seat, known),
        decision="fold" if seat.outcome == "fold" else "play",
        hand=_hand(cards or HANDS[seat.seat], seat.hand) if seat.shown else None,
        outcome=seat.outcome,
        payments=payments,
        total=sum(each.net for each in payments) if known else None,
    )

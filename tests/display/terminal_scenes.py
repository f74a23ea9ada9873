"""The terminal's busiest screens, staged: seven seats, every bet, long names and long amounts."""

from tests.display import scenes
from upcard.contract import views

HUGE = 123_456_829  # "1 234 568,29 $ US"
LONG_NAME = "Dealer of the second relief shift in the high limit room on the mezzanine, east"
REASON = "Surveillance saw the fifth card come from the discards, and the shift manager agrees"
SPOTS = ("ante", "play", "aces_up", "bad_beat", "progressive")
SEATS = range(7, 0, -1)
AT_MS = scenes.TABLE_EPOCH_MS


def long_info():
    name = "High limit room on the mezzanine, table 12"
    return scenes.info(name=name, locale="fr-CA", simulated=True)


def move(seat, bet, do, cents=None, round=41, text=None, **changes):
    text = text or do.capitalize()
    return views.MoveView(round=round, seat=seat, bet=bet, do=do, cents=cents, text=text, **changes)


def paying(known=True):
    """The fields of a settled round of seven seats."""
    round_ = scenes.settled_round(known=known)
    moves = [_move_for(seat, payment) for seat in round_.seats for payment in seat.payments]
    return {"round": round_, "moves": moves}


def paying_huge():
    round_ = scenes.settled_round()
    seats = tuple(seat.model_copy(update={"total": HUGE}) for seat in round_.seats)
    bets = (*SPOTS, "ante_bonus", "envy", "envy")
    remarks = ("capped", "tax form")
    moves = [move(n, bet, "pay", HUGE, remarks=remarks) for n in SEATS for bet in bets]
    moves.append(move(1, "bad_beat", "take", HUGE, remarks=(f"Rejected: {REASON * 3}",)))
    caps = {"payout_cap": HUGE, "player_payout_cap": HUGE}
    return {"round": round_.model_copy(update={"seats": seats, **caps}), "moves": moves}


def betting_huge(number=41, **changes):
    bets = [views.BetView(bet=bet, cents=HUGE, source="entered") for bet in SPOTS]
    seats = [views.SeatView(seat=seat, bets=bets, **changes) for seat in SEATS]
    return views.RoundView(number=number, seats=seats)


def refunds(cents=2500, round=40):
    where = {"progressive": ("racked",)}
    return [
        move(seat, bet, "return", cents, round, remarks=where.get(bet, ("if it was taken",)))
        for seat in SEATS
        for bet in SPOTS
    ]


def holds():
    details = [f"Seat {seat}'s Aces Up was not there at the lock." for seat in SEATS] * 3
    late = "A Play lies on seat 4, which has folded. Leave the felt as it is, and call the floor."
    rulings = ("bets-stand", "kill-hand", "void", "reinstate-hand")
    return [
        scenes.hold(late, id=5, code="late-play", rulings=rulings[:3], all_rulings=rulings),
        scenes.hold("The controller restarted.", id=6, code="restart", details=details),
        scenes.hold(),
    ]


def huge_prize(step="approve", seat=3, **changes):
    stakes = [views.BetView(bet=bet, cents=HUGE, source="entered") for bet in SPOTS[:4]]
    fields = {"id": f"41.{seat}", "seat": seat, "cents": HUGE, "stakes": stakes, "reportable": True}
    fields |= {"verified_by": LONG_NAME, "second_person": True}
    text = f"A second supervisor approves seat {seat}'s prize and enters the slip number."
    return scenes.prize(step, text, **(fields | changes))


def troubles():
    """The fields of a table with all that can go in its line of messages."""
    message = "Seat 4's Aces Up was off its spot, and is back. Check that it is the same bet."
    why = "The port /dev/upcard/spots is silent. Check the power and the cable."
    names = ("shuffler", "spots", "keypad", "scanner", "lamps", *(f"antennas-{n}" for n in SEATS))
    graded = ("deck", "order", "sixth-card", "bets", "hands", "pay-order", "payouts")
    closed = "The progressive cannot be reached, so it takes no bets for now."
    return {
        "warnings": [scenes.hold(message, id=n, code="bet-returned", level="warn") for n in SEATS],
        "devices": [views.DeviceView(name=name, online=False, why=why) for name in names],
        "progressive": views.ProgressiveView(open=False, why=closed),
        "prizes": [huge_prize(seat=seat, round=39) for seat in (1, 2, 3)],
        "checks": [views.CheckView(check=check, grade="inconclusive") for check in graded],
        "by_hand": True,
    }


def eventful(number=40):
    """A round that was voided after its showdown, with every kind of entry in its story."""
    showdown = scenes.settled_round(number)
    unqualified = showdown.dealer.model_copy(update={"qualifies": False})

    def at(minute):
        return AT_MS + minute * 60_000

    def step(name, minute, **changes):
        return views.PrizeStepView(seat=3, title="Trips", step=name, at_ms=at(minute), **changes)

    def held(hold, message, minute):
        return scenes.hold(message, id=hold).model_copy(update={"at_ms": at(minute)})

    def ruled(hold, ruling, minute):
        fields = {"code": "dispute", "by": "Supervisor 1", "reason": REASON, "at_ms": at(minute)}
        return views.RulingView(hold=hold, ruling=ruling, **fields)

    entry = views.StakeEntryView(seat=3, bets=["ante"], cents=2500, by="Dealer 1", at_ms=at(2))
    return views.RecalledRound(
        round=scenes.open_round(number, void=True, closed_spots=("seat2.aces_up", "seat6")),
        showdown=showdown.model_copy(update={"dealer": unqualified}),
        dealer=LONG_NAME,
        closed_ms=at(9),
        checks=[views.CheckView(check="deck", grade="verified")],
        deviations=[held(1, "First dispute.", 5), held(2, "Second dispute.", 6)],
        rulings=[ruled(2, "resume", 7), ruled(1, "void", 8)],
        moves=refunds(HUGE, number),
        stakes=[entry],
        prizes=[
            step("opened", 1),
            step("verified", 3, by="Supervisor 1"),
            step("paid", 4, by="Manager 1", cents=90_000, note="1042"),
        ],
    )


def recall(*rounds):
    return views.Recall(boot=scenes.BOOT, table="table-1", rounds=rounds)


def _move_for(seat, payment):
    said = seat.seat, payment.bet
    if payment.result == "win":
        return move(*said, "pay", payment.hand_over, pays=payment.pays)
    if payment.bet == "progressive":
        return move(*said, "take", text="No win", chips="racked")
    cents = payment.net and -payment.net
    if seat.outcome == "fold":
        return move(*said, "take", cents, text="Lost", chips="swept")
    return move(*said, "take", cents)

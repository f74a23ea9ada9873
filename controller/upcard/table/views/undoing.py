"""The moves that a void or a ruling calls for: chips to give back, and chips to take back."""

from collections.abc import Iterator
from functools import partial

from upcard.contract.views import MoveView
from upcard.round.places import spot_of
from upcard.round.prizes.awards import won
from upcard.round.state import Round, State
from upcard.table.views.account import Account
from upcard.table.views.rounds import results_of
from upcard.table.views.whereabouts import (
    from_the_player,
    may_be_swept,
    may_have_come_back,
    was_pulled,
    where_is,
)


def refunds(live: Round, seen: State) -> Iterator[MoveView]:
    results = live.showdown.settlement.seats if live.showdown.settlement else ()
    excess = {(each.seat, paid.bet): paid.returned for each in results for paid in each.payments}
    for seat, bet, cents in live.refunds or ():
        move = partial(MoveView, round=live.number, seat=seat, bet=bet)
        was_due = results or live.seats[seat].dead
        match where := where_is(live, seen, seat, bet):
            case "pulled" if was_due or may_have_come_back(seen, spot_of(seat, bet)):
                remarks = ("if it was taken",)
                yield move(do="return", chips="swept", cents=cents, text="Return", remarks=remarks)
            case "pulled":
                yield move(do="leave", text="Nothing", remarks=("the player has it",))
            case "felt":
                doubt = ("even if swept",) if may_be_swept(live, seen, seat, bet) else ()
                yield move(do="return", cents=cents, text="Return", remarks=doubt)
            case _:
                owed = cents and cents - excess.get((seat, bet), 0)
                yield move(do="return", chips=where, cents=owed, text="Return", remarks=(where,))


def of_reinstated_hands(live: Round, seen: State) -> Iterator[MoveView]:
    for number, seat in live.seats.items():
        playing = seat.reinstated_ms and seat.decision != "fold" and not seat.dead
        for bet, stake in seat.bets.items() if playing else ():
            sight = seen.sight(spot_of(number, bet))
            if not (bet.racked or sight.covered or was_pulled(seen, spot_of(number, bet))):
                move = partial(MoveView, round=live.number, seat=number, bet=bet, chips="swept")
                yield move(
                    do="return", cents=stake.cents, text="Put back", remarks=("on its spot",)
                )


def of_killed_hands(live: Round, seen: State) -> Iterator[MoveView]:
    for number, seat in live.seats.items():
        for bet, stake in seat.staked.items() if seat.dead else ():
            if (where := where_is(live, seen, number, bet)) in ("felt", "pulled"):
                move = partial(MoveView, round=live.number, seat=number, bet=bet)
                whence = from_the_player(live, seen, number, bet) if where == "pulled" else ()
                remarks = ("hand killed", *whence)
                yield move(do="take", cents=stake.cents, text="Take", remarks=remarks)


def taken_back(account: Account, live: Round, moves: list[MoveView]) -> Iterator[MoveView]:
    """Winnings that the terminal had said to pay, and that a void or a ruling has cancelled."""
    standing = None if live.refunds is not None else live.showdown.settlement
    done = {(move.seat, move.bet) for move in moves if move.do in ("pay", "wait")}
    for before in reversed(account.payable):
        if before.round is None or before.round.showdown.settlement in (None, standing):
            continue
        wins = [
            (seat.seat, win)
            for seat in results_of(before.round, before.prizes, account).seats
            for win in seat.payments
            if win.result == "win" and not win.waiting and (seat.seat, win.bet) not in done
        ]
        for number, win in wins:
            done.add((number, win.bet))
            move = partial(MoveView, round=live.number, seat=number, bet=win.bet, chips="winnings")
            take = partial(move, do="take", cents=win.hand_over, pays=win.pays)
            yield take(text="Take back", remarks=("if it was paid",))


def overpaid(account: Account, live: Round) -> Iterator[MoveView]:
    """What a payout antenna read beyond the winnings, once a supervisor has ruled on it."""
    ruled = {each.hold for each in account.rulings}
    for raised in account.deviations:
        if raised.code != "overpay" or raised.seat is None:
            continue
        if raised.level == "hold" and raised.id not in ruled and live.refunds is None:
            continue
        results = live.showdown.settlement.seats if live.showdown.settlement else ()
        payments = [each for one in results if one.seat == raised.seat for each in one.payments]
        wins = [each for each in payments if each.result == "win"]
        seat = live.seats[raised.seat]
        extra = seat.paid - sum(won(each) or 0 for each in wins)
        if extra > 0 and not seat.dead:
            move = partial(MoveView, round=live.number, seat=raised.seat, chips="winnings")
            yield move(
                do="take", bet=(wins or payments)[0].bet, cents=extra, text="Take overpayment"
            )

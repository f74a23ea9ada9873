"""The moves that a void or a ruling calls for: chips to give back, and chips to take back.

No sensor sees whose hand empties a spot: a winner gathers chips, and a fold may be a pulled bet. So
a stake comes out of the rack only "if it was taken".
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TypeVar

from upcard.contract.views import MoveView, PaymentView
from upcard.game.bets import Bet
from upcard.round.places import spot_of
from upcard.round.prizes.awards import won
from upcard.round.state import Round, State
from upcard.table.views.account import Account
from upcard.table.views.rounds import results_of
from upcard.table.views.whereabouts import (
    UNLESS_BACK,
    from_the_player,
    is_back,
    lies_since_the_lock,
    may_be_swept,
    may_be_with_the_dealer,
    swept_with_a_hand,
    was_pulled,
    where_is,
)

IF_PAID, IF_TAKEN, UNLESS_DONE = "if it was paid", "if it was taken", "unless done"
EVEN_IF_SWEPT, EVEN_IF_RACKED = "even if swept", "even if racked"

_T = TypeVar("_T")


def refunds(account: Account, live: Round, seen: State) -> Iterator[MoveView]:
    results = live.showdown.settlement.seats if live.showdown.settlement else ()
    shown = results if account.payable else ()
    excess = {(each.seat, paid.bet): paid.returned for each in shown for paid in each.payments}
    losers = {(each.seat, it.bet) for each in shown for it in each.payments if it.result == "lose"}
    for seat, bet, cents in live.refunds or ():
        move = partial(MoveView, round=live.number, seat=seat, bet=bet)
        if cents and (extra := excess.get((seat, bet))):
            cents -= extra
            yield move(
                do="return", chips="excess", cents=extra, text="Return", remarks=(UNLESS_DONE,)
            )
        give = partial(move, do="return", cents=cents, text="Return")
        # The results may have had it given back already.
        again = [UNLESS_DONE] * (bool(shown) and (seat, bet) not in losers)
        was_due = results or live.seats[seat].dead or live.seats[seat].reinstated_ms
        match where_is(live, seen, seat, bet):
            case "pulled" if was_due or may_be_with_the_dealer(seen, spot_of(seat, bet)):
                yield give(chips="swept", remarks=(IF_TAKEN, *again))
            case "pulled":
                yield move(do="leave", text="Nothing", remarks=("the player has it",))
            case "felt":
                # A hand can take the place of a losing bet with no break that a sensor would see.
                unsure = (seat, bet) in losers or may_be_swept(live, seen, seat, bet)
                yield give(remarks=(EVEN_IF_SWEPT, *again) if unsure else ())
            case "swept":
                yield give(chips="swept", remarks=(IF_TAKEN, *again))
            case "racked" if lies_since_the_lock(live, seen, spot_of(seat, bet)):
                yield give(remarks=(EVEN_IF_RACKED,))
            case "racked":
                yield give(chips="racked", remarks=("racked",))
    for number, bet in swept_with_a_hand(seen):
        move = partial(MoveView, round=live.number, seat=number, bet=bet, chips="swept")
        yield move(do="return", text="Return any chip", remarks=(IF_TAKEN,))


def of_reinstated_hands(live: Round, seen: State) -> Iterator[MoveView]:
    for number, seat in live.seats.items():
        playing = seat.reinstated_ms and seat.decision != "fold" and not seat.dead
        for bet, stake in seat.bets.items() if playing else ():
            spot = spot_of(number, bet)
            covered = bool(seen.sight(spot).covered)
            lies = covered and (spot not in seat.owed or is_back(seen, spot))
            if bet.racked or was_pulled(seen, spot) or lies:
                continue
            move = partial(MoveView, round=live.number, seat=number, bet=bet, chips="swept")
            remarks = ("on its spot", IF_TAKEN, *[UNLESS_BACK] * covered)
            yield move(do="return", cents=stake.cents, text="Put back", remarks=remarks)


def of_killed_hands(live: Round, seen: State) -> Iterator[MoveView]:
    for number, seat in live.seats.items():
        for bet, stake in seat.staked.items() if seat.dead else ():
            if where_is(live, seen, number, bet) in ("felt", "pulled"):
                move = partial(MoveView, round=live.number, seat=number, bet=bet)
                remarks = ("hand killed", *from_the_player(live, seen, number, bet))
                yield move(do="take", cents=stake.cents, text="Take", remarks=remarks)


def of_unseen_plays(live: Round, seen: State) -> Iterator[MoveView]:
    """A killed hand loses its Play, though no sensor can say whether there is one.

    A seat that had folded has none, so a chip there came late and is the player's.
    """
    for number, seat in live.seats.items():
        unseen = seen.sight(spot_of(number, Bet.PLAY)).covered is None
        if seat.dead and unseen and seat.decision == "undecided":
            move = partial(MoveView, round=live.number, seat=number, bet=Bet.PLAY)
            yield move(do="take", text="Take any chip", remarks=("hand killed",))


def taken_back(account: Account, live: Round, moves: list[MoveView]) -> Iterator[MoveView]:
    """Winnings that the terminal had said to pay, and that it no longer says to pay just so."""
    standing = None if live.refunds is not None else live.showdown.settlement
    now = _by_bet((move.seat, move.bet, move) for move in moves if move.do == "pay")
    waiting = {(move.seat, move.bet) for move in moves if move.do == "wait"}
    offered: dict[tuple[int, str], list[list[PaymentView]]] = {}
    for before in account.payable:
        if before.round and before.round.showdown.settlement not in (None, standing):
            seats = results_of(before.round, before.prizes, account).seats
            wins = (
                (seat.seat, win.bet, win)
                for seat in seats
                for win in seat.payments
                if win.result == "win" and not win.waiting
                if not (seat.prize == "paid" and account.is_prize(seat.seat, Bet(win.bet)))
            )
            for key, each in _by_bet(wins).items():
                offered.setdefault(key, []).append(each)
    for (number, bet), offers in offered.items():
        if (number, bet) in waiting or _stands(now.get((number, bet), []), offers):
            continue
        amounts = {_total(win.hand_over for win in wins) for wins in offers}
        move = partial(MoveView, round=live.number, seat=number, bet=bet, chips="winnings")
        take = partial(move, do="take", text="Take back")
        if len(amounts) == 1:
            yield take(cents=amounts.pop(), pays=offers[0][0].pays, remarks=(IF_PAID,))
        else:
            yield take(remarks=("in full", IF_PAID))


def _stands(pays: list[MoveView], offers: list[list[PaymentView]]) -> bool:
    """Odds on the chips that are there come to the same as the amount on a stake since entered.

    Envy is paid hand by hand, so what was paid stands when another hand earns more.
    """
    if pays and pays[0].bet == Bet.ENVY:
        now = Counter(move.cents for move in pays)
        return all(Counter(win.hand_over for win in wins) <= now for wins in offers)
    amounts = {_total(win.hand_over for win in wins) for wins in offers}
    in_chips = bool(pays) and not pays[0].slip
    return in_chips and amounts <= {None, _total(move.cents for move in pays)}


def _by_bet(found: Iterable[tuple[int, str, _T]]) -> dict[tuple[int, str], list[_T]]:
    """Envy is paid once for each hand that earns it."""
    by_bet: dict[tuple[int, str], list[_T]] = {}
    for seat, bet, each in found:
        by_bet.setdefault((seat, bet), []).append(each)
    return by_bet


def _total(amounts: Iterable[int | None]) -> int | None:
    known = list(amounts)
    return None if None in known else sum(filter(None, known))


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

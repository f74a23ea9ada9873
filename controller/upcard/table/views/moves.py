"""What the dealer does about every chip, however the round ends."""

from collections.abc import Iterator
from functools import partial

from upcard.contract.views import MoveView, PaymentView, SeatView
from upcard.game.bets import Bet
from upcard.round.events.progressive import PrizePaid
from upcard.round.places import spot_of
from upcard.round.state import Round, State
from upcard.round.values import Prize
from upcard.table.views.account import Account, Accounts, PrizeEnd
from upcard.table.views.no_bets import chips_to_return
from upcard.table.views.rounds import finished_round
from upcard.table.views.undoing import (
    of_killed_hands,
    of_reinstated_hands,
    overpaid,
    refunds,
    taken_back,
)
from upcard.table.views.whereabouts import (
    Where,
    from_the_player,
    where_is,
)

_LOST = {"felt": "Take", "pulled": "Take", "swept": "Lost", "racked": "No win"}


def moves_now(accounts: Accounts, state: State) -> tuple[MoveView, ...]:
    """For the terminal: what is still owed from before, and then this round's."""
    moves = [_late(*each) for each in accounts.late]
    if last := accounts.in_view:
        late = {(each.round, each.seat, bet) for each, _ in accounts.late for bet in each.bets}
        moves += [m for m in _still_owed(last, state) if (m.round, m.seat, m.bet) not in late]
    if (live := state.round) and live.number == accounts.open.number:
        of_bets = _of_bets(accounts.open, live, accounts.open.last_seen or state, state.prizes)
        moves += map(_held, of_bets) if state.held else of_bets
    return _in_pay_order([*moves, *chips_to_return(state)])


def _held(move: MoveView) -> MoveView:
    """A ruling or a prize may yet change it, so it can be read and is not to be done."""
    gone = move.do == "take" and move.chips in ("swept", "racked")
    if gone or move.do in ("leave", "wait") or move.slip:
        return move
    return move.model_copy(update={"do": "wait", "text": f"Then {move.text.lower()}"})


def moves_of(account: Account) -> tuple[MoveView, ...]:
    """For the record of a round that has closed."""
    if account.round is None or account.last_seen is None:
        return ()
    of_bets = _of_bets(account, account.round, account.last_seen, account.prizes)
    found = (move for state in account.found for move in chips_to_return(state))
    return _in_pay_order([*of_bets, *{(move.seat, move.bet): move for move in found}.values()])


def _in_pay_order(moves: list[MoveView]) -> tuple[MoveView, ...]:
    return tuple(sorted(moves, key=lambda move: (move.round, -move.seat)))


def _still_owed(account: Account, state: State) -> Iterator[MoveView]:
    """All of a void, and of a round whose cards were gone before anything could be paid.

    Of any other, only what the dealer may well have missed: a prize that was approved behind the
    rest, and a loser that would become the next bet.
    """
    closed, seen = account.round, account.last_seen
    if closed is None or seen is None:
        return
    if closed.refunds is not None:
        yield from _of_bets(account, closed, seen, ())
        yield from chips_to_return(seen)
        return
    if _closed_on_release(account):
        for each in _of_bets(account, closed, seen, account.prizes):
            remarks = (*each.remarks, *["unless done"] * bool(account.payable))
            yield each.model_copy(update={"remarks": remarks})
        return
    for prize, end in account.ended.values():
        if isinstance(end, PrizePaid) and prize.bets and _came_behind(account, prize):
            yield _late(prize, end)
    for result in closed.showdown.settlement.seats if closed.showdown.settlement else ():
        for payment in result.payments:
            if payment.result == "lose" and not payment.bet.racked:
                sight = state.sight(spot := spot_of(result.seat, payment.bet))
                if sight.covered and sight == seen.sight(spot):
                    move = partial(MoveView, round=closed.number, seat=result.seat, bet=payment.bet)
                    yield move(do="take", cents=payment.stake, text="Take")


def _closed_on_release(account: Account) -> bool:
    """A round closes once its cards have been gone for `restack_ms`, so these went under a hold."""
    if account.released_ms is None or account.closed_ms is None or account.rules is None:
        return False
    return account.closed_ms - account.released_ms <= account.rules.timing.restack_ms


def _came_behind(account: Account, prize: Prize) -> bool:
    """The other seats were payable while it was open."""
    return any(each.id == prize.id for state in account.payable for each in state.prizes)


def _of_bets(
    account: Account, live: Round, seen: State, prizes: tuple[Prize, ...]
) -> list[MoveView]:
    if live.refunds is not None:
        moves = list(refunds(live, seen))
    elif live.showdown.settlement:
        seats = finished_round(live, prizes, account).seats
        moves = [move for seat in seats for move in _of_seat(account, live, seen, seat)]
    else:
        moves = [*of_killed_hands(live, seen), *of_reinstated_hands(live, seen)]
    return [*moves, *taken_back(account, live, moves), *overpaid(account, live)]


def _of_seat(account: Account, live: Round, seen: State, seat: SeatView) -> Iterator[MoveView]:
    stakes = {each.bet: each.cents for each in seat.bets}
    _, end = account.ended.get(seat.seat, (None, None))
    for payment in seat.payments:
        bet = Bet(payment.bet)
        where = where_is(live, seen, seat.seat, bet) if bet.placed else "felt"
        move = partial(MoveView, round=live.number, seat=seat.seat, bet=bet)
        remarks = tuple(_remarks(seat, payment, where, end))
        if where == "pulled" and payment.result == "lose":
            remarks += from_the_player(live, seen, seat.seat, bet)
        elif where == "pulled":
            remarks += ("the player has it",)
        said = partial(move, remarks=remarks)
        chips = "felt" if where == "pulled" else where
        if payment.waiting:
            yield said(do="wait", chips=chips, text="Wait")
        elif payment.result == "win":
            paid = account.paid(seat.seat)
            slip = paid.slip if paid and account.is_prize(seat.seat, bet) else None
            pay = partial(said, do="pay", chips=chips, cents=payment.hand_over, pays=payment.pays)
            yield pay(text="Pay by slip" if slip else "Pay", slip=slip)
        elif payment.result == "lose":
            cents = -payment.net if payment.net and not bet.racked else None
            text = "Rejected" if payment.rejected and bet.racked else _LOST[where]
            yield said(do="take", chips=chips, cents=cents, text=text)
        elif where != "swept":
            yield said(do="leave", chips=chips, text="Rejected" if payment.rejected else "Push")
        if where == "swept" and payment.result != "lose" and not payment.waiting:
            yield move(do="return", chips=where, cents=stakes.get(bet), text="Return")
        if payment.returned:
            yield move(do="return", chips="excess", cents=payment.returned, text="Return")


def _remarks(
    seat: SeatView, payment: PaymentView, where: Where, end: PrizeEnd | None
) -> Iterator[str]:
    stakes = {each.bet: each.cents for each in seat.bets}
    if payment.play_limit and None in (stakes.get(Bet.ANTE), stakes.get(Bet.PLAY)):
        yield f"{payment.play_limit}x only"
    if seat.killed and where in ("felt", "pulled"):
        yield "hand killed"
    if payment.capped:
        yield "capped"
    if payment.reportable:
        yield "tax form"
    if payment.rejected and end and not isinstance(end, PrizePaid):
        yield f"Rejected: {end.reason}"


def _late(prize: Prize, end: PrizeEnd) -> MoveView:
    """One for the whole prize. Its stakes have long gone from the felt."""
    bet = next(iter(prize.bets), Bet.ENVY)
    move = partial(MoveView, round=prize.round, seat=prize.seat, bet=bet, chips="racked")
    if isinstance(end, PrizePaid):
        remarks = ("tax form",) if end.reportable else ()
        return move(do="pay", cents=end.cents, text="Pay by slip", remarks=remarks, slip=end.slip)
    return move(do="leave", text="Rejected", remarks=(f"Rejected: {end.reason}",))

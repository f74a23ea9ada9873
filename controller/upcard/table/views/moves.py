"""What the dealer does about every chip, however the round ends."""

from collections.abc import Iterator
from functools import partial

from upcard.contract.views import MoveView, PaymentView, RoundView, SeatView
from upcard.game.bets import Bet
from upcard.round.events.progressive import PrizePaid
from upcard.round.places import Spot, spot_of
from upcard.round.state import Round, State
from upcard.round.values import Prize
from upcard.table.views.account import Account, Accounts, PrizeEnd
from upcard.table.views.no_bets import chips_to_return
from upcard.table.views.rounds import finished_round
from upcard.table.views.undoing import (
    EVEN_IF_RACKED,
    EVEN_IF_SWEPT,
    IF_PAID,
    IF_TAKEN,
    UNLESS_DONE,
    of_reinstated_hands,
    of_unseen_plays,
    overpaid,
    refunds,
    taken_back,
)
from upcard.table.views.unjudged import lost_unseen
from upcard.table.views.whereabouts import (
    Where,
    from_the_player,
    where_is,
)

BY_A_SUPERVISOR = "a supervisor settles it"
ALREADY_PAID = "Already paid"

_LOST = {"felt": "Take", "pulled": "Take", "swept": "Lost", "racked": "No win"}


def moves_now(
    accounts: Accounts, state: State, shown: RoundView | None = None
) -> tuple[MoveView, ...]:
    """For the terminal: what is still owed from before, and then this round's.

    `shown` is the current round's view, from a caller that has already drawn it.
    """
    moves = [_of_prize(*each) for each in accounts.late]
    if last := accounts.in_view:
        hands = (each for each, _ in accounts.late if not each.by_chip)
        late = {(each.round, each.seat, bet) for each in hands for bet in each.bets}
        moves += [m for m in _still_owed(last, state) if (m.round, m.seat, m.bet) not in late]
        moves += [move for move in _wins_still_owed(last) if move not in moves]
    if (live := state.round) and live.number == accounts.open.number:
        seen = accounts.open.last_seen or state
        of_bets = _of_bets(accounts.open, live, seen, state.prizes, shown)
        if state.held or (live.deal.unrecorded and live.showdown.to_settle):
            moves += map(_held, of_bets)
        else:
            moves += [*_unless_done(accounts.open, of_bets), *_stakes_to_return(of_bets)]
        moves += _of_wins(accounts.open)
    return _in_pay_order([*moves, *chips_to_return(state)])


def _held(move: MoveView) -> MoveView:
    """A ruling or a prize may yet change it, so it can be read and is not to be done."""
    gone = move.do == "take" and move.chips in ("swept", "racked")
    if gone or move.do in ("leave", "wait") or move.slip:
        return move
    return move.model_copy(update={"do": "wait", "text": f"Then {move.text.lower()}"})


def _stakes_to_return(moves: list[MoveView]) -> Iterator[MoveView]:
    """Of a prize that only waits for the pool. Left down, they would be the next round's bets."""
    for move in moves:
        if (move.do, move.chips) == ("wait", "felt") and Bet(move.bet).placed:
            words = {"text": "Return stake", "remarks": ("the slip follows",)}
            yield move.model_copy(update={"do": "return", **words})


def moves_of(account: Account) -> tuple[MoveView, ...]:
    """For the record of a round that has closed."""
    if account.round is None or account.last_seen is None:
        return ()
    of_bets = _of_bets(account, account.round, account.last_seen, account.prizes)
    found = (move for state in account.found for move in chips_to_return(state))
    returned = {(move.seat, move.bet): move for move in found}
    return _in_pay_order([*of_bets, *_of_wins(account), *returned.values()])


def _of_wins(account: Account) -> list[MoveView]:
    return [_of_prize(*each) for each in account.wins]


def _wins_still_owed(account: Account) -> list[MoveView]:
    """A void's list shows that they stand."""
    void = account.round is not None and account.round.refunds is not None
    return _of_wins(account) if void or account.collected_under_a_hold else []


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
        yield from _unless_done(account, _of_bets(account, closed, seen, ()))
        yield from chips_to_return(seen)
        return
    whole = account.collected_under_a_hold
    for prize, end in account.ended.values():
        if isinstance(end, PrizePaid) and prize.bets and (whole or _came_behind(account, prize)):
            yield _of_prize(prize, end)
    lost = whole or any(_lies_still(state, seen, spot) for spot in _losing_spots(closed))
    for move in _of_bets(account, closed, seen, account.prizes) if lost else ():
        if whole and not move.slip:
            yield from _unless_done(account, [move], takes_too=True)
        elif (move.do, move.chips) == ("take", "felt") and _lies_still(
            state, seen, spot_of(move.seat, Bet(move.bet))
        ):
            yield move


def _losing_spots(closed: Round) -> Iterator[Spot]:
    for result in closed.showdown.settlement.seats if closed.showdown.settlement else ():
        lost = (each.bet for each in result.payments if each.result == "lose")
        yield from (spot_of(result.seat, bet) for bet in lost if not bet.racked)


def _lies_still(state: State, seen: State, spot: Spot) -> bool:
    """After a restart nothing says that it is the same chip, and not a new bet."""
    return state.sight(spot).covered is True and state.sight(spot) == seen.sight(spot)


def _unless_done(
    account: Account, moves: list[MoveView], *, takes_too: bool = False
) -> list[MoveView]:
    """Nothing saw how far the dealer had got, and chips from the rack can be given twice.

    Once the round has closed, a second Take would be of the next round's bet.
    """

    def again(move: MoveView) -> bool:
        lies = move.chips == "felt" and {EVEN_IF_SWEPT, EVEN_IF_RACKED}.isdisjoint(move.remarks)
        from_the_rack = move.do == "pay" or (move.do == "return" and not lies)
        risky = (from_the_rack and not move.slip) or move.chips == "winnings"
        risky |= takes_too and (move.do, move.chips) == ("take", "felt")
        return risky and account.interrupted and not {UNLESS_DONE, IF_PAID} & {*move.remarks}

    return [
        move.model_copy(update={"remarks": (*move.remarks, UNLESS_DONE)}) if again(move) else move
        for move in moves
    ]


def _came_behind(account: Account, prize: Prize) -> bool:
    """The other seats were payable while it was open."""
    return any(each.id == prize.id for state in account.payable for each in state.prizes)


def _of_bets(
    account: Account,
    live: Round,
    seen: State,
    prizes: tuple[Prize, ...],
    shown: RoundView | None = None,
) -> list[MoveView]:
    if live.refunds is not None:
        moves = list(refunds(account, live, seen))
    elif live.showdown.settlement:
        seats = (shown or finished_round(live, prizes, account)).seats
        moves = [move for seat in seats for move in _of_seat(account, live, seen, seat)]
        if not live.showdown.settlement.whole:
            moves += lost_unseen(account.rules, live, seen)
    else:
        moves = [*lost_unseen(account.rules, live, seen), *of_reinstated_hands(live, seen)]
    if live.refunds is None:
        moves += of_unseen_plays(live, seen)
    return [*moves, *taken_back(account, live, moves), *overpaid(account, live)]


def _of_seat(account: Account, live: Round, seen: State, seat: SeatView) -> Iterator[MoveView]:
    stakes = {each.bet: each.cents for each in seat.bets}
    prize, end = account.ended.get(seat.seat, (None, None))
    payments = seat.payments
    if prize and isinstance(end, PrizePaid):
        share = sum(each.hand_over or 0 for each in payments if each.bet in prize.bets)
        if share != end.cents:
            yield from _share_changed(prize, end, share)
            payments = tuple(each for each in payments if each.bet not in prize.bets)
    for payment in payments:
        bet = Bet(payment.bet)
        where = where_is(live, seen, seat.seat, bet) if bet.placed else "felt"
        move = partial(MoveView, round=live.number, seat=seat.seat, bet=bet)
        remarks = tuple(_remarks(seat, payment, where, end))
        if payment.from_seat and live.deal.unrecorded:
            remarks += (f"for seat {payment.from_seat}",)  # Another may follow once this is paid.
        if payment.result == "lose" and bet.placed:
            remarks += from_the_player(live, seen, seat.seat, bet)
        elif where == "pulled":
            remarks += ("the player has it",)
        said = partial(move, remarks=remarks, level=payment.level)
        chips = "felt" if where == "pulled" else where
        if payment.waiting:
            yield said(do="wait", chips=chips, text="Wait")
        elif payment.result == "win":
            paid = account.paid(seat.seat)
            slip = paid.slip if paid and account.is_prize(seat.seat, bet) else None
            pay = partial(said, do="pay", chips=chips, cents=payment.hand_over, pays=payment.pays)
            if slip and paid and paid.after_loss == "already-paid":
                yield pay(do="leave", text=ALREADY_PAID, slip=slip)
            else:
                yield pay(text="Pay by slip" if slip else "Pay", slip=slip)
        elif payment.result == "lose":
            cents = -payment.net if payment.net and not bet.racked else None
            text = "Rejected" if payment.rejected and bet.racked else _LOST[where]
            if text == "No win" and seat.outcome is None and seat.hand is None:
                text = "No win entered"
            elif text == "No win" and seat.wins:
                text = "No winning hand"
            yield said(do="take", chips=chips, cents=cents, text=text)
        elif where != "swept":
            yield said(do="leave", chips=chips, text="Rejected" if payment.rejected else "Push")
        # A hand that rested on the bare spot and left looks like a bet put back, and then pulled.
        unsure = where == "pulled" and live.seats[seat.seat].reinstated_ms > 0
        if (where == "swept" or unsure) and payment.result != "lose" and not payment.waiting:
            back = partial(move, do="return", chips="swept", cents=stakes.get(bet), text="Return")
            yield back(remarks=(IF_TAKEN, *[UNLESS_DONE] * unsure))
        if payment.returned:
            yield move(do="return", chips="excess", cents=payment.returned, text="Return")


def _share_changed(prize: Prize, paid: PrizePaid, share: int) -> Iterator[MoveView]:
    """The slip stays what it was, though another seat has since moved this one's share of a cap."""
    slip = _of_prize(prize, paid)
    if not Bet(slip.bet).racked:
        slip = slip.model_copy(update={"chips": "felt"})
    yield slip
    for bet in prize.bets:
        if bet.placed and not bet.racked and bet != slip.bet:
            yield MoveView(
                round=slip.round, seat=slip.seat, bet=bet, do="leave", text="On the slip"
            )
    text = "The house owes" if share > paid.cents else "The player owes"
    owed = {"do": "leave", "cents": abs(share - paid.cents), "text": text, "slip": None}
    yield slip.model_copy(update=owed | {"remarks": (BY_A_SUPERVISOR,)})


def _remarks(
    seat: SeatView, payment: PaymentView, where: Where, end: PrizeEnd | None
) -> Iterator[str]:
    stakes = {each.bet: each.cents for each in seat.bets}
    if payment.play_limit and None in (stakes.get(Bet.ANTE), stakes.get(Bet.PLAY)):
        up_to = "up to " * (payment.play_limit > 1)
        yield from (f"{up_to}{payment.play_limit}x only", "return any more")
    if seat.killed and where in ("felt", "pulled"):
        yield "hand killed"
    if payment.capped:
        yield "capped"
    if payment.reportable:
        yield "tax form"
    if payment.rejected and end and not isinstance(end, PrizePaid):
        yield f"Rejected: {end.reason}"


def _of_prize(prize: Prize, end: PrizeEnd) -> MoveView:
    """One move for all of it."""
    bet = Bet.PROGRESSIVE if prize.claim else next(iter(prize.bets), Bet.ENVY)
    move = partial(MoveView, round=prize.round, seat=prize.seat, bet=bet, chips="racked")
    move = partial(move, level=prize.level, by_chip=prize.by_chip)
    if isinstance(end, PrizePaid) and end.after_loss == "already-paid":
        return move(do="leave", cents=end.cents, text=ALREADY_PAID, slip=end.slip)
    if isinstance(end, PrizePaid):
        remarks = (*["whole prize"] * (len(prize.bets) > 1), *["tax form"] * end.reportable)
        return move(do="pay", cents=end.cents, text="Pay by slip", remarks=remarks, slip=end.slip)
    return move(do="leave", text="Rejected", remarks=(f"Rejected: {end.reason}",))

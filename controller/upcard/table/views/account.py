"""The one account of a round, from which every screen and every document tells it.

The core forgets a round soon after it closes, and never knew in what order things were done. An
account is gathered from the events, so a live table, a restarted one and an audit all get the same.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from typing import Self

from upcard.contract.pool import Contribute
from upcard.contract.views import PrizeStepView, RulingView, StakeEntryView
from upcard.game.bets import Bet
from upcard.round.events import losses, play, progressive, retyping, table
from upcard.round.events.base import Event, round_of
from upcard.round.places import Place, Spot, place_of
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.round.steps.closing import settled
from upcard.round.values import Deviation, Prize

ROUNDS_RECALLED = 12

PrizeEnd = progressive.PrizePaid | progressive.PrizeRejected
NOTED = (
    *(play.Locked, play.StakeEntered, play.HandKilled, play.Revealed, play.Settled, play.Voided),
    *(play.RoundClosed, table.MovedOn, table.SpotSet, table.Deviated, table.Ruled),
    *(progressive.PrizeOpened, progressive.PrizeVerified, progressive.PrizeWithdrawn),
    *(progressive.PrizePaid, progressive.PrizeRejected),
    *(progressive.Answered, progressive.PoolChanged),
    *(table.Started, table.Checkpoint, table.TableClosed, retyping.DeviationWithdrawn),
    losses.HistoryLost,
)
"""No other event changes an account."""


@dataclass(slots=True)
class Account:
    """`round` is None until the lock. `prizes` are still open. Of the others, those of hands are
    `ended`, by seat, and those of chips are `wins`.

    The table is kept as it stood: when the chips were `last_seen` before anyone paid, which is at
    the reveal or the void; whenever chips that are no bet may have been `found`; and whenever
    results were `payable`, since a ruling may take them back.
    """

    number: int
    edition: int = 0
    rules: Rules | None = None
    round: Round | None = None
    closed_ms: int | None = None
    closed_spots: dict[str, None] = field(default_factory=dict)
    deviations: list[Deviation] = field(default_factory=list)
    rulings: list[RulingView] = field(default_factory=list)
    stakes: list[StakeEntryView] = field(default_factory=list)
    prize_steps: list[PrizeStepView] = field(default_factory=list)
    prizes: tuple[Prize, ...] = ()
    ended: dict[int, tuple[Prize, PrizeEnd]] = field(default_factory=dict)
    wins: list[tuple[Prize, PrizeEnd]] = field(default_factory=list)
    may_win: bool = False  # The pool has not answered for its chips, or a win is still sealed.
    last_seen: State | None = None
    found: list[State] = field(default_factory=list)
    payable: list[State] = field(default_factory=list)
    interrupted: bool = False  # After some of its chips may have been moved.
    held_ms: list[int] = field(default_factory=list)  # Each time, by the round's clock.
    released: tuple[State, int] | None = None  # As play last stopped being held, and when.
    collected_under_a_hold: bool = False  # So its list outlasts it.

    def copy(self) -> Self:
        other = copy(self)
        for name in (each.name for each in fields(self)):
            if isinstance(value := getattr(self, name), list | dict):
                setattr(other, name, value.copy())
        return other

    def amended(self) -> Self:
        self.edition += 1
        return self

    @property
    def is_owing(self) -> bool:
        return bool(self.prizes) or self.may_win

    def paid(self, seat: int) -> progressive.PrizePaid | None:
        end = self.ended.get(seat)
        return end[1] if end and isinstance(end[1], progressive.PrizePaid) else None

    def is_prize(self, seat: int, bet: Bet) -> bool:
        return seat in self.ended and bet in self.ended[seat][0].bets


class Accounts:
    """`recent` have closed, newest first.

    Until the dealer moves on, the last round is `in_view`, and so is each prize that ended `late`.
    """

    def __init__(self, opening: State | None = None) -> None:
        self.open = Account(0)
        self.recent: list[Account] = []
        self.in_view: Account | None = None
        self.late: list[tuple[Prize, PrizeEnd]] = []
        self.owing: list[Account] = []  # Older than `recent`, with a prize open or to come.
        self._before, self._before_ms = opening or State(), 0

    def note(self, event: Event, state: State, at_ms: int) -> None:
        """`state` is what the event led to, and `at_ms` is by the wall clock."""
        if not isinstance(event, NOTED):
            return
        # What one input made and unmade was never shown.
        if at_ms != self._before_ms and settled(self._before) and _has_results(self._before):
            self.open.payable.append(self._before)
        self._note(event, state, at_ms)
        self._before, self._before_ms = state, at_ms

    def after(self, noted: Sequence[tuple[Event, State, int]]) -> Self:
        """As they will be if these are committed. They are left as they are until then."""
        if not noted:
            return self
        then = copy(self)
        then.open, then.late = self.open.copy(), self.late.copy()
        then.recent = [each.copy() for each in self.recent]
        then.owing = [each.copy() for each in self.owing]
        then.in_view = then.recent[0] if self.in_view else None
        for each in noted:
            then.note(*each)
        return then

    def of(self, number: int) -> Account | None:
        kept = self.open, *self.recent, *self.owing
        return next((each for each in kept if each.number == number), None)

    def _note(self, event: Event, state: State, at_ms: int) -> None:
        if isinstance(event, play.RoundClosed):
            self._close(state, at_ms)
        if self.open.number != state.number:
            self.open = Account(state.number)
        account = self.open
        account.round, account.rules = state.round, state.rules
        if state.round and state.held and not self._before.held:
            account.held_ms.append(state.clock_ms)
        if state.round and self._before.held and not state.held:
            account.released = state, at_ms
        if state.round:
            account.closed_spots |= dict.fromkeys(state.closed_spots)
        account.interrupted |= bool(account.payable) and state.held
        account.interrupted &= not isinstance(event, play.Voided)  # Its list is a new one.
        account.interrupted |= state.replays_lost_round
        if self.in_view and (state.holds or isinstance(event, table.TableClosed | table.Started)):
            self.in_view.interrupted = True
        if isinstance(event, play.Locked | table.MovedOn):
            self.in_view, self.late = None, []
        if isinstance(event, play.Revealed | play.Voided):
            account.last_seen = state
        if state.round and isinstance(
            event, play.Locked | play.Revealed | play.Voided | table.Ruled
        ):
            account.found.append(state)
        match event:
            case play.StakeEntered(seat=seat, bets=bets, cents=cents, by=by):
                entry = StakeEntryView(seat=seat, bets=bets, cents=cents, by=by.name, at_ms=at_ms)
                account.stakes.append(entry)
            case table.Deviated(deviation=raised):
                if concerned := self._concerned(raised):
                    concerned.amended().deviations.append(raised)
            case retyping.DeviationWithdrawn(deviation=withdrawn):
                account.deviations = [
                    replace(each, withdrawn=True) if each.id == withdrawn else each
                    for each in account.deviations
                ]
            case table.Ruled():
                self._ruled(event, at_ms)
            case progressive.PrizeOpened(prize=prize):
                won_in = self.of(prize.round)
                if won_in and all(each.id != prize.id for each in won_in.prizes):
                    won_in.prize_steps.append(_step(prize, "opened", at_ms))
            case (
                progressive.PrizeVerified()
                | progressive.PrizeWithdrawn()
                | progressive.PrizePaid()
                | progressive.PrizeRejected()
            ):
                self._prize_step(event, state, at_ms)
        may_win = _rounds_that_may_win(state)
        for each in (account, *self.recent, *self.owing):
            each.may_win = each.number in may_win
            prizes = tuple(prize for prize in state.prizes if prize.round == each.number)
            if prizes != each.prizes:
                each.amended().prizes = prizes

    def _close(self, state: State, at_ms: int) -> None:
        account = self.open
        if state.previous and account.round:
            account.round, account.closed_ms = state.previous.round, at_ms
            _note_collecting(account, state, at_ms)
            older = *self.recent[ROUNDS_RECALLED - 1 :], *self.owing
            self.owing = [each for each in older if each.is_owing]
            self.recent = [account, *self.recent][:ROUNDS_RECALLED]
            self.in_view = account

    def _concerned(self, raised: Deviation) -> Account | None:
        """None for a dispute over a round that closed before these accounts began."""
        closed = (each for each in self.recent if each.round and each.round.id == raised.about)
        return next(closed, None) if raised.disputes_a_closed_round else self.open

    def _ruled(self, ruled: table.Ruled, at_ms: int) -> None:
        held = (each for each in self.recent if any(d.id == ruled.hold for d in each.deviations))
        ruling = RulingView(
            code=ruled.code,
            ruling=ruled.ruling,
            by=ruled.by.name,
            reason=ruled.reason,
            hold=ruled.hold,
            at_ms=at_ms,
        )
        account = next(held, self.open)
        if ruled.code != "dispute" or any(each.id == ruled.hold for each in account.deviations):
            account.amended().rulings.append(ruling)

    def _prize_step(
        self,
        event: PrizeEnd | progressive.PrizeVerified | progressive.PrizeWithdrawn,
        state: State,
        at_ms: int,
    ) -> None:
        prize = next((each for each in self._before.prizes if each.id == event.prize), None)
        if prize is None:
            return
        if isinstance(event, PrizeEnd) and prize.round != state.number:
            self.late.append((prize, event))
        if (account := self.of(prize.round)) is None:
            return
        account.amended()
        match event:
            case progressive.PrizeVerified(by=by):
                step = _step(prize, "verified", at_ms, by=by.name)
            case progressive.PrizeWithdrawn():
                step = _step(prize, "withdrawn", at_ms)
            case progressive.PrizePaid(approved_by=by, cents=cents, slip=slip):
                step = _step(prize, "paid", at_ms, by=by.name, cents=cents, note=slip)
            case progressive.PrizeRejected(by=by, reason=reason):
                step = _step(prize, "rejected", at_ms, by=by.name, note=reason)
        # A hand that only earns envy is done with once it is verified.
        if prize.bets or step.step != "paid":
            account.prize_steps.append(step)
        if isinstance(event, PrizeEnd) and prize.by_chip:
            account.wins.append((prize, event))
        elif isinstance(event, PrizeEnd):
            account.ended[prize.seat] = prize, event
            if account.round and account.closed_ms is not None:
                account.round = _ended_late(account.round, prize, event)


def _rounds_that_may_win(state: State) -> set[int]:
    asked = (request.body for request in state.requests if request.may_win)
    unanswered = {body.round for body in asked if isinstance(body, Contribute)}
    return unanswered | {sealed.round for sealed in state.sealed_wins}


def _note_collecting(account: Account, closed: State, at_ms: int) -> None:
    """A list outlasts its round, unless the cards were seen to outlast the last hold."""
    if account.released is None or account.rules is None:
        return
    then, released_ms = account.released
    listed = then.phase == "settling"
    spots = list(account.rules.card_spots.values()) if listed else []
    if released_ms == at_ms or (spots and all(then.sight(s).covered is False for s in spots)):
        account.collected_under_a_hold = True
        return
    # A round closes only once its spots have been bare for as long as a restack.
    soon = listed and at_ms - released_ms < 2 * account.rules.timing.restack_ms
    # With no card spots, only the time says that there was none to pay in.
    cut_short = soon and (account.interrupted or not spots)
    if cut_short or (spots and not _cards_lay_on(then, closed, spots, account.held_ms)):
        # Its list has been up since, and may have been followed.
        account.collected_under_a_hold = account.interrupted = True


def _cards_lay_on(then: State, closed: State, spots: list[Spot], held_ms: list[int]) -> bool:
    """The dealer's cards go last, so theirs is the spot to watch while its sensor works.

    What came to a spot once it had been cleared may be a drink, unless the last hand to be paid
    lay there all through the holds. Cards are lifted to be turned.
    """
    dealers = Place.DEALER.card_spot
    watched = spots if closed.sight(dealers).covered is None else [dealers]
    live = round_of(then)
    played = sorted(number for number, seat in live.seats.items() if seat.decision == "play")
    hands = (place_of(number).card_spot for number in played)
    last = next((spot for spot in hands if then.sight(spot).covered is not None), None)
    results_ms = live.showdown.settled_ms
    since_ms = next((ms for ms in held_ms if ms >= results_ms), results_ms)
    a_hand_lay = last and then.sight(last).covered and not _came_anew(then, last, since_ms)
    return any(
        _left_after(then, closed, spot) and (a_hand_lay or not _came_anew(then, spot, results_ms))
        for spot in watched
    )


def _came_anew(state: State, spot: Spot, since_ms: int) -> bool:
    past = state.past.get(spot)
    return past is not None and past.rested is False and past.restless_ms > since_ms


def _left_after(then: State, closed: State, spot: Spot) -> bool:
    """A spot remembers only its last rest, so after a sleeve only the time of that is left."""
    first, last = then.past.get(spot), closed.past.get(spot)
    if last and last.rested and not (first and first.restless_ms == last.restless_ms):
        return True
    rest_ms = then.rules.timing.rest_ms if then.rules else 0
    return bool(then.sight(spot).covered) and closed.sight(spot).at_ms - then.clock_ms > rest_ms


def _has_results(state: State) -> bool:
    """A retrofit lists nothing to pay until a winning hand has been entered."""
    settlement = state.round and state.round.showdown.settlement
    if not state.unrecorded or (settlement and settlement.whole):
        return True
    results = settlement.seats if settlement else ()
    return any(payment.result == "win" for result in results for payment in result.payments)


def _step(prize: Prize, step: str, at_ms: int, **rest: object) -> PrizeStepView:
    named = {"seat": prize.seat, "title": prize.title, "step": step, "at_ms": at_ms}
    return PrizeStepView.model_validate(named | {"by_chip": prize.by_chip} | rest)


def _ended_late(closed: Round, prize: Prize, end: PrizeEnd) -> Round:
    """As the core would have left it, except that a closed round is never settled again."""
    seat, showdown = closed.seats[prize.seat], closed.showdown
    if isinstance(end, progressive.PrizePaid):
        seat = replace(seat, prize="paid")
        paid = {**showdown.meter_prizes, prize.seat: end.meter_cents}
        showdown = replace(showdown, meter_prizes=paid)
    else:
        seat = replace(seat, prize="rejected", barred=(*prize.bets, Bet.ENVY))
    return replace(closed, seats={**closed.seats, prize.seat: seat}, showdown=showdown)

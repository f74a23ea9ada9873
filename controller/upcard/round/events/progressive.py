"""Events of the pool's requests, and of the prizes that a supervisor verifies."""

from upcard.contract.base import Grade, Person
from upcard.contract.commands import AfterLoss
from upcard.contract.pool import Answer, Claim, Contribute, PoolTerms, Request
from upcard.game.bets import Bet
from upcard.round.copying import replace
from upcard.round.events.base import Event, OutOfPlace, with_seat
from upcard.round.state import SealedWin, State, Told
from upcard.round.values import Prize, round_id_of

# Months of a table's prizes. It bounds the state.
_SLIPS_KEPT = 500


class PoolChanged(Event, kind="pool-changed"):
    trouble: str | None

    def apply(self, state: State) -> State:
        return replace(state, pool_trouble=self.trouble)


class TermsTold(Event, kind="terms-told"):
    """None once a pool that told its terms tells none."""

    pool: str
    terms: PoolTerms | None

    def apply(self, state: State) -> State:
        return replace(state, told=Told(self.pool, self.terms) if self.terms else None)


class Requested(Event, kind="requested"):
    request: Request

    def apply(self, state: State) -> State:
        return replace(state, requests=(*state.requests, self.request))


class Answered(Event, kind="answered"):
    answer: Answer

    def apply(self, state: State) -> State:
        if not state.requests or state.requests[0].id != self.answer.id:
            raise OutOfPlace(f"request {self.answer.id} is not the next to be answered")
        body, prizes = state.requests[0].body, state.prizes
        if isinstance(body, Claim) and self.answer.ok:
            amounts = dict(zip((hit.seat for hit in body.hits), self.answer.amounts, strict=True))
            prizes = tuple(
                replace(prize, meter_cents=amounts[prize.seat])
                if prize.claim == self.answer.id
                else prize
                for prize in prizes
            )
        if isinstance(body, Contribute) and self.answer.ok and self.answer.wins:
            of = body.round, round_id_of(self.answer.id), body.stake
            won = (SealedWin(*of, win) for win in self.answer.wins)
            state = replace(state, sealed_wins=(*state.sealed_wins, *won))
        if self.answer.ok:
            state = replace(state, served=self.answer.id, served_unnumbered=not self.answer.entered)
        return replace(state, requests=state.requests[1:], prizes=prizes)


class PrizeOpened(Event, kind="prize-opened"):
    """Opened again, under the same id, whenever a stake or its share of a cap changes."""

    prize: Prize

    def apply(self, state: State) -> State:
        if all(prize.id != self.prize.id for prize in state.prizes):
            sealed = tuple(each for each in state.sealed_wins if each.win.claim != self.prize.claim)
            return replace(state, prizes=(*state.prizes, self.prize), sealed_wins=sealed)
        prizes = tuple(self.prize if prize.id == self.prize.id else prize for prize in state.prizes)
        return replace(state, prizes=prizes)


class PrizeSeatMatched(Event, kind="prize-seat-matched"):
    """The seat's cards are as dealt, and the dealer's are still to be entered."""

    prize: str
    by: Person
    grade: Grade

    def apply(self, state: State) -> State:
        prizes = tuple(
            replace(prize, seat_matched=self.grade) if prize.id == self.prize else prize
            for prize in state.prizes
        )
        return replace(state, prizes=prizes, notice=None)


class PrizeVerified(Event, kind="prize-verified"):
    prize: str
    by: Person
    grade: Grade

    def apply(self, state: State) -> State:
        prizes = tuple(
            replace(prize, verified_by=self.by) if prize.id == self.prize else prize
            for prize in state.prizes
        )
        return replace(state, prizes=prizes, notice=None)


class PrizeWithdrawn(Event, kind="prize-withdrawn"):
    """With the stakes now entered, the award needs no supervisor."""

    prize: str

    def apply(self, state: State) -> State:
        return _without(state, self.prize)[0]


class PrizePaid(Event, kind="prize-paid"):
    """`cents` includes `meter_cents`. A hand that only earns envy has neither, and no slip.

    If it was "already-paid", this only records that, and nothing more is handed over. `first_slip`
    is that of a payment in lost history, where the pool had told of one.
    """

    prize: str
    round: int
    seat: int
    title: str
    cents: int
    meter_cents: int
    verified_by: Person
    approved_by: Person
    slip: str
    reportable: bool
    after_loss: AfterLoss | None = None
    first_slip: str | None = None

    def apply(self, state: State) -> State:
        state, prize = _without(state, self.prize)
        if self.slip:
            state = replace(state, slips=(*state.slips, self.slip)[-_SLIPS_KEPT:])
        live = state.round
        if live is None or live.number != prize.round or prize.by_chip:
            return state
        seats = {**live.seats, prize.seat: replace(live.seats[prize.seat], prize="paid")}
        meter_prizes = {**live.showdown.meter_prizes, prize.seat: self.meter_cents}
        envy_only = (*live.showdown.envy_only, *[prize.seat] * (not prize.bets))
        showdown = replace(live.showdown, meter_prizes=meter_prizes, envy_only=envy_only)
        return replace(state, round=replace(live, seats=seats, showdown=showdown))


class PrizeRejected(Event, kind="prize-rejected"):
    prize: str
    round: int
    seat: int
    title: str
    by: Person
    reason: str

    def apply(self, state: State) -> State:
        state, prize = _without(state, self.prize)
        if state.round is None or state.round.number != prize.round or prize.by_chip:
            return state
        seat = state.round.seats[prize.seat]
        barred = (*prize.bets, Bet.ENVY)
        return with_seat(state, prize.seat, replace(seat, prize="rejected", barred=barred))


def _without(state: State, prize_id: str) -> tuple[State, Prize]:
    prize = next((prize for prize in state.prizes if prize.id == prize_id), None)
    if prize is None:
        raise OutOfPlace(f"prize {prize_id} is not open")
    others = tuple(other for other in state.prizes if other is not prize)
    entry = None if state.entry and state.entry.of == prize_id else state.entry
    return replace(state, prizes=others, entry=entry, notice=None), prize

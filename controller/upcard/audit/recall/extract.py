"""One round, lifted out of its journal with nothing in it of any other round's cards."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from upcard.audit.recall.resettling import settled_as_shown
from upcard.audit.sources.history import History
from upcard.audit.sources.replay import Unsound, advance, advance_checked
from upcard.contract.pool import Request
from upcard.journal.records import CHECKPOINT
from upcard.round.events import progressive, sensing
from upcard.round.events.base import Event
from upcard.round.events.play import EntryChanged, Locked, RoundClosed, Settled
from upcard.round.events.sessions import SeatRated
from upcard.round.events.table import Deviated, Ruled
from upcard.round.prizes.wins import prize_id
from upcard.round.seating import Seating
from upcard.round.state import Round, State
from upcard.round.values import CardEntry, Deviation, Shuffle

_OF_THE_POOL = (
    *("requested", "answered"),
    *("prize-opened", "prize-verified", "prize-paid", "prize-rejected"),
)
_OF_THE_FLOOR = ("deviated", "ruled")


class Excerpt(NamedTuple):
    """A record of the journal, by its number there and its wall time."""

    seq: int
    at_ms: int
    event: Event


@dataclass(frozen=True, slots=True)
class Extract:
    """`opening` is the table as the round before closed, and `lines` lead on from it.

    `sequels` are later records about it: its business with the pool, and with the floor. One
    that is `veiled` has only the hands that were shown.
    """

    table: str
    journal: str
    number: int
    opening: State = field(repr=False)
    lines: tuple[Excerpt, ...]
    sequels: tuple[Excerpt, ...] = ()
    simulated: bool | None = None
    veiled: bool = False

    @property
    def closed(self) -> bool:
        return bool(self.lines) and isinstance(self.lines[-1].event, RoundClosed)

    def replayed(self) -> Iterator[tuple[Excerpt, State]]:
        """Each line and sequel with the state that it leads to, settled again on the way."""
        state = self.opening
        for line in self.lines:
            try:
                if self.veiled and isinstance(line.event, Settled):
                    state = advance(state, settled_as_shown(state, line.event))
                else:
                    state = advance_checked(state, self.number, line.event)
            except Unsound as error:
                raise Unsound(f"record {line.seq} {error}") from None
            yield line, state
        # The answers to earlier rounds' requests are not among the sequels.
        state = replace(state, requests=_requests_of_last_round(state))
        for line in self.sequels:
            try:
                state = advance(state, line.event)
            except Unsound as error:
                raise Unsound(f"record {line.seq} {error}") from None
            yield line, state

    @property
    def pool_sequels(self) -> tuple[Excerpt, ...]:
        return tuple(line for line in self.sequels if line.event.kind in _OF_THE_POOL)


def extract(history: History, number: int, *, cut: int | None = None) -> Extract | None:
    """Replays from the nearest checkpoint, so the size of the journal makes no difference.

    With `cut`, a checkpoint within the round, it is as if all before that were in an archive.
    """
    start = cut or history.start_of(number)
    if start is None:
        return None
    state, opening, lines = State(), None, []
    for record in history.checked(history.replay_from(start)):
        if record.round > number:
            break
        event = history.event(record)
        if record.round == number and record.kind != CHECKPOINT:
            opening = opening or _without_cards(state)
            lines.append(Excerpt(record.seq, record.at_ms, _censored(event, state)))
        try:
            state = advance(state, event)
        except Unsound as error:
            raise history.broken(record.seq, str(error)) from None
        if lines and isinstance(event, RoundClosed):
            break
    found = Extract(history.table, history.id, number, opening or State(), tuple(lines))
    found = replace(found, simulated=history.simulated(lines[-1].seq if lines else start))
    if found.closed and state.previous:
        first, closed = lines[-1].seq + 1, state.previous.round
        later = (
            *_with_the_pool(history, first, state, closed),
            *_with_the_floor(history, first, state),
        )
        return replace(found, sequels=tuple(sorted(later, key=lambda line: line.seq)))
    return found


def _with_the_floor(history: History, first: int, state: State) -> Iterator[Excerpt]:
    """Disputes over the round, and rulings on its holds. The next lock waits for them all."""
    holds = {raised.id for raised in state.previous.deviations} if state.previous else set()
    for found in history.records(first, kinds=(*_OF_THE_FLOOR, Locked.kind)):
        if found.kind == Locked.kind or found.round != state.number:
            return
        match event := history.event(found):
            case Deviated(deviation=raised) if raised.disputes_a_closed_round:
                holds.add(raised.id)
            case Ruled() if event.hold in holds:
                pass
            case _:
                continue
        yield _checked(history, found.seq, event)


def _with_the_pool(history: History, first: int, state: State, closed: Round) -> Iterator[Excerpt]:
    """Reads on only while a prize or a request of this round is waiting for the pool."""
    ours = f"{closed.id}-"
    prizes = {prize.id for prize in state.prizes if prize.id.startswith(ours)}
    prizes |= {prize_id(closed.id, sealed.win) for sealed in state.sealed_wins}
    requests = {request.id for request in _requests_of_last_round(state)}
    last_paid = 0
    for found in history.records(first, kinds=_OF_THE_POOL) if prizes or requests else ():
        # A prize's request is the record straight after it.
        if not (prizes or requests) and found.seq > last_paid + 1:
            return
        match event := history.event(found):
            case progressive.Requested() if event.request.id.startswith(ours):
                requests.add(event.request.id)
            case progressive.Answered() if event.answer.id in requests:
                requests.remove(event.answer.id)
                prizes |= {prize_id(closed.id, win) for win in event.answer.wins}
            case progressive.PrizeOpened() if event.prize.id in prizes:
                pass
            case progressive.PrizePaid() | progressive.PrizeRejected() if event.prize in prizes:
                prizes.remove(event.prize)
                last_paid = found.seq
            case progressive.PrizeVerified() if event.prize in prizes:
                pass
            case _:
                continue
        yield _checked(history, found.seq, event)


def _requests_of_last_round(state: State) -> tuple[Request, ...]:
    last = state.previous
    return tuple(
        each for each in state.requests if last and each.id.startswith(f"{last.round.id}-")
    )


def _checked(history: History, seq: int, event: Event) -> Excerpt:
    record = next(history.checked(seq))
    return Excerpt(record.seq, record.at_ms, event)


def _without_cards(state: State) -> State:
    return replace(
        state,
        previous=None,
        last_orders={},
        tags={},
        seating=Seating(),
        entry=_entry(state.entry),
        ready=tuple(map(_shuffle, state.ready)),
        deviations=tuple(map(_deviation, state.deviations)),
        holds=tuple(map(_deviation, state.holds)),
        prizes=tuple(replace(prize, cards=()) for prize in state.prizes),
    )


def _censored(event: Event, state: State) -> Event:
    """Out go the next deck's faults, and an earlier round's stub, hands and prize cards.

    So does all that says who a player is, since a dispute file leaves the casino.
    """
    match event:
        case SeatRated():
            return event.model_copy(update={"card": None, "average_bet": None})
        case sensing.ShuffleReady():
            return sensing.ShuffleReady(shuffle=_shuffle(event.shuffle))
        case sensing.OrderCompleted():
            return event.model_copy(update={"cards": ()})
        case Deviated():
            return Deviated(deviation=_deviation(event.deviation))
        case sensing.TagsSensed() if event.cards and state.round is None:
            return event.model_copy(update={"cards": ()})
        case EntryChanged(entry=CardEntry(of=of)) if any(
            prize.id == of and prize.round != state.number for prize in state.prizes
        ):
            return EntryChanged(entry=_entry(event.entry))
    return event


def _shuffle(shuffle: Shuffle) -> Shuffle:
    return replace(shuffle, missing=(), doubled=())


def _deviation(deviation: Deviation) -> Deviation:
    return replace(deviation, shuffle=deviation.shuffle and _shuffle(deviation.shuffle))


def _entry(entry: CardEntry | None) -> CardEntry | None:
    return entry and replace(entry, cards=())

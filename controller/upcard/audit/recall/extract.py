"""One round, lifted out of its journal with nothing in it of any other round's cards."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from upcard.audit.sources.history import History
from upcard.audit.sources.replay import Unsound, advance, advance_checked
from upcard.journal.records import CHECKPOINT
from upcard.round.events import progressive, sensing
from upcard.round.events.base import Event
from upcard.round.events.play import EntryChanged, RoundClosed
from upcard.round.events.table import Deviated
from upcard.round.state import Round, State
from upcard.round.values import CardEntry, Deviation, Shuffle

_SEQUELS = ("requested", "answered", "prize-verified", "prize-paid", "prize-rejected")


class Excerpt(NamedTuple):
    """A record of the journal, by its number there and its wall time."""

    seq: int
    at_ms: int
    event: Event


@dataclass(frozen=True, slots=True)
class Extract:
    """`opening` is the table as the round before closed, and `lines` lead on from it.

    `sequels` are later records that finish the round's business with the pool.
    """

    table: str
    journal: str
    number: int
    opening: State = field(repr=False)
    lines: tuple[Excerpt, ...]
    sequels: tuple[Excerpt, ...] = ()

    @property
    def closed(self) -> bool:
        return bool(self.lines) and isinstance(self.lines[-1].event, RoundClosed)

    def replayed(self) -> Iterator[tuple[Excerpt, State]]:
        """Each line with the state that it leads to, settled again on the way."""
        state = self.opening
        for line in self.lines:
            try:
                state = advance_checked(state, self.number, line.event)
            except Unsound as error:
                raise Unsound(f"record {line.seq} {error}") from None
            yield line, state


def extract(history: History, number: int) -> Extract | None:
    """Replays from the nearest checkpoint, so the size of the journal makes no difference."""
    start = history.start_of(number)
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
    if found.closed and state.previous:
        sequels = _sequels(history, lines[-1].seq + 1, state, state.previous.round)
        return replace(found, sequels=tuple(sequels))
    return found


def _sequels(history: History, first: int, state: State, closed: Round) -> Iterator[Excerpt]:
    """Reads on only while a prize or a request of this round is waiting for the pool."""
    ours = f"{closed.id}-"
    prizes = {prize.id for prize in state.prizes if prize.id.startswith(ours)}
    requests = {request.id for request in state.requests if request.id.startswith(ours)}
    last_paid = 0
    for found in history.records(first, kinds=_SEQUELS) if prizes or requests else ():
        # A prize's request is the record straight after it.
        if not (prizes or requests) and found.seq > last_paid + 1:
            return
        match event := history.event(found):
            case progressive.Requested() if event.request.id.startswith(ours):
                requests.add(event.request.id)
            case progressive.Answered() if event.answer.id in requests:
                requests.remove(event.answer.id)
            case progressive.PrizePaid() | progressive.PrizeRejected() if event.prize in prizes:
                prizes.remove(event.prize)
                last_paid = found.seq
            case progressive.PrizeVerified() if event.prize in prizes:
                pass
            case _:
                continue
        record = next(history.checked(found.seq))
        yield Excerpt(record.seq, record.at_ms, event)


def _without_cards(state: State) -> State:
    return replace(
        state,
        previous=None,
        last_orders={},
        tags={},
        entry=_entry(state.entry),
        ready=tuple(map(_shuffle, state.ready)),
        deviations=tuple(map(_deviation, state.deviations)),
        holds=tuple(map(_deviation, state.holds)),
        prizes=tuple(replace(prize, cards=()) for prize in state.prizes),
    )


def _censored(event: Event, state: State) -> Event:
    """Out go the next deck's faults, and an earlier round's stub, hands and prize cards."""
    match event:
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

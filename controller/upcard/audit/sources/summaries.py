"""Each round's account, gathered as the table gathers it while a journal is read through."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from upcard.audit.sources import evidence, replay
from upcard.audit.sources.days import Period
from upcard.audit.sources.history import History
from upcard.contract.base import Grade
from upcard.contract.views import RecalledRound
from upcard.game.results import Settlement
from upcard.journal.records import CHECKPOINT, Record
from upcard.round.events.base import Event
from upcard.round.events.play import Locked, RoundClosed
from upcard.round.rules import Rules
from upcard.round.seating import Session
from upcard.round.state import Round, State
from upcard.table.retelling import in_todays_words
from upcard.table.views.account import Account, Accounts
from upcard.table.views.recall import recalled


@dataclass(slots=True, repr=False)
class Summary:
    """A round, from the close of the `previous` one. Its results are given once it has closed."""

    table: str
    number: int
    account: Account
    previous: Round | None
    rules: Rules | None = None
    locked: Locked | None = None
    locked_ms: int = 0
    locked_seq: int = 0
    closed_seq: int = 0
    observed: bool = False  # It was locked in a trial.
    sessions: dict[int, Session] = field(default_factory=dict)  # As it closed.
    _recalled: tuple[int, RecalledRound] | None = None

    @property
    def closed(self) -> Round | None:
        return None if self.account.closed_ms is None else self.account.round

    @property
    def recalled(self) -> RecalledRound | None:
        if self.closed is None:
            return None
        if self._recalled is None or self._recalled[0] != self.account.edition:
            self._recalled = self.account.edition, recalled(self.account)
        return self._recalled[1]

    @property
    def void(self) -> bool:
        return self.closed is not None and self.closed.refunds is not None

    @property
    def settlement(self) -> Settlement | None:
        return self.closed.showdown.settlement if self.closed and not self.void else None

    @property
    def grades(self) -> dict[str, Grade]:
        return self.closed.grades if self.closed else {}

    @property
    def codes(self) -> list[str]:
        return [raised.code for raised in self.account.deviations]

    @property
    def standing(self) -> str:
        """Open, void, unverified, or else the weakest grade of its deal."""
        return evidence.standing(self.closed) if self.closed else "open"

    @property
    def largest_award(self) -> int | None:
        """The most that one seat won on stakes that are known, with any share of the meter."""
        seats = self.recalled.round.seats if self.recalled else ()
        awards = (
            sum(payment.hand_over or 0 for payment in seat.payments)
            + sum(win.cents or 0 for win in seat.wins)
            for seat in seats
        )
        return max(awards, default=0) or None


def reach(history: History, period: Period) -> range:
    """The records to read for a period, from a checkpoint before it."""
    seqs = period.records_of(history.timeline)
    if seqs.start > history.last:
        return range(0)
    # The record after the period is read too: if it is a start, it tells of an outage within.
    return range(history.replay_from(seqs.start), min(seqs.stop, history.last) + 1)


def states(
    history: History, seqs: range, advance: Callable[[int], None]
) -> Iterator[tuple[Record, Event, State]]:
    """Each event, and the state that it leads to. Reads on until a round in play closes.

    A checkpoint is among them only where the reading begins, or resumes after a missing archive.
    """
    state, reached = State(), 0
    for record in history.checked(seqs.start) if seqs else ():
        if record.seq >= seqs.stop and state.round is None:
            return
        advance(1)
        resumed, reached = record.seq != reached + 1, record.seq
        if record.kind == CHECKPOINT and not resumed:
            continue
        event = history.event(record)
        try:
            state = in_todays_words(replay.advance(state, event), event)
        except replay.Unsound as error:
            raise history.broken(record.seq, str(error)) from None
        yield record, event, state


def walk(
    history: History, seqs: range, advance: Callable[[int], None]
) -> Iterator[tuple[Record, Event, Summary]]:
    """Each event that `states` gives, and its round so far."""
    accounts, summary = Accounts(), None
    for record, event, state in states(history, seqs, advance):
        accounts.note(event, state, record.at_ms)
        if summary is None or (
            summary.account is not accounts.open and not isinstance(event, RoundClosed)
        ):
            previous = state.previous.round if state.previous else None
            summary = Summary(history.table, state.number, accounts.open, previous)
        summary.rules = state.rules
        if isinstance(event, Locked):
            summary.locked, summary.locked_ms, summary.locked_seq = event, record.at_ms, record.seq
            summary.observed = state.rules is not None and state.rules.procedure.observe_only
        elif isinstance(event, RoundClosed):
            summary.closed_seq, summary.sessions = record.seq, state.seating.sessions
        yield record, event, summary


def summaries(history: History, seqs: range, advance: Callable[[int], None]) -> Iterator[Summary]:
    """Each round that was locked, once no more can be done about it or the journal ends.

    It can be disputed until the next lock, and an open prize holds back those after it.
    """
    waiting: deque[Summary] = deque()
    onward = range(seqs.start, history.last + 1) if seqs else seqs
    for record, event, summary in walk(history, onward, advance):
        if isinstance(event, Locked) and record.seq < seqs.stop:
            waiting.append(summary)
        while waiting and summary.locked and summary is not waiting[0]:
            if waiting[0].account.is_owing:
                break
            yield waiting.popleft()
        if record.seq >= seqs.stop and not waiting:
            return
    yield from waiting

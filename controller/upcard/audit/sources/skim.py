"""A quick reading of a journal, which passes over all that the sensors and the pool said.

Its states are right in their rounds' bets, hands, decisions, results, grades and rulings, and in
their sessions. It checks no hash: that is for `upcard verify`.
"""

from collections.abc import Collection, Iterator

from upcard.audit.sources.history import History
from upcard.journal.records import CHECKPOINT, Record
from upcard.round.events import (
    bets,
    losses,
    order,
    play,
    progressive,
    retyping,
    sessions,
    showing,
    table,
    trial,
)
from upcard.round.events.base import Event
from upcard.round.state import State

_READ = (
    *(table.Checkpoint, table.Started, table.RulesAdopted, table.TableClosed),
    *(table.Deviated, table.Ruled, retyping.DeviationWithdrawn, losses.HistoryLost),
    *(play.Locked, play.HandsDealt, play.CardsInDoubt, play.SixthCardEntered, play.UpCardShown),
    *(play.Graded, play.Decided, play.StakeEntered, play.HandKilled, play.Revealed, play.Settled),
    *(play.Voided, play.RoundClosed, bets.HandRevived, bets.PlaysFixed),
    *(order.HandsDoubted, order.CardPlaced, order.EnteredCardsWithdrawn),
    *(showing.HandShown, showing.HandWithdrawn),
    *(trial.Inferred, trial.BetCorrected, trial.DeckCorrected),
    *(progressive.PrizeOpened, progressive.PrizeWithdrawn),
    *(progressive.PrizePaid, progressive.PrizeRejected),
    *(sessions.SeatRated, sessions.SessionEnded),
)
# Records, which is about as many as lie between two checkpoints.
_LOOK_AHEAD = 2048


def skim(
    history: History, first: int, also: Collection[str] = (), without: Collection[str] = ()
) -> Iterator[tuple[Record, Event, State]]:
    """Each event that it reads, and the state that follows. `first` is where a replay can begin.

    Events of the kinds in `also` are given too, but leave the state as it was. Those in
    `without` are passed over, and the state lacks what they tell.
    """
    state, resumes = State(), {first, *(last + 1 for _, last in history.gaps())}
    kinds = [*also, *(each.kind for each in _READ if each.kind not in without)]
    for record in history.records(first, kinds=kinds):
        if record.kind == CHECKPOINT and record.seq not in resumes:
            continue
        event = history.event(record)
        if isinstance(event, play.Revealed):
            event = event.model_copy(update={"lying": ()})  # Only the sensors could place them.
        try:
            state = state if record.kind in also else event.apply(state)
        except (ValueError, LookupError):
            cause = f"({event.kind}) cannot follow the records before it"
            raise history.broken(record.seq, cause) from None
        yield record, event, state


def seated_from(history: History, seq: int) -> int:
    """Where a replay must begin to know the sessions at this record.

    A checkpoint of an older release holds none, but nobody is seated as a table closes.
    """
    found = history.last_of(CHECKPOINT, up_to=seq)
    if found and history.event(found).apply(State()).seating.kept:
        return found.seq
    closed = history.last_of(table.TableClosed.kind, up_to=seq)
    return history.replay_from(closed.seq) if closed else history.first


def sessions_over(history: History, seq: int) -> int:
    """A record by which every session that had begun by this one has ended, or one past the end."""
    round = next((each.round for each in history.records(seq)), None)
    ahead = _LOOK_AHEAD
    while round is not None and seq + ahead // 2 <= history.last:
        if found := history.last_of(CHECKPOINT, up_to=seq + ahead):
            state = history.event(found).apply(State())
            begun = (each.first for each in state.seating.sessions.values())
            if min((state.number, *begun)) > round:
                return found.seq
        ahead *= 2
    return history.last + 1

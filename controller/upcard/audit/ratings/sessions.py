"""Each session's rating, from its journal. A table publishes what this gives, so the two agree."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from upcard.audit.ratings.departures import Departures
from upcard.audit.ratings.takings import Takings, total
from upcard.audit.sources.hands import Dealing, Hand
from upcard.audit.sources.history import History
from upcard.audit.sources.skim import seated_from, sessions_over, skim
from upcard.contract.ratings import Ending, Rating
from upcard.round.events.base import Event
from upcard.round.events.play import Locked
from upcard.round.events.sessions import SessionEnded
from upcard.round.events.table import Checkpoint, Started, TableClosed
from upcard.round.seating import Seating, session_id


class _Stay:
    def __init__(self, first: Hand, *, whole: bool, simulated: bool) -> None:
        self._first = self._last = first
        self.whole, self._simulated = whole, simulated
        self._hands, self._closed_ms = 0, 0
        self._side_bets: Counter[str] = Counter()
        self._takings, self._departures = Takings(), Departures()

    def add(self, hand: Hand, closed_ms: int) -> None:
        self._last, self._closed_ms = hand, closed_ms
        self._takings.add(hand)
        self._departures.add(hand)
        if not hand.void:
            self._hands += 1
            self._side_bets.update(bet.value for bet in hand.stakes if bet.side)

    def rating(self, ended: Ending | None, with_folded: bool) -> Rating:
        first, last, by_stake = self._first, self._last, self._takings.by_stake()
        cost = self._departures.cost(ended=ended is not None, with_folded=with_folded)
        card, average_bet, joined = last.player
        return Rating(
            id=last.session,
            table=last.table,
            seat=last.seat,
            player=session_id(last.table, joined) if joined else last.session,
            card=card,
            average_bet=average_bet,
            first_round=first.round,
            last_round=last.round,
            began_ms=first.locked_ms,
            ended_ms=self._closed_ms,
            ended=ended,
            hands=self._hands,
            side_bets=self._side_bets,
            total=total(by_stake.values()),
            by_stake=by_stake,
            unknown_stakes=self._takings.unknown,
            judged=cost.judged,
            unsized=cost.unsized,
            cost_antes=None if cost.antes is None else float(round(cost.antes, 6)),
            cost=cost.cents,
            whole=self.whole,
            simulated=self._simulated,
        )


def ratings(history: History, began: range, *, with_folded: bool = False) -> Iterator[Rating]:
    """Of the sessions whose first lock is among these records: as each ends, and then the rest."""
    first = seated_from(history, began.start)
    dealing = Dealing(history, first, sessions_over(history, began.stop))
    after_gaps = {last + 1 for _, last in history.gaps()}
    # By id. None is one that is not wanted.
    stays: dict[str, _Stay | None] = {}
    cut: set[str] = set()
    seating, locked_seq = Seating(), 0
    for record, event, state in skim(history, first):
        if isinstance(event, Locked):
            locked_seq = record.seq
        if isinstance(event, Checkpoint) and record.seq in after_gaps:
            cut = _playing(history, state.seating)
            for stay in filter(None, stays.values()):
                stay.whole = False
        elif isinstance(event, Checkpoint):
            stays = dict.fromkeys(_playing(history, state.seating))
        for hand in dealing.closed_by(event, state, record.at_ms):
            if hand.session not in stays:
                new = _Stay(hand, whole=hand.session not in cut, simulated=bool(state.simulated))
                stays[hand.session] = new if locked_seq in began else None
            if its_own := stays[hand.session]:
                its_own.add(hand, record.at_ms)
        if state.seating is not seating:
            seating = state.seating
            for id in sorted(stays.keys() - _playing(history, seating)):
                if over := stays.pop(id):
                    yield over.rating(_ending(event), with_folded)
        if locked_seq >= began.stop and not any(stays.values()):
            return
    yield from (each.rating(None, with_folded) for each in stays.values() if each)


def ratings_of(history: History, wanted: Collection[tuple[str, int]]) -> Iterator[Rating]:
    """Of these ended sessions, each by its id at the table and the round in which it began."""
    ids = {session_id(history.table, id) for id, _ in wanted}
    first = history.start_of(min(round for _, round in wanted)) or history.first
    found = ratings(history, range(first, history.last + 1))
    return islice((each for each in found if each.id in ids and each.ended), len(ids))


def _playing(history: History, seating: Seating) -> set[str]:
    return {session_id(history.table, each.id) for each in seating.sessions.values() if each.played}


def _ending(event: Event) -> Ending:
    match event:
        case SessionEnded() if event.by:
            return "supervisor"
        case TableClosed():
            return "table-closed"
        case Started():
            return "upgrade"
    return "left"

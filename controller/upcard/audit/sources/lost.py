"""The requests that journals say a pool carried out, and that its ledger lacks."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from upcard.audit.sources.history import History
from upcard.contract.pool import Answer, Award, HeardPrize, Reject, Request
from upcard.journal.records import CHECKPOINT, Record
from upcard.pool.book.recovery import Lost
from upcard.pool.ledger.log import OpenLedger
from upcard.round.events.losses import HistoryLost
from upcard.round.events.progressive import Answered, PoolChanged, Requested
from upcard.round.events.table import Checkpoint, Restored, RulesAdopted, Started
from upcard.round.prizes.earlier import as_the_pool_has_it

_KINDS = [each.kind for each in (Started, RulesAdopted, Requested, Answered, Restored, HistoryLost)]
_NO_TURN = 0, 0


@dataclass
class Losses:
    """One journal's. `asked` has the numbers of the records of the requests that are lost.

    `stepped_back` is where the journal itself lost what may be newer than the ledger, and `heard`
    has the prizes that the pool then told it of, if the ledger now lacks them. A request that it
    then made `again` got its first answer, and so comes in the journal after its turn.
    """

    history: History
    asked: set[int] = field(default_factory=set)
    again: set[int] = field(default_factory=set)
    numbered: bool = True
    notes: list[str] = field(default_factory=list)
    awards: set[str] = field(default_factory=set)
    stepped_back: Record | None = None
    heard: dict[str, HeardPrize] = field(default_factory=dict)

    @property
    def until_ms(self) -> int:
        last = self.history.last_record()
        return last.at_ms if last else 0

    @property
    def may_be_stale(self) -> bool:
        """A copy that was made after the pool had stopped says so."""
        last = None if self.history.live else self.history.last_of(PoolChanged.kind)
        return last is not None and self.history.event(last) == PoolChanged(trouble=None)

    def read(self, asked: set[int]) -> Iterator[Lost]:
        """Money will move on these, so the chain is checked from the first of them."""
        waiting: dict[str, tuple[Requested, int]] = {}
        for record in self.history.checked(min(asked)) if asked else ():
            if record.seq not in asked and record.kind != Answered.kind:
                continue
            match self.history.event(record):
                case Requested() as requested:
                    waiting[requested.request.id] = requested, record.at_ms
                case Answered(answer=answer) if answer.id in waiting:
                    requested, asked_ms = waiting.pop(answer.id)
                    table = self.history.table
                    yield Lost(table, requested.request, answer, asked_ms, record.at_ms)


def losses(history: History, ledger: OpenLedger, made_good_ms: int) -> Losses | None:
    """None if this journal never played for this pool."""
    found = Losses(history)
    table, pool, simulated = history.table, None, history.simulated(history.first)
    waiting: dict[str, tuple[int, Request]] = {}
    played, left, unproven = False, 0, history.first > 1
    reached = before_the_loss = _NO_TURN
    for record in _records(history):
        ours = pool == ledger.opened.pool and simulated in (None, ledger.opened.simulated)
        played |= ours
        match event := history.event(record):
            case Restored() | HistoryLost() if ours:
                found.stepped_back = found.stepped_back or record
                before_the_loss = reached
                for prize in event.loss.prizes if isinstance(event, HistoryLost) else ():
                    if prize.award and prize.ruling and not ledger.request(table, prize.ruling.id):
                        found.heard[prize.ruling.id] = prize
            case Started() as started:
                simulated = started.simulated
            case RulesAdopted(rules=rules):
                pool = rules.pool
            case Checkpoint(state=state):
                pool = state.rules.pool if state.rules else None
            case Requested(request=request) if ours:
                waiting[request.id] = record.seq, request
            case Answered(answer=answer) if asked := waiting.pop(answer.id, None):
                (seq, request), turn = asked, _turn(answer)
                if not _was_carried_out(request, answer):
                    continue
                reached = max(reached, turn)
                if ledger.has_served(table, answer.id):
                    unproven = unproven and bool(found.asked)
                    if found.stepped_back and found.stepped_back.seq < seq:
                        found.stepped_back = None
                elif answer.entered is None and record.at_ms <= made_good_ms:
                    left += 1
                else:
                    found.asked.add(seq)
                    # An earlier number is from a recovery, and could put it before its own claim.
                    if before_the_loss < turn < reached:
                        found.again.add(seq)
                    if isinstance(request.body, Award):
                        found.awards.add(answer.id)
                    found.numbered &= answer.entered is not None
    if left:
        found.notes.append(
            f"{history.table}: an earlier restore lost {left:,} of its requests. They are left "
            "out, because the meter was adjusted after it."
        )
    if found.asked:
        found.notes += [
            f"{history.table}: records {first:,} to {last:,} are in an archive that is not here, "
            "and may hold more."
            for first, last in history.gaps()
            if unproven or first > min(found.asked)
        ]
    return found if played or pool == ledger.opened.pool else None


def in_order(journals: Sequence[Losses]) -> Iterator[Lost]:
    """As the pool served them. Only by the tables' clocks, if either side ran release 1."""
    numbered = all(each.numbered for each in journals)

    def place(lost: Lost) -> tuple[int, int]:
        return _turn(lost.answer) if numbered else (0, lost.answered_ms)

    runs: list[Iterable[Lost]] = []
    for each in journals:
        again = each.again if numbered else set()
        runs += each.read(each.asked - again), sorted(each.read(again), key=place)

    # Branches of one journal share the requests from before they parted.
    branches = Counter(each.history.id for each in journals)
    forked = {each.history.table for each in journals if branches[each.history.id] > 1}
    seen: set[tuple[str, str]] = set()
    for lost in heapq.merge(*runs, key=place):
        if (key := (lost.table, lost.request.id)) not in seen:
            if lost.table in forked:
                seen.add(key)
            yield lost


def latest_of_each(journals: Sequence[Losses]) -> dict[str, Losses]:
    """By table, the journal that it goes on with."""
    by_age = sorted(journals, key=lambda e: (e.history.table, bool(e.history.live), e.until_ms))
    return {each.history.table: each for each in by_age}


def beyond(journals: Sequence[Losses]) -> Iterator[str]:
    """In words, what the pool may have carried out that none of these journals has."""
    for table, latest in latest_of_each(journals).items():
        if latest.may_be_stale:
            yield (
                f"{table}'s journal ends while the pool was still open to it. Unless that table "
                "has been off since, back it up again."
            )
    for each in journals:
        yield from each.notes
        table = each.history.table
        if each.stepped_back:
            yield (
                f"{table}'s own journal stepped back in round {each.stepped_back.round}. What it "
                "lost is entered only from an older copy that is named here. Check the slips."
            )
        entered = {id for other in journals if other.history.table == table for id in other.awards}
        for id, prize in each.heard.items():
            if id not in entered:
                yield f"{table} has lost a prize too. {as_the_pool_has_it(prize)}"


def _was_carried_out(request: Request, answer: Answer) -> bool:
    """A prize that was ended twice moved the same money, whichever of the two the pool took."""
    again = answer.code == "conflict" and answer.entered is not None
    return answer.ok or (again and isinstance(request.body, Award | Reject))


def _turn(answer: Answer) -> tuple[int, int]:
    return (told.era, told.entry) if (told := answer.entered) else _NO_TURN


def _records(history: History) -> Iterator[Record]:
    """A file that follows an archive begins with a checkpoint, which has the rules in force."""
    for file, first, last in history.stretches:
        yield from file.records(first, first, kinds=[CHECKPOINT])
        yield from file.records(first, last, kinds=_KINDS)

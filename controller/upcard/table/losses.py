"""Finding that a journal has stepped back: by its witness, by a restore, or by its pool."""

from upcard.contract.pool import Heard, HeardPrize, Reject, Request
from upcard.journal.writer import Journal
from upcard.round.events.progressive import Requested
from upcard.round.inputs import PoolHeard
from upcard.round.prizes.earlier import owed_ruling
from upcard.round.prizes.wins import prize_of
from upcard.round.state import State
from upcard.round.values import request_of


def lost_at_opening(journal: Journal, state: State, *, restored: bool) -> str | None:
    """In words, if anything is. `restored` says that its last record is a restore's."""
    reached, witnessed = journal.head[0], journal.witnessed
    ends = f"in round {state.number}" if state.round else f"before round {state.number}"
    if restored:
        return f"The journal was restored from a backup that ends {ends}. All since is missing."
    if witnessed is None:
        copied = f"The journal was copied here without its .head file. It ends {ends}."
        return f"{copied} Anything since is missing." if state.witnessed else None
    if not journal.stepped_back:
        return None
    if not reached:
        return f"The journal was deleted, with all its {witnessed[0]:,} records. This one is new."
    if reached >= witnessed[0]:
        return f"The journal was replaced by another, which ends {ends}."
    return (
        f"The journal has stepped back from record {witnessed[0]:,} to {reached:,}, and ends "
        f"{ends}. Its -wal file was damaged or deleted, or it is an old copy."
    )


def compare(journal: Journal, state: State, heard: Heard) -> PoolHeard:
    """Leaves of what the pool heard only what this journal lacks, and has not named before."""
    named = state.loss.named if state.loss else ()
    anchor, request = heard.anchor, heard.request
    ours = anchor is None or anchor.journal == journal.id
    if anchor and (anchor.head in named or (ours and journal.told(anchor.seq, anchor.head))):
        anchor = None
    # An id alone proves nothing: a prize that is ended again is asked for under the same one.
    if request and (request.id in named or _has_asked(journal, heard.round, request)):
        request = None
    # A sound journal's old claims are not looked up: only the open and the owed can move money.
    suspect = anchor or request or (state.loss and not state.loss.compared)
    prizes = tuple(
        prize
        for prize in heard.prizes
        if prize.name not in named and _is_lacking(journal, state, prize, suspect=bool(suspect))
    )
    return PoolHeard(Heard(entry=heard.entry, anchor=anchor, request=request, prizes=prizes), ours)


def _is_lacking(journal: Journal, state: State, prize: HeardPrize, *, suspect: bool) -> bool:
    if any(each.unclaimed and each.claim == prize.claim for each in state.prizes):
        return True
    if _is_open(state, prize):
        return prize.outcome != "set-aside"
    owed = owed_ruling(state, prize)
    if owed and prize.settled_by_hand:
        # If either side paid, only the slips can say how often.
        return not (isinstance(owed, Reject) and prize.outcome == "rejected")
    if not (suspect or owed):
        return False
    return not _has_asked(journal, prize.round, prize.ruling or request_of(prize.claim))


def _is_open(state: State, prize: HeardPrize) -> bool:
    """A win may still be sealed, or in an answer that has not come."""
    known = *state.prizes, *map(prize_of, state.sealed_wins)
    if any((each.claim, each.seat) == (prize.claim, prize.seat) for each in known):
        return True
    return any(each.may_win and each.id == request_of(prize.claim) for each in state.requests)


def _has_asked(journal: Journal, round: int, wanted: Request | str) -> bool:
    """The request itself, or any with this id. What has been archived is taken to be there."""
    if journal.has_archived(round):
        return True
    records = journal.since_round(round, Requested.kind)
    asked = (Requested.model_validate_json(record.body).request for record in records)
    return any(wanted in (request, request.id) for request in asked)

"""Whether a winner may be owed more: the one alarm that honest tables can raise."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from upcard.contract.pool import Award, Reject, Request
from upcard.pool.book.entries import Changed, Entry, Served, SettlePrize
from upcard_sim.campaigns.soak.ids import request_of


class Prize(NamedTuple):
    """With the numbers of the entries that set it aside, and that ended it."""

    set_aside: int
    ended: int
    paid: bool


def is_any_undercut(prizes: Iterable[Prize]) -> bool:
    """A paid prize was figured while one that was then rejected was off the meter."""
    ended = list(prizes)
    rejected = [each for each in ended if not each.paid]
    paid = (each.set_aside for each in ended if each.paid)
    return any(other.set_aside <= seq < other.ended for seq in paid for other in rejected)


def prizes_in(entries: Iterable[Entry]) -> Iterator[Prize]:
    seqs: dict[tuple[str, str], int] = {}
    for entry in entries:
        match entry.event:
            case Served(request=Request(body=Award() | Reject() as end)):
                seq = seqs[entry.table, request_of(end.claim)]
                yield Prize(seq, entry.seq, isinstance(end, Award))
            case Served(request=request):
                seqs[entry.table, request.id] = entry.seq
            case Changed(change=SettlePrize() as prize):
                yield Prize(seqs[prize.table, request_of(prize.claim)], entry.seq, prize.paid)

"""Whether a winner may be owed more: the one alarm that honest tables can raise."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from upcard.contract.pool import Award, Reject, Request
from upcard.pool.book.entries import Changed, Entry, Served, SettlePrize
from upcard_sim.campaigns.soak.ids import request_of


class Prize(NamedTuple):
    """With the numbers of the entries that set it aside, and that ended it."""

    set_aside: int
    ended: int
    paid: bool


def ends_in_an_undercut(prizes: Iterable[Prize]) -> bool:
    """Of the last to end and another, one was paid as figured while the other was off the meter."""
    ended = list(prizes)
    pairs = (pair for other in ended[:-1] for pair in permutations((other, ended[-1])))
    return any(
        won.paid and not rejected.paid and rejected.set_aside <= won.set_aside < rejected.ended
        for won, rejected in pairs
    )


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

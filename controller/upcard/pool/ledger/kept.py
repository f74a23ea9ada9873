"""The archived entries that a ledger keeps a copy of, so that its pool seldom needs an archive.

They are the lasting entries, which give the pool's state; the last of each archive; and the top
of each *series* of requests. Ids such as `4f2a-41-bets` and `4f2a-42-bets` are one series, which
ends when their table restarts. A request that is numbered above the top has never been archived.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from upcard.pool.book.entries import Entry
from upcard.records.errors import ChainBroken
from upcard.records.recipes import LEDGER
from upcard.records.store import Columns

_LAST_NUMBER = re.compile(r"([0-9]+)([^0-9]*)$")


class Kept(NamedTuple):
    """An entry's columns, and the hash `before` it.

    The top of a `series` has its first and last archived entries that are not lasting as `since`
    and `until`, or 0. The last of an archive has the path that the `archive` was written to.
    """

    seq: int
    at_ms: int
    table: str
    kind: str
    request: str | None
    reverses: str | None
    lasting: bool
    body: bytes
    hash: bytes
    before: bytes
    series: str | None = None
    since: int = 0
    until: int = 0
    archive: str | None = None

    @classmethod
    def of(cls, columns: Columns) -> Self:
        """SQLite gives a flag as a number."""
        kept = cls(*columns)
        return kept._replace(lasting=bool(kept.lasting))

    @property
    def columns(self) -> Columns:
        return self[: len(LEDGER.columns)]

    def covers(self, request: str) -> bool:
        """Whether one of its series may have been archived."""
        return series_of(request)[1] <= series_of(self.request or "")[1]


def series_of(request: str) -> tuple[str, int]:
    """And its number there. An id with no number is a series by itself."""
    if found := _LAST_NUMBER.search(request):
        return f"{request[: found.start()]}#{found[2]}", int(found[1])
    return request, 0


def to_keep(already: Iterable[Kept], leaving: Iterable[Kept]) -> dict[int, Kept]:
    """By number, all that is to be kept once these entries have left too."""
    rows: dict[int, Kept] = {}
    tops: dict[tuple[str, str], Kept] = {}
    spans: dict[tuple[str, str], tuple[int, int]] = {}
    for kept in (each for some in (already, leaving) for each in some):
        plain = kept._replace(series=None, since=0, until=0) if kept.series else kept
        if kept.lasting or kept.archive or kept.reverses:
            rows[kept.seq] = plain
        if kept.request:
            key = kept.table, series_of(kept.request)[0]
            seqs = *spans.get(key, ()), kept.since, kept.until, 0 if kept.lasting else kept.seq
            spans[key] = min(filter(None, seqs), default=0), max(seqs)
            if key not in tops or not tops[key].covers(kept.request):
                tops[key] = plain
    for key, top in tops.items():
        since, until = spans[key]
        rows[top.seq] = rows.get(top.seq, top)._replace(series=key[1], since=since, until=until)
    return {kept.seq: kept for kept in _without_idle_reversals(rows.values())}


def check_kept(
    kept: Iterable[Kept], entries: Iterable[Entry], cut: int, path: Path
) -> Iterator[Entry]:
    """Passes the entries on. Up to `cut`, each must be one that the pool would find if asked."""
    rows = {each.seq: each for each in kept}
    tops = {(each.table, each.series): each for each in rows.values() if each.series}
    requests = {(each.table, each.request) for each in rows.values()}
    for entry in entries:
        if entry.seq <= cut:
            needed = entry.lasting or (entry.reverses and (entry.table, entry.reverses) in requests)
            if needed and entry.seq not in rows:
                raise ChainBroken(path, entry.seq, "is archived, and its kept copy is missing")
            if request := entry.request_id:
                top = tops.get((entry.table, series_of(request)[0]))
                found = top and (entry.lasting or top.since <= entry.seq <= top.until)
                if not (top and top.covers(request) and found):
                    raise ChainBroken(path, entry.seq, "is archived, and would be served again")
        yield entry


def _without_idle_reversals(rows: Iterable[Kept]) -> Iterator[Kept]:
    """One stays with its contribution, so that a kept one is known to stand or not."""
    rows = [*rows]
    requests = {(each.table, each.request) for each in rows}
    for each in rows:
        if each.lasting or each.archive or each.series or (each.table, each.reverses) in requests:
            yield each

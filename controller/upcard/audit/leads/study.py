"""One search of some journals, and the words that go round its findings."""

from collections.abc import Iterator, Sequence
from datetime import date

from upcard.audit.leads import reading
from upcard.audit.leads.search import Findings, Search
from upcard.audit.output.document import SIMULATION
from upcard.audit.output.terminal import Progress
from upcard.audit.sources.days import Period
from upcard.audit.sources.history import History


def study(histories: Sequence[History], period: Period, progress: Progress) -> Findings:
    search = Search()
    reaches = (period.records_of(each.timeline) for each in histories)
    with progress("Reading", sum(map(len, reaches))) as advance:
        for history in histories:
            for dealt in reading.rounds(history, period, advance):
                search.add(dealt)
    return search.findings()


def as_a_viewing(table: str | None, days: tuple[date, date] | None) -> str:
    """It completes "the hidden cards of"."""
    when = " from {} to {}".format(*days) if days else ""
    return f"{table or 'the floor'}{when}, as leads"


def cautions(histories: Sequence[History], period: Period) -> Iterator[str]:
    """What a reader of the findings must know of the records behind them."""
    filed = [(each, period.records_of(each.timeline)) for each in histories]
    if any(seqs and history.simulated(seqs[-1]) for history, seqs in filed):
        yield SIMULATION
    for history, seqs in filed:
        if any(seqs.start <= last + 1 and first < seqs.stop for first, last in history.gaps()):
            yield f"{history.table}: some rounds are in an archive that is not here."

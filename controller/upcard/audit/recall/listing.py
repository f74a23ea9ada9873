"""The list of rounds: which of them are wanted, and a line for each."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from upcard.audit.output.document import Cents, Moment, Row, in_words
from upcard.audit.recall.moments import closed_spot
from upcard.audit.sources.days import Calendar, Period
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary, summaries
from upcard.game.wording import listed
from upcard_config.problems import fold

HEADS = (
    "Table",
    "Round",
    "Locked",
    "Dealer",
    "Seats",
    "Evidence",
    "Top award",
    "Deviations",
    "Remarks",
)
ANY = "any"

_WIDTHS = (6, 24, 14, 13, 12, 12, 18)
_FIGURES = (1, 6)


@dataclass(frozen=True, slots=True)
class Selection:
    """A round must meet every condition that is given, and have any one of `deviations`."""

    period: Period
    dealer: str | None = None
    seat: int | None = None
    deviations: tuple[str, ...] = ()
    min_award: int | None = None
    void: bool = False

    def takes(self, summary: Summary) -> bool:
        locked = summary.locked
        if locked is None:
            return False
        names = fold(locked.dealer.id), fold(locked.dealer.name)
        codes = {*summary.codes, ANY} if summary.codes else set()
        return (
            (self.dealer is None or fold(self.dealer) in names)
            and (self.seat is None or self.seat in locked.bets)
            and (not self.deviations or not codes.isdisjoint(self.deviations))
            and (self.min_award is None or (summary.largest_award or 0) >= self.min_award)
            and (not self.void or summary.standing == "void")
        )


def rows(
    reaches: Sequence[tuple[History, range]],
    wanted: Selection,
    calendar: Calendar,
    advance: Callable[[int], None],
) -> Iterator[Row]:
    """Oldest first, with the tables interleaved."""
    each_table = (_locked_in(wanted.period, history, seqs, advance) for history, seqs in reaches)
    for summary in heapq.merge(*each_table, key=lambda summary: summary.locked_ms):
        if summary.locked and wanted.takes(summary):
            award = summary.largest_award
            yield (
                summary.table,
                summary.number,
                Moment(calendar.local(summary.locked_ms), "%Y-%m-%d %H:%M:%S %Z"),
                summary.locked.dealer.name,
                " ".join(map(str, sorted(summary.locked.bets))),
                summary.standing,
                Cents(award) if award else None,
                " ".join(dict.fromkeys(summary.codes)),
                "; ".join(remarks(summary)),
            )


def _locked_in(
    period: Period, history: History, seqs: range, advance: Callable[[int], None]
) -> Iterator[Summary]:
    filed = period.records_of(history.timeline)
    return (each for each in summaries(history, seqs, advance) if each.locked_seq in filed)


def remarks(summary: Summary) -> Iterator[str]:
    if spots := summary.account.closed_spots:
        yield f"closed: {listed(map(closed_spot, spots))}"
    if (told := summary.recalled) is None:
        return
    for seat in reversed(told.round.seats):
        if seat.killed:
            yield f"seat {seat.seat}'s hand killed"
        if seat.prize:
            yield f"seat {seat.seat}'s prize {seat.prize}"
        for win in seat.wins:
            yield f"seat {seat.seat}'s {win.level} {win.prize}"
    if any(move.do == "return" for move in told.moves):
        yield "chips returned"
    if any(move.chips == "winnings" for move in told.moves):
        yield "winnings taken back"


def as_line(row: Row, table_width: int) -> str:
    """Widths are fixed beforehand, so that lines can be written as they are found."""
    widths = (max(table_width, len(HEADS[0])), *_WIDTHS, 0)
    words = (str(cell) if isinstance(cell, int) else in_words(cell) for cell in row)
    return "  ".join(
        text.rjust(width) if column in _FIGURES else text.ljust(width)
        for column, (text, width) in enumerate(zip(words, widths, strict=True))
    ).rstrip()

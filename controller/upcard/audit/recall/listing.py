"""The list of rounds: which of them are wanted, and a line for each."""

from collections.abc import Iterator
from dataclasses import dataclass

from upcard.audit.output.document import Cents, Moment, Row
from upcard.audit.recall.moments import closed_spot, person
from upcard.audit.sources.days import Calendar, Period
from upcard.audit.sources.summaries import Summary
from upcard.contract.base import Person
from upcard.game.wording import listed
from upcard_config.problems import fold

# Each column's head and width, after the table's. A negative width is set to the right.
COLUMNS = {
    "Round": -6,
    "Locked": 24,
    "Dealer": 14,
    "Seats": 13,
    "Evidence": 12,
    "Top award": -12,
    "Deviations": 18,
    "Remarks": 0,
}
HEADS = ("Table", *COLUMNS)
ANY = "any"


def known_as(dealer: Person) -> tuple[str, ...]:
    """The last is as it would be copied from a story or a report."""
    return dealer.id, dealer.name, person(dealer)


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
        codes = {*summary.codes, ANY} if summary.codes else set()
        return (
            (self.dealer is None or fold(self.dealer) in map(fold, known_as(locked.dealer)))
            and (self.seat is None or self.seat in locked.bets)
            and (not self.deviations or not codes.isdisjoint(self.deviations))
            and (self.min_award is None or (summary.largest_award or 0) >= self.min_award)
            and (not self.void or summary.standing == "void")
        )


def row(summary: Summary, calendar: Calendar) -> Row:
    locked, award = summary.locked, summary.largest_award
    return (
        summary.table,
        summary.number,
        Moment(calendar.local(summary.locked_ms), "%Y-%m-%d %H:%M:%S %Z"),
        locked.dealer.name if locked else None,
        " ".join(map(str, sorted(locked.bets if locked else ()))),
        summary.standing,
        Cents(award) if award else None,
        " ".join(dict.fromkeys(summary.codes)),
        "; ".join(remarks(summary)),
    )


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

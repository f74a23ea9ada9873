"""The filters and the writing that the lists of rounds, hands and sessions share."""

import contextlib
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, time
from functools import reduce
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import click

from upcard.audit.output.terminal import progress_bar
from upcard.audit.recall import asking, listing
from upcard.audit.recall.finding import Finder, Teller
from upcard.audit.sources.days import Calendar, Period, calendar_for
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import reach
from upcard.cli import auditing, viewing
from upcard.cli.sources import open_sources
from upcard.game.money import format_money, parse_money

T = TypeVar("T")
Decorator = Callable[[Any], Any]


def _together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, each: each(inner), reversed(decorators), command)


def filters(timed: str, *others: Decorator) -> Decorator:
    """The options that make an `Asked`. `timed` is what the times are those of."""
    option = click.option
    return _together(
        auditing.sources,
        auditing.table,
        option("--day", type=auditing.day, metavar="DATE", help=f"{timed} on this gaming day."),
        option("--since", type=auditing.moment, metavar="TIME", help=f"{timed} at or after this."),
        option("--until", type=auditing.moment, metavar="TIME", help=f"{timed} before this."),
        option("--seat", type=click.IntRange(1, 7), metavar="N", help="With a bet at this seat."),
        *others,
        option("--last", type=click.IntRange(1, 10**6), metavar="N", help="Only the last N found."),
        auditing.gaming_day,
    )


round_filters = filters(
    "Locked",
    click.option("--dealer", metavar="WHO", help="Dealt by this id or name."),
    click.option(
        "--deviation",
        "deviations",
        type=asking.deviation,
        multiple=True,
        metavar="CODE",
        help='With this deviation, or "any". May be repeated.',
    ),
    click.option(
        "--min-award", type=parse_money, metavar="AMOUNT", help="A seat won at least this."
    ),
    click.option("--void", is_flag=True, help="Void rounds only."),
)
as_csv = click.option("--csv", "as_csv", is_flag=True, help="Write CSV, for a spreadsheet.")
as_json = click.option("--json", "as_json", is_flag=True, help="Write one JSON object a line.")


def form_of(as_csv: bool, as_json: bool) -> Literal["csv", "json", "screen"]:
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, not both.")
    return "csv" if as_csv else "json" if as_json else "screen"


@dataclass(frozen=True, slots=True)
class Asked:
    sources: tuple[Path, ...]
    table: str | None
    day: date | None
    since: datetime | None
    until: datetime | None
    seat: int | None
    last: int | None
    day_starts: time | None
    time_zone: str | None
    dealer: str | None = None
    deviations: tuple[str, ...] = ()
    min_award: int | None = None
    void: bool = False

    def period(self, calendar: Calendar) -> Period:
        day, since, until = self.day, self.since, self.until
        whole = calendar.days(day, day) if day else Period()
        start_ms = max(whole.start_ms, calendar.instant(since)) if since else whole.start_ms
        end_ms = min(whole.end_ms, calendar.instant(until)) if until else whole.end_ms
        if start_ms >= end_ms:
            why = "No time lies within all of --day, --since and --until as given."
            raise click.UsageError(why)
        return Period(start_ms, end_ms)

    def in_words(self) -> str:
        given = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        given["deviations"] = " or ".join(self.deviations)
        given["min_award"] = self.min_award and format_money(self.min_award)
        return ", ".join(f"{name.replace('_', ' ')} {it}" for name, it in given.items() if it)

    def kept(self, found: Iterable[T]) -> Iterable[T]:
        return deque(found, self.last) if self.last else found


class Reading(NamedTuple):
    asked: Asked
    histories: list[History]
    calendar: Calendar
    period: Period

    @property
    def table_column(self) -> dict[str, int]:
        return {"Table": max(len("Table"), *(len(each.table) for each in self.histories))}

    def lines(self, teller: Teller[T], *, seated: bool = False) -> Iterator[T]:
        """Of the rounds that the filters take, oldest first."""
        asked, histories = self.asked, self.histories
        wanted = listing.Selection(
            self.period, asked.dealer, asked.seat, asked.deviations, asked.min_award, asked.void
        )
        total = sum(len(reach(each, self.period)) for each in histories)
        # A bar would be torn by lines written to the same screen.
        quiet = bool(asked.last) or not sys.stdout.isatty()
        with progress_bar("Reading", total, wanted=quiet) as advance:
            finder = Finder(wanted, teller, advance, seated)
            if not asked.last:
                yield from finder.every(histories)
                return
            last = finder.last(histories, asked.last)
        yield from last


@contextlib.contextmanager
def reading(asked: Asked) -> Iterator[Reading]:
    with open_sources(asked.sources) as shelf:
        if not (histories := shelf.tables(asked.table)):
            raise shelf.nothing("journal")
        calendar = calendar_for(shelf.owners, asked.day_starts, asked.time_zone)
        yield Reading(asked, histories, calendar, asked.period(calendar))
        for history in histories:
            if history.gaps():
                click.echo(f"{history.table}: older rounds are in an archive not here.", err=True)


def with_folded(asked: Asked, what: str, folded: bool, viewer: str | None) -> bool:
    """Call it last before the output, because an office records the viewing."""
    if not (folded or viewer is not None):
        return False
    viewed = f"the {what} listed for {asked.in_words() or 'every table and day'}"
    if not viewing.sees_hidden_cards(asked.sources, viewer, viewed):
        raise click.UsageError("An office gives folded hands only to surveillance. Add --as ID.")
    return True


def write(lines: Iterable[str], noun: str, *, exactly: bool) -> None:
    """What is written `exactly` is UTF-8, whatever the terminal's encoding."""
    line = None
    for line in lines:
        if exactly:
            sys.stdout.buffer.write(line.encode())
        else:
            sys.stdout.write(line)
    sys.stdout.flush()
    if line is None:
        click.echo(f"No {noun} matches.", err=True)

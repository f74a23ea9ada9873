"""A pool's roll-forward, from its ledger alone."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from upcard.audit.output.document import Cents, Exhibit, Row, Trace, counted
from upcard.audit.recall.moments import person
from upcard.audit.report.levels import level_exhibits
from upcard.audit.report.part import Scope
from upcard.audit.sources.days import HOUR_MS
from upcard.game.levels import THE_METER
from upcard.game.money import format_money
from upcard.pool.book.entries import (
    Adjust,
    Amendment,
    Broken,
    Changed,
    ClearAlarms,
    GiveUp,
    PoolAlarm,
    Refusal,
    Reopen,
    SetTerms,
    SettlePrize,
)
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.ledger.roll_forward import RollForward, Statement

_POINTS = 600
_TICKS = 8


def meter_exhibits(ledger: LedgerReader, scope: Scope) -> list[Exhibit]:
    period, pool = scope.period, ledger.opened.pool
    statements = ledger.statements(period.start_ms, period.end_ms)
    several = [*statements] != [THE_METER]
    rolls = [
        _roll(ledger, scope, f"{pool}, {name}" if several else pool, name, statement)
        for name, statement in statements.items()
    ]
    changes = Exhibit(
        f"Adjustments and alarms: {pool}",
        ("Time", "What", "Why", "Asked by", "Approved by"),
        list(_changes(ledger, scope)),
    )
    detailed = several or ledger.state().terms.must_hit_by
    return [*rolls, *(level_exhibits(ledger, scope, statements) if detailed else ()), changes]


def _roll(ledger: LedgerReader, scope: Scope, of: str, level: str, statement: Statement) -> Exhibit:
    closing, rows = statement.closing, _roll_forward(statement)
    shown, held, overflow = (format_money(closing.cents(a)) for a in ("meter", "held", "overflow"))
    return Exhibit(
        f"Meter roll-forward: {of}",
        (ledger.opened.currency, "Meter", "Reserve"),
        rows,
        f"Of the closing meter, {shown} is on the sign, {held} is set aside for prizes not yet "
        f"approved, and {overflow} is above the cap. Awards include any fixed prizes and envy "
        "that come off the meter. Fractions of a cent carry into the next day.",
        strong=frozenset({0, len(rows) - 2}),
        chart=_trace(ledger, scope, level, statement),
    )


def _roll_forward(statement: Statement) -> list[Row]:
    def row(name: str, figure: Callable[[RollForward], int], *, signed: bool = True) -> Row:
        return name, *(Cents(figure(fund), signed) for fund in (statement.meter, statement.reserve))

    transferred = bool(statement.meter.transfers or statement.reserve.transfers)
    return [
        row("Opening", lambda fund: fund.opening, signed=False),
        row("Contributions", lambda fund: fund.contributions),
        row("Seed", lambda fund: fund.seed),
        row("Adjustments", lambda fund: fund.adjustments),
        *[row("Between levels", lambda fund: fund.transfers)] * transferred,
        row("Awards", lambda fund: -fund.awards),
        row("Closing", lambda fund: fund.closing, signed=False),
        row("Unexplained", lambda fund: fund.unexplained, signed=False),
    ]


def _trace(ledger: LedgerReader, scope: Scope, level: str, statement: Statement) -> Trace | None:
    start_ms, end_ms = scope.period.start_ms, scope.period.end_ms
    seqs, column = ledger.timeline.span(start_ms, end_ms), 0
    # Each column of the chart keeps its peak and its last value, so a quick hit still shows.
    columns = {0: (statement.opening.cents("meter"),) * 2} if seqs.start > 1 else {}
    for entry in ledger.entries(start_ms, end_ms):
        if entry.at_ms in scope.period:
            column = max(column, (entry.at_ms - start_ms) * _POINTS // (end_ms - start_ms))
        if (moved := entry.moved.get(level)) and moved.transfers:
            cents = moved.balances.cents("meter")
            columns[column] = max(cents, columns.get(column, (0,))[0]), cents
    if len(columns) < 2:
        return None
    points = [
        (column / _POINTS, cents)
        for column in sorted(columns)
        for cents in dict.fromkeys(columns[column])
    ]
    points.append((1 if seqs.stop <= ledger.head[0] else column / _POINTS, points[-1][1]))
    return Trace(points, list(_ticks(scope)), "The meter, as the sign showed it.")


def _ticks(scope: Scope) -> Iterator[tuple[float, str]]:
    period, calendar = scope.period, scope.calendar
    length_ms = period.end_ms - period.start_ms
    days = round(length_ms / (24 * HOUR_MS))
    if days == 1:
        times = list(range(period.start_ms, period.end_ms + 1, 3 * HOUR_MS))
    else:
        first, step = calendar.day_of(period.start_ms), -(-days // _TICKS)
        times = [calendar.start_of(first + timedelta(day)) for day in range(0, days + 1, step)]
    for at_ms in times:
        words = calendar.local(at_ms).strftime("%H:%M" if days == 1 else "%m-%d")
        yield (at_ms - period.start_ms) / length_ms, words


def _changes(ledger: LedgerReader, scope: Scope) -> Iterator[Row]:
    for entry in ledger.entries(scope.period.start_ms, scope.period.end_ms, lasting=True):
        when = scope.moment(entry.at_ms)
        match entry.event:
            case Changed(change=change) as changed:
                people = person(changed.asked_by), person(changed.approved_by)
                yield when, _in_words(change), changed.reason, *people
                for line in change.unrecovered if isinstance(change, Reopen) else ():
                    yield when, "Not recovered", line, None, None
            case PoolAlarm() | Refusal() | Broken() as alarm:
                what = f"Alarm at {entry.table or 'the pool'}: {alarm.code}"
                yield when, what, alarm.message, None, None


def _in_words(change: Amendment | Reopen) -> str:
    match change:
        case Adjust(account=account, cents=cents, level=level):
            return (
                f"The {account}{f' of {level}' if level else ''} adjusted by {format_money(cents)}"
            )
        case SetTerms(heir=heir):
            return f"New terms, and a retired level's money to {heir}" if heir else "New terms"
        case ClearAlarms():
            return "Alarms cleared"
        case SettlePrize(table=table, seat=seat, paid=paid):
            return (
                f"The prize of {table}, seat {seat}, {'recorded as paid' if paid else 'released'}"
            )
        case GiveUp(table=table, request=request):
            return f"The request {request} of {table} given up, since its archive is lost"
        case Reopen(requests=requests):
            return f"The ledger recovered, with {counted(requests, 'request')} from the tables"

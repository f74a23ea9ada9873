"""A pool's accounts as `upcard meter` shows them. Only that command imports this, and rich."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from upcard.contract.pool import MeterHit
from upcard.game.currencies import format_in, restated, with_code
from upcard.pool.book.accounts import UNITS_PER_CENT, Account
from upcard.pool.book.entries import (
    Adjust,
    Changed,
    ClearAlarms,
    GiveUp,
    Reopen,
    Served,
    SetTerms,
    SettlePrize,
)
from upcard.pool.book.levels import RECENT_HITS
from upcard.pool.book.state import PoolState
from upcard.pool.book.terms import differences
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSettings

CHANGES_SHOWN = 5

_LEVEL_ACCOUNTS: dict[str, Account] = {
    "Meter": "meter",
    "Overflow": "overflow",
    "Set aside": "held",
    "Reserve": "reserve",
    "Awarded": "paid",
}
_AMOUNTS = {"Amount", "Secret", *_LEVEL_ACCOUNTS}

Cells = Sequence[str]


def meter_sheet(settings: PoolSettings, ledger: LedgerReader) -> Group:
    state, zone = ledger.state(), ZoneInfo(settings.gaming_day.time_zone)
    currency = state.opened.currency
    in_force, changes = state.terms.in_words(currency), _changes(ledger, zone)
    hit_columns = ("Claimed", "Table", "Hand", "Amount")
    edits = differences(in_force, settings.terms.in_words(currency))
    refused = [(table, each.message) for table, each in state.standings.items() if each.message]
    alarms = [
        (_time(a.at_ms, zone), a.table, a.code, restated(a.message, currency)) for a in state.alarms
    ]
    awards = [hit for level in state.all_levels() for hit in level.hits]
    awards.sort(key=lambda hit: hit.awarded_ms or 0, reverse=True)
    sections: list[tuple[str, Cells, Iterable[Cells]]] = [
        ("Levels", ("Level", *_LEVEL_ACCOUNTS), _levels(state)),
        ("Accounts", ("Account", "Amount"), _accounts(state)),
        ("Must hit by", ("Level", "Commitment to the secret"), _commitments(state)),
        ("Secrets disclosed", ("Won", "Level", "Secret", "Salt"), _secrets(ledger, zone)),
        ("Terms in force", ("Term", "Value"), in_force.items()),
        ("Edited, and waiting for --apply", ("Term", "In force", "In the file"), edits),
        ("Prizes set aside", hit_columns, _hits(state.pending(), zone, state)),
        (
            "Their names, for --paid or --release",
            ("Prize",),
            [[each.id] for each in state.pending()],
        ),
        ("Latest awards", hit_columns, _hits(awards[:RECENT_HITS], zone, state)),
        ("Latest changes", ("When", "Change", "Asked, approved", "Reason"), changes),
        ("Tables refused", ("Table", "Why"), refused),
        ("Alarms", ("When", "Table", "Code", "What happened"), alarms),
    ]
    return Group(
        _headline(settings, state),
        Text(f"Tables joined: {len(state.standings) - len(refused):,}. Entries: {state.seq:,}."),
        *_stopped(settings, state),
        *(part for section in sections for part in _section(*section)),
    )


def showing(state: PoolState) -> str:
    """What the signs show, in a sentence."""
    amounts = {
        name: with_code(level.balances.cents("meter"), state.opened.currency)
        for name, level in state.levels.items()
    }
    if not state.terms.lower:
        return f"The meter is {amounts[state.terms.name]}."
    return f"The levels are: {'; '.join(' '.join(each) for each in amounts.items())}."


def _headline(settings: PoolSettings, state: PoolState) -> Text:
    amount = with_code(state.balances.cents("meter"), state.opened.currency)
    mark = "  SIMULATED" if state.opened.simulated else ""
    return Text.assemble(f"{settings.name}: ", (amount, "bold green"), (mark, "bold yellow"))


def _stopped(settings: PoolSettings, state: PoolState) -> Iterator[Text]:
    if state.breaks:
        yield Text(
            "\nSTOPPED. These figures may be wrong, and the pool takes no money.", "bold red"
        )
        yield _as_text(next(iter(state.breaks.values())).message)
        yield Text(
            "Stop the pool, back up each table to one folder, and have two people run:\n"
            f"upcard recover {settings.path} FOLDER"
        )


def _levels(state: PoolState) -> Iterator[Cells]:
    for name, level in state.levels.items() if state.terms.lower else ():
        amounts = map(level.balances.cents, _LEVEL_ACCOUNTS.values())
        yield name, *(format_in(cents, state.opened.currency) for cents in amounts)


def _commitments(state: PoolState) -> Iterator[Cells]:
    for name, level in state.levels.items():
        if level.terms.must_hit_by:
            yield name, level.draw.commitment if level.draw else "It is drawn as a table joins."


def _secrets(ledger: LedgerReader, zone: ZoneInfo) -> Iterable[Cells]:
    rows: deque[Cells] = deque(maxlen=CHANGES_SHOWN)
    for entry in ledger.entries(lasting=True):
        for win in entry.event.wins or () if isinstance(entry.event, Served) else ():
            secret = format_in(win.secret, ledger.opened.currency)
            rows.appendleft((_time(entry.happened_ms, zone), win.level, secret, win.salt))
    return rows


def _accounts(state: PoolState) -> list[Cells]:
    """Of all the levels together, with any that have retired."""

    def cents(*accounts: Account) -> int:
        units = sum(level.balances.units(*accounts) for level in state.all_levels())
        return units // UNITS_PER_CENT

    contributed = cents("house", "meter", "overflow", "held", "reserve", "paid")
    amounts = {
        "On the meter": cents("meter"),
        "Overflow above the cap": cents("overflow"),
        "Set aside for claims": cents("held"),
        "Reserve": cents("reserve"),
        "Awarded to date": cents("paid"),
        "From players to date": contributed,
        "From the house to date": -cents("house"),
    }
    return [(name, format_in(amount, state.opened.currency)) for name, amount in amounts.items()]


def _hits(hits: Iterable[MeterHit], zone: ZoneInfo, state: PoolState) -> Iterator[Cells]:
    for hit in hits:
        hand = hit.line.replace("_", " ") + f" ({hit.level})" * bool(state.terms.lower)
        yield _time(hit.at_ms, zone), hit.table, hand, format_in(hit.cents, state.opened.currency)


def _changes(ledger: LedgerReader, zone: ZoneInfo) -> Iterable[Cells]:
    rows: deque[Cells] = deque(maxlen=CHANGES_SHOWN)
    for entry in ledger.entries(lasting=True):
        if isinstance(changed := entry.event, Changed):
            people = f"{changed.asked_by.name}, {changed.approved_by.name}"
            what = _change(changed, ledger.opened.currency)
            rows.appendleft((_time(entry.at_ms, zone), what, people, changed.reason))
    return rows


def _change(changed: Changed, currency: str) -> str:
    match changed.change:
        case Adjust(account=account, cents=cents, level=level):
            of = f" of {level}" if level else ""
            return f"{account}{of} {'+' if cents > 0 else ''}{format_in(cents, currency)}"
        case SetTerms(heir=heir):
            return f"new terms, and retired money to {heir}" if heir else "new terms"
        case ClearAlarms():
            return "alarms cleared"
        case SettlePrize(table=table, seat=seat, paid=paid):
            return f"prize of {table}, seat {seat}, {'paid' if paid else 'released'}"
        case GiveUp(table=table, request=request):
            return f"gave up {table}/{request}"
        case Reopen(requests=requests):
            return f"recovered {requests:,} of the tables' requests"


def _section(title: str, columns: Cells, rows: Iterable[Cells]) -> list[RenderableType]:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
    for name in columns:
        table.add_column(name, justify="right" if name in _AMOUNTS else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_as_text, row))
    return [Text(f"\n{title}", "bold"), table] if table.row_count else []


def _as_text(words: str) -> Text:
    """A table's words are never markup, and never control the terminal."""
    return Text("".join(each if each.isprintable() else "\ufffd" for each in words))


def _time(at_ms: int, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(at_ms // 1000, zone).strftime("%Y-%m-%d %H:%M")

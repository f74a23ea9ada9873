"""Reads a period's records once, and puts the parts' exhibits in order."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from upcard.audit.output.document import Cell, Document, Moment, share
from upcard.audit.output.terminal import Advance, Progress
from upcard.audit.report.changes import Changes
from upcard.audit.report.chips import Chips
from upcard.audit.report.clocks import Clocks
from upcard.audit.report.equipment import Outages
from upcard.audit.report.leads import Leads
from upcard.audit.report.losses import Losses
from upcard.audit.report.meter import meter_exhibits
from upcard.audit.report.overrides import Overrides
from upcard.audit.report.part import Part, Scope
from upcard.audit.report.people import Dealers, LateDisputes, Rulings
from upcard.audit.report.play import Hands, Rounds, SideBets
from upcard.audit.report.prizes import Prizes
from upcard.audit.report.reconciliation import Reconciliation
from upcard.audit.report.trials import Trials
from upcard.audit.report.twins import Twins
from upcard.audit.report.win import Win
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import reach, walk
from upcard.game.wording import listed
from upcard.pool.ledger.archives import ArchiveAway
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.errors import StoreRefused
from upcard.records.timeline import DAY_MS
from upcard.round.events.play import Locked, RoundClosed


class TableUnreadable(StoreRefused):
    def __init__(self, table: str, cause: StoreRefused) -> None:
        super().__init__(str(cause))
        self.table = table


def latest_day(
    histories: Sequence[History], ledgers: Sequence[LedgerReader], calendar: Calendar
) -> date:
    """That of the last lock, so that a table left idle overnight still reports on its play."""
    locks = [
        each.timeline.filed_ms(lock.seq)
        for each in histories
        if (lock := each.last_of(Locked.kind))
    ]
    ends = [(each.timeline, each.last) for each in histories]
    ends += [(each.timeline, each.head[0]) for each in ledgers]
    return calendar.day_of(max(locks or [line.filed_ms(seq) for line, seq in ends], default=0))


def clocks_adrift(
    histories: Sequence[History], ledgers: Sequence[LedgerReader], calendar: Calendar
) -> Iterator[str]:
    """No part of any day's report, which must not change once the day has closed."""
    timelines = [(each.table, each.timeline) for each in histories]
    timelines += [(f"pool {each.opened.pool}", each.timeline) for each in ledgers]
    for who, timeline in timelines:
        if (since_ms := timeline.adrift_after_ms()) is not None:
            yield (
                f"The clock of {who} went back after {calendar.local(since_ms):%Y-%m-%d %H:%M}, "
                "and has not been set right. Until it is, later records are filed under "
                f"{calendar.day_of(since_ms + DAY_MS)}."
            )


def report(
    histories: Sequence[History],
    ledgers: Sequence[LedgerReader],
    first_heads: Mapping[str, int],
    calendar: Calendar,
    days: tuple[date, date],
    progress: Progress,
    *,
    veiled: bool = False,
) -> Document:
    scope = Scope(calendar.days(*days), calendar, veiled)
    pools = {ledger.opened.pool: ledger for ledger in ledgers}
    by_length = sorted(histories, key=lambda history: first_heads[history.id])
    money = Reconciliation(scope, pools, {each.table: first_heads[each.id] for each in by_length})
    rounds, prizes, trials = Rounds(scope), Prizes(scope), Trials(scope)
    others = (part(scope) for part in (Rulings, LateDisputes, Chips, Dealers, Outages, SideBets))
    clocks, losses = Clocks(scope, pools), Losses(scope, money)
    parts: list[Part] = [trials, Twins(scope), money, losses, clocks, prizes, Win(scope)]
    parts += [Changes(scope), Overrides(scope), *others]
    parts += [rounds, Hands(scope), Leads(scope)]
    reaches, warnings = {}, list[str]()
    try:
        for history in histories:
            reaches[history] = reach(history, scope.period)
        with progress("Reading", sum(map(len, reaches.values()))) as advance:
            for history, seqs in reaches.items():
                warnings += _read(history, seqs, parts, scope, advance)
    except ArchiveAway:
        raise  # The pool's, and no fault of this table.
    except StoreRefused as error:
        raise TableUnreadable(history.table, error) from None
    if clocks.named:
        warnings.append(f"A clock was wrong, or far from the pool's: {listed(clocks.named)}.")
    title = f"Gaming day {days[0]}" if days[0] == days[1] else f"Gaming days {days[0]} to {days[1]}"
    if trials.rounds:
        title += " (trial)" if trials.rounds.total() == rounds.all.total() else " (partly a trial)"
    return Document(
        title,
        list(_facts(scope, rounds, prizes)),
        [
            *(exhibit for ledger in ledgers for exhibit in meter_exhibits(ledger, scope)),
            *(
                exhibit
                for part in (parts if histories else [clocks])
                for exhibit in part.exhibits()
            ),
        ],
        [*trials.warnings, *losses.warnings, *_money_warnings(money, ledgers), *warnings],
    )


def _read(
    history: History, seqs: range, parts: Sequence[Part], scope: Scope, advance: Advance
) -> Iterator[str]:
    """Feeds the parts, and yields a warning for each thing that they could not be given."""
    summary, filed = None, scope.period.records_of(history.timeline)
    for part in parts:
        part.begin(history)
    for record, event, summary in walk(history, seqs, advance):
        for part in parts:
            part.see(record, event, summary)
            if isinstance(event, RoundClosed) and summary.locked_seq in filed:
                part.count(summary)
    for part in parts:
        part.finish()
    if summary and summary.standing == "open" and summary.locked_seq in filed:
        yield f"Round {summary.number} at {history.table} is still open, and is not counted."
    for first, last in history.gaps():
        if last + 1 >= filed.start:
            yield (
                f"{history.table}: records {first} to {last} are in an archive that is not here. "
                "Any of its rounds that fall in this period are not counted."
            )


def _facts(scope: Scope, rounds: Rounds, prizes: Prizes) -> Iterator[tuple[str, Cell]]:
    for name, at_ms in (("From", scope.period.start_ms), ("Until", scope.period.end_ms)):
        yield name, Moment(scope.calendar.local(at_ms), "%Y-%m-%d %H:%M %Z")
    yield "Time zone", scope.calendar.zone.key
    yield "Rounds", rounds.all.total()
    if rounds.all:
        yield "Verified", share(rounds.all["verified"], rounds.all.total())
    yield "Void", rounds.all["void"]
    yield "Tax flags", prizes.flags


def _money_warnings(money: Reconciliation, ledgers: Sequence[LedgerReader]) -> Iterator[str]:
    if any(ledger.opened.simulated for ledger in ledgers):
        yield "The pool is simulated. No real money is in these figures."
    if money.unexplained:
        yield (
            "The tables and the pool do not reconcile. `upcard verify` names the records, and any "
            "that were lost in a restore or a step back."
        )
    if money.on_their_way:
        yield (
            f"Some records of {listed(sorted(money.on_their_way))} have yet to reach the office. "
            "Their money is shown as timing."
        )
    for table in sorted(money.restored):
        yield f"{table} was restored from a backup. Rounds lost in the restore are not counted."
    if money.without_ledger:
        pools = listed(sorted(money.without_ledger))
        yield f"The ledger of {pools} is not here, so its meter is not reported or reconciled."
    if money.without_journal:
        tables = listed(sorted(money.without_journal))
        yield f"The meter includes play at {tables}, which is not otherwise in this report."

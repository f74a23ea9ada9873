"""Every check, once the processes have been stopped."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from upcard.contract import topics
from upcard.pool.ledger.reader import LedgerReader
from upcard.records.errors import StoreRefused
from upcard.round.events.play import RoundClosed, Voided
from upcard.round.events.progressive import PrizePaid
from upcard.round.events.table import Started
from upcard_sim.campaigns.crash.history import TableHistory
from upcard_sim.campaigns.crash.pool_checks import POOL_CHECKS, lost_meters
from upcard_sim.campaigns.crash.table_checks import TABLE_CHECKS
from upcard_sim.campaigns.crash.witness import Witness
from upcard_sim.floor import POOL_ID


@dataclass
class CrashReport:
    """`checked` counts what there was to check, so that a run that proved little shows it."""

    checked: Counter[str] = field(default_factory=Counter)
    violations: list[str] = field(default_factory=list)


def judge(journals: Iterable[Path], ledger_path: Path, witness: Witness) -> CrashReport:
    report = CrashReport()
    try:
        with LedgerReader(ledger_path) as ledger:
            for path in journals:
                _judge_table(TableHistory(path), ledger, witness, report)
            report.checked["ledger_entries"] = ledger.verify()
            report.violations += [f"pool: {found}" for found in lost_meters(ledger, witness)]
    except StoreRefused as broken:
        report.violations.append(str(broken))
    return report


def _judge_table(
    history: TableHistory, ledger: LedgerReader, heard: Witness, report: CrashReport
) -> None:
    table = history.table
    found = [each for check in TABLE_CHECKS for each in check(history, heard)]
    found += [each for check in POOL_CHECKS for each in check(history, ledger, heard)]
    report.violations += [f"{table}: {each}" for each in found]
    starts = [step.state for step in history.steps if isinstance(step.event, Started)]
    report.checked.update(
        rounds=len(list(history.events(RoundClosed))),
        void_rounds=len(list(history.events(Voided))),
        restarts_in_a_round=sum(state.round is not None for state in starts),
        jackpots=sum(prize.meter_cents > 0 for prize in history.events(PrizePaid)),
        states=len(heard.payloads[topics.dealer_state(table)]),
        replies=len(heard.payloads[topics.reply(table)]),
        releases=len(heard.releases_ms[table]),
        pool_answers=len(heard.payloads[topics.pool_answer(POOL_ID, table)]),
        journal_records=len(history.steps),
    )

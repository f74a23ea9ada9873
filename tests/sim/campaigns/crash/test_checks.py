"""Each check of `upcard-sim crash` can fail: here it is shown the loss that it is there to find."""

import asyncio
import contextlib
import sqlite3
from dataclasses import replace
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from upcard.journal.reader import JournalReader
from upcard.round.turn import Turn
from upcard.table.devices import hardware
from upcard_sim import plans
from upcard_sim.campaigns.crash.report import judge
from upcard_sim.campaigns.crash.witness import Witness
from upcard_sim.floor import virtual_floor
from upcard_sim.virtual_time import run_virtual

ROYAL = {1: plans.seat(ante=10, progressive=1, play=1, hand="royal-flush")}


async def jackpot_with_a_restart(folder):
    async with virtual_floor(folder) as floor:
        witness = Witness(floor.wall_ms)
        floor.spawn(witness.listen(floor.client("witness")))
        await floor.add_pool()
        table = await floor.add_table(pace=0.25)
        witness.watch_shuffler(table)
        early_ledger = copy(floor.pool_settings.ledger_path, folder / "early.sqlite")
        table.round.plan = plans.RoundPlan(ROYAL)
        await table.players.place_bets()
        await table.dealer.lock()
        await table.controller.restart()
        await asyncio.sleep(5)
        await table.finish()
        await asyncio.sleep(5)
    return SimpleNamespace(
        witness=witness,
        journal=table.settings.journal_path,
        ledger=floor.pool_settings.ledger_path,
        early_ledger=early_ledger,
    )


def copy(source, target):
    with (
        contextlib.closing(sqlite3.connect(source)) as old,
        contextlib.closing(sqlite3.connect(target)) as new,
    ):
        old.backup(new)
    return target


def play(folder):
    with capture_logs():
        return run_virtual(jackpot_with_a_restart(folder))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return play(tmp_path_factory.mktemp("run"))


def violations(run, journal=None, ledger=None):
    report = judge([journal or run.journal], ledger or run.ledger, run.witness)
    return "\n".join(report.violations)


def edited(run, folder, statement):
    path = copy(run.journal, folder / "edited.sqlite")
    with contextlib.closing(sqlite3.connect(path)) as journal:
        journal.executescript(
            f"DROP TRIGGER records_no_delete; DROP TRIGGER records_no_update; {statement}"
        )
    return path


def test_a_run_that_lost_nothing_passes_and_says_what_was_checked(run):
    report = judge([run.journal], run.ledger, run.witness)

    assert report.violations == []
    assert report.checked["jackpots"] == report.checked["restarts_in_a_round"] == 1


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("round-closed", "was published, and is not on record"),
        ("round-closed", "was anchored with the pool, and is not in the chain"),
        ("round-closed", "the contributions that stand are not the bets"),
        ("ruled", "rule in round 1 was accepted, but not recorded"),
        ("prize-paid", "approve_prize in round 1 was accepted, but not recorded"),
        ("prize-paid", "it paid [] cents from the meter"),
        ("requested", "was sent to the pool, and is not on record"),
    ],
)
def test_a_journal_that_lost_its_last_commits_is_found_out(run, tmp_path, kind, words):
    with JournalReader(run.journal) as journal:
        cut = f"DELETE FROM records WHERE seq >= {journal.last_of(kind).seq}"

    assert words in violations(run, journal=edited(run, tmp_path, cut))


def test_a_ledger_that_lost_its_last_commits_is_found_out(run):
    found = violations(run, ledger=run.early_ledger)

    assert "that answer is not in the ledger" in found
    assert "the meter showed" in found
    assert "the journal's requests are not the ledger's" in found
    assert "the journal's answers are not the ledger's" in found


def test_a_broken_chain_is_found_out(run, tmp_path):
    journal = edited(run, tmp_path, "UPDATE records SET at_ms = 0 WHERE seq = 9")

    assert "record 9 does not match its hash" in violations(run, journal=journal)


def test_a_controller_that_deals_on_through_a_restarts_hold_is_found_out(tmp_path, monkeypatch):
    card_orders = hardware._card_orders
    monkeypatch.setattr(
        hardware, "_card_orders", lambda state: card_orders(replace(state, holds=()))
    )

    assert "cards were released in round 1 with no lock or no resume" in violations(play(tmp_path))


def test_a_controller_that_restarts_with_no_hold_is_found_out(tmp_path, monkeypatch):
    deviate = Turn.deviate

    def forget_restarts(turn, code, *what, **how):
        if code != "restart":
            deviate(turn, code, *what, **how)

    monkeypatch.setattr(Turn, "deviate", forget_restarts)

    assert "round 1 went on after a restart with no hold" in violations(play(tmp_path))

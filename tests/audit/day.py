"""A simulated gaming day on two linked tables, and the means to read and to tamper with it."""

import asyncio
import contextlib
import csv
import io
import json
import re
import sqlite3
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from unittest import mock

from structlog.testing import capture_logs

from tests.support.command_line import upcard
from tests.support.journals import tamper
from tests.support.staff_files import add_person
from upcard.contract.base import Person
from upcard.contract.commands import SignIn
from upcard.journal.chain import link
from upcard.journal.reader import JournalReader
from upcard.journal.records import NewRecord
from upcard_sim.floor import virtual_floor
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.staff import Member
from upcard_sim.virtual_time import run_virtual

PACE = 0.25
# The clocks go forward in this night, so the gaming day of 7 March has 23 hours.
GAMING_DAY = {"gaming_day": {"starts": "06:00", "time_zone": "America/Los_Angeles"}}
METER = {"meter": {"seed": 10_000, "rate": "33.3333%", "reserve_rate": "2.5%"}}
DEALER_2 = Member(Person(id="102", name="Dealer 2", role="dealer"), "135792", "BADGE-D2-5170")
REASON = '=HYPERLINK("x") <script>alert(1)</script> [bold]late[/bold]'

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")
JACKPOT, VOID, CRASH = 3, 5, 8


@dataclass
class Day:
    """`rounds` is the simulator's own truth, by table."""

    folder: Path
    rounds: dict = field(default_factory=dict)


def simulate(folder, script, *, seed=1):
    """With a checkpoint every four rounds, so that a short day can be archived."""

    async def run():
        async with virtual_floor(folder, seed=seed, keep_log=False) as floor:
            return await script(floor)

    with capture_logs(), mock.patch("upcard.table.batch.CHECKPOINT_ROUNDS", 4):
        return run_virtual(run())


def set_clock(floor, when):
    floor.clock_offset_ms += int(datetime.fromisoformat(when).timestamp() * 1000) - floor.wall_ms()


def plan(*hands, **options):
    """Seats 1 and up each bet an Ante of 10 and the progressive, and play."""
    seats = {n: seat(ante=10, progressive=1, play=1, hand=hand) for n, hand in enumerate(hands, 1)}
    return RoundPlan(seats, **options)


async def drained(floor):
    while any(controller.state.requests for controller in floor.controllers.values()):
        await asyncio.sleep(0.5)
    await asyncio.sleep(0.5)


async def gaming_day(floor):
    set_clock(floor, "2026-03-07 20:00-08:00")
    await floor.add_pool(settings=GAMING_DAY | METER)
    add_person(floor.folder / "staff.toml", DEALER_2.person, pin=DEALER_2.pin, quick=True)
    one = await floor.add_table(seats=3, pace=PACE, settings=GAMING_DAY)
    played = [await one.play(plan("pair", "two-pair")), await one.play(plan("pair"))]

    set_clock(floor, "2026-03-07 22:30-08:00")
    played.append(await one.play(plan("pair", "royal-flush", "high-card")))
    folds = plan("high-card", "pair")
    folds.seats[1] = seat(ante=10, aces_up=5, play=0, hand="Kd 9c 7h 4s 2d")
    played.append(await one.play(folds))

    one.round.plan = plan("pair", "pair", "pair", mistake="top-card-as-sixth")
    await one.players.place_bets()
    await one.dealer.lock()
    await one.dealer.deal()
    await one.supervisor.rule("void", REASON)
    played.append(await one.finish())
    played.append(await one.play(plan("three-of-a-kind")))

    set_clock(floor, "2026-03-08 01:59:20-08:00")
    await one.terminal.command(SignIn(), DEALER_2.credential)
    played.append(await one.play(plan("pair", "pair")))
    one.round.plan = plan("pair", "two-pair")
    await one.players.place_bets()
    await one.dealer.lock()
    await one.controller.kill()
    await asyncio.sleep(20)
    await one.controller.start()
    played.append(await one.finish())
    await floor.pool.restart()
    await one.open()
    played.append(await one.play(plan("pair", "high-card")))
    played.append(await one.play(plan("four-of-a-kind", "pair")))

    one.equipment.unplug("scanner")
    await asyncio.sleep(12)
    one.equipment.replug("scanner")
    await one.open()
    played.append(await one.play(plan("pair", mistake="missing-card")))
    played.append(await one.play(plan("pair", "pair", "pair")))

    two = await floor.add_table(game="crazy-4-poker", seats=2, pace=PACE, settings=GAMING_DAY)
    crazy = seat(ante=5, super_bonus=5, queens_up=5, progressive=1, play=1, hand="pair")
    others = [await two.play(RoundPlan({1: crazy})) for _ in range(2)]

    # Locked on one gaming day, and voided on the next.
    set_clock(floor, "2026-03-08 05:50-07:00")
    one.round.plan = plan("pair", "pair", mistake="skipped-seat")
    await one.players.place_bets()
    await one.dealer.lock()
    await drained(floor)
    set_clock(floor, "2026-03-08 06:00:01-07:00")
    played.append(await one.finish())
    played.append(await one.play(plan("pair")))
    await drained(floor)
    return Day(floor.folder, {"table-1": played, "table-2": others})


def sheet(*arguments, typed=""):
    """A report's CSV: each section's rows as dicts, by its title."""
    result = upcard("report", *arguments, "--format", "csv", typed=typed)
    assert result.exit_code == 0, result.output
    text = result.stdout_bytes.decode("utf-8-sig")
    about, *blocks = (list(csv.reader(io.StringIO(block))) for block in text.split("\r\n\r\n"))
    sections = {
        heads[0]: [dict(zip(heads[1:], row[1:], strict=True)) for row in rows]
        for heads, *rows in blocks
    }
    warnings = [value for _, name, value in about if name == "Warning"]
    return sections | {"about": {name: value for _, name, value in about}, "warnings": warnings}


def bodies(path):
    data = json.loads(re.search(r'id="upcard-dispute">(.*)</script>', path.read_text(), re.S)[1])
    return [("opening", data["heading"]["opening"])] + [each[2:4] for each in data["records"]]


def first(path, kind, round):
    with JournalReader(path) as journal:
        return next(record for record in journal.round(round) if record.kind == kind)


def rewrite(path, seq, old, new):
    """Edits one record and forges every hash from there on, so that the chain is whole."""
    tamper(path, "")
    with contextlib.closing(sqlite3.connect(path)) as journal, journal:
        (digest,) = journal.execute("SELECT hash FROM records WHERE seq = ?", (seq - 1,)).fetchone()
        query = "SELECT seq, at_ms, round, kind, body FROM records WHERE seq >= ? ORDER BY seq"
        for number, at_ms, round, kind, body in journal.execute(query, (seq,)).fetchall():
            if number == seq:
                assert old in body
                body = body.replace(old, new, 1)
            digest = link(digest, number, NewRecord(at_ms, round, kind, body))
            change = "UPDATE records SET body = ?, hash = ? WHERE seq = ?"
            journal.execute(change, (body, digest, number))

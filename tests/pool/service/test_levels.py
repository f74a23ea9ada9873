"""Levels as signs, managers and auditors meet them."""

import asyncio

import pytest
from structlog.testing import capture_logs

from tests.audit.day import sheet
from tests.pool.floor import MANAGER, SUPERVISOR, Table
from tests.pool.levels import LEVELS, game_without_minor, write_levels
from tests.support.command_line import upcard
from tests.support.staff_files import add_person
from upcard.contract.pool import Award, Contribute, Hit, Reject
from upcard.pool.service.proposals import taking_proposals
from upcard.pool.settings.file import load_pool
from upcard.staff.roster import Roster

WIDE = 'seed = 140\nrate = "80%"\nreserve_rate = "0%"\nmust_hit_by = 400'


async def opened(floor, **changes):
    floor.settings = load_pool(write_levels(floor.folder, **changes))
    await floor.restart()
    table = Table(floor, "t1")
    assert (await table.join(terms=floor.settings.terms.paytable, pays_wins=True)).ok
    return table


async def bet(table):
    return await table.ask(Contribute(round=9, bets=7, stake=100, seats=(1, 2, 3, 4, 5, 6, 7)))


async def test_the_old_fields_carry_the_top_level(floor):
    table = await opened(floor)
    await bet(table)
    major = await table.claim(Hit(seat=1, line="four_of_a_kind", percent=100, level="major"))
    await table.award(major, 1)
    await table.claim(Hit(seat=2, line="four_aces", percent=100, level="mega"))
    await bet(table)

    meter = floor.meter
    assert (meter.cents, meter.hits, [hit.cents for hit in meter.pending]) == (
        1_000_056,
        (),
        [1_000_056],
    )
    assert [(each.title, each.cents, each.must_hit_by) for each in meter.levels[:2]] == [
        ("Mega", 1_000_056, None),
        ("Major", 50_039, None),  # With the fraction of a cent that the prize left.
    ]
    assert [(hit.level, hit.cents) for hit in meter.levels[1].hits] == [("major", 50_038)]


async def test_a_secret_is_in_nothing_that_is_sent_logged_or_printed_until_it_is_won(floor):
    def everything():
        commands = ("meter", path), ("verify", path), ("check", path), ("backup", path, backups)
        printed = [upcard(*command).output for command in commands]
        printed += [upcard("report", path, "--day", "2025-12-31").output]
        return f"{[*sent, *printed]}{logs}{floor.state().levels}"

    sent, path, backups = [], floor.folder / "pool.toml", floor.folder.parent / "backups"
    floor.broker.watch("#", lambda delivery: sent.append(delivery.payload))
    with capture_logs() as logs:
        table = await opened(floor, mini=WIDE)
        draw = floor.state().levels["mini"].draw
        words = draw.salt, f":{draw.secret},", f"{draw.secret / 100:.2f}"
        assert not (await bet(table)).wins
        assert [word for word in words if word in everything()] == []
        assert floor.meter.levels[3].commitment == draw.commitment
        assert [line["commitment"] for line in logs if "commitment" in line] == [draw.commitment]

        while not (answer := await bet(table)).wins:
            pass
    assert all(word in everything() for word in words)

    # The table shows it only after the reveal.
    (win,) = answer.wins
    assert floor.meter.levels[3].pending == ()
    people = {"verified_by": "50", "approved_by": "90", "slip": "S-1"}
    await table.ask(Award(round=9, claim=win.claim, seat=win.seat, **people))
    assert [hit.cents for hit in floor.meter.levels[3].hits] == [win.cents]

    report = sheet(path, "--day", "2025-12-31")
    (mini,) = (row for row in report["Level meters: floor"] if row["Level"] == "mini")
    wagers = 7 * sum(each.entered is not None for each in table.answers[:-1])
    assert (mini["Wagers in"], mini["Hits"]) == (f"{wagers}.00", "1")
    assert mini["Wins"] == report["Must-hit-by wins: floor"][0]["Won"] == f"{win.cents / 100:.2f}"
    assert report["Meter roll-forward: floor, mini"][-1]["Meter"] == "0.00"


@pytest.mark.real_time
async def test_two_people_adjust_add_and_retire_a_level(floor):
    async def meter(*options):
        command = "meter", floor.settings.path, *options, "--reason", "Test"
        return (await asyncio.to_thread(upcard, *command, typed="50\n246813\n\nB-90-XYZ\n")).output

    await opened(floor)
    add_person(floor.settings.staff_file, SUPERVISOR, pin="246813", quick=True)
    add_person(floor.settings.staff_file, MANAGER, badge="B-90-XYZ", quick=True)
    roster = Roster(floor.settings.staff_file)
    async with taking_proposals(floor.settings.socket_path, roster, floor.service.change):
        assert "Say which level, with --level: mega, major" in await meter("--adjust", 5)
        assert 'no level "grand"' in await meter("--adjust", 5, "--level", "grand")
        assert "major 505.00 USD" in await meter("--adjust", 5, "--level", "Major")

        write_levels(floor.folder, mini=None, lucky=LEVELS["mini"])
        assert "no longer has mini, whose money is the players'" in await meter("--apply")
        said = await meter("--apply", "--retire-to", "mega")

    assert "Retire mini, and move its 140.00 USD and its reserve of 0.00 to mega." in said
    assert "Add lucky. The house funds 140.00 USD of its seed." in said
    assert "mega 10,140.00 USD; major 505.00 USD; minor 100.00 USD; lucky 140.00 USD" in said


async def test_a_change_is_refused_or_its_consequences_told_before_anyone_is_asked(floor):
    def told(*options):
        return upcard("meter", floor.settings.path, *options).output

    table = await opened(floor)
    assert "leaves mini at its ceiling" in told("--adjust", 10, "--level", "mini")
    assert "ceiling" not in told("--adjust", 9.99, "--level", "mini")
    dearer = LEVELS["mini"].replace("140", "145")
    write_levels(floor.folder, mini=None, lucky=dearer)
    said = told("--apply", "--retire-to", "lucky")
    assert "Add lucky. The house funds 5.00 USD of its seed." in said
    assert "restarted" not in said

    while not (await bet(table)).wins:
        pass
    assert told("--apply", "--retire-to", "lucky") == (
        "Nothing was changed. A prize is set aside on mini. Settle that first.\n"
    )
    write_levels(floor.folder, game=game_without_minor(floor.folder), minor=None)
    assert "until it is restarted with this paytable" in told("--apply", "--retire-to", "mega")


async def test_the_report_says_what_became_of_each_must_hit_by_win(floor):
    async def won():
        while not (answer := await bet(table)).wins:
            pass
        return {"round": 9, "claim": answer.wins[0].claim, "seat": answer.wins[0].seat}

    table = await opened(floor)
    await table.ask(Reject(**await won(), by="50", reason="Left"))
    await table.ask(Award(**await won(), verified_by="50", approved_by="90", slip="S-1"))
    await won()

    rows = sheet(floor.settings.path, "--day", "2025-12-31")["Must-hit-by wins: floor"]
    assert [row["Outcome"] for row in rows] == ["rejected", "paid", "set aside"]


def test_a_new_ledger_names_the_seed_of_each_level(tmp_path):
    said = upcard("pool", write_levels(tmp_path), "--create").output
    assert "with mega at 10,000.00 USD, major at 500.00 USD, minor at 100.00 USD and mini" in said

"""A person's moves on the felt of `upcard-sim play`, on every rig, and the command itself."""

import re
import sys

import pytest
from click.testing import CliRunner

from tests.support.brokers import need_mosquitto
from tests.support.project import DOCS
from upcard.contract import commands as do
from upcard_config.errors import UserError
from upcard_sim.cli.main import main
from upcard_sim.play.mover import Mover
from upcard_sim.play.moves import MoveRequest
from upcard_sim.runtime.processes import Child, free_port, is_listening


async def make(mover, move, **details):
    await mover.make(MoveRequest.model_validate({"do": move, **details}).root)


async def lock_three_seats(mover):
    terminal = mover.table.terminal
    await mover.table.dealer.load()
    await terminal.until(lambda state: state.step.code == "lock")
    await make(mover, "seat_players")
    await terminal.until(lambda state: len(state.round.seats) == 3)
    await make(mover, "press", key="lock")
    await terminal.until(lambda state: state.phase == "dealing")


@pytest.mark.parametrize("game", ["four-card-poker", "crazy-4-poker"])
@pytest.mark.parametrize("rig", ["basic", "standard", "shoe", "rfid"])
async def test_the_shortcuts_play_clean_rounds_with_the_forced_hand(floor, game, rig):
    await floor.add_pool(game)
    mover = Mover(floor, await floor.add_table(game=game, rig=rig))
    terminal = mover.table.terminal

    for number in (1, 2):
        await make(mover, "force", place="seat4", hand=" Two Pair")
        await lock_three_seats(mover)
        await make(mover, "deal_for_me")
        await terminal.until(lambda state: state.phase == "deciding")
        for seat, times in ((2, 0), (4, 1), (6, 1)):
            await make(mover, "decide", seat=seat, times=times)
        await terminal.until(lambda state: state.step.code == "reveal")
        await make(mover, "press", key="reveal")
        shown = await terminal.until(lambda state: state.step.code == "pay")
        assert shown.round.seats[1].hand.title == "Two pair"
        assert shown.round.seats[2].outcome == "fold"

        await make(mover, "clear")
        await terminal.until(lambda state, number=number: state.round.number > number)

    assert [seen.code for seen, _ in terminal.seen if seen.level == "hold"] == []


async def test_the_shortcuts_deal_a_retrofit_and_its_scan_picks_the_seat(floor):
    await floor.add_pool()
    mover = Mover(floor, await floor.add_table(rig="retrofit"))
    terminal = mover.table.terminal
    await make(mover, "force", place="seat4", hand="full house")
    await make(mover, "seat_players")
    await make(mover, "press", key="lock")
    await terminal.until(lambda state: state.phase == "deciding")
    await make(mover, "deal_for_me")
    for seat in (2, 4, 6):
        await make(mover, "decide", seat=seat, times=1)
    await make(mover, "press", key="reveal")
    await terminal.until(lambda state: state.step.code == "pay")

    await make(mover, "scan", what="seat4")

    shown = await terminal.until(lambda state: state.moves)
    assert [(move.seat, move.cents) for move in shown.moves if move.do == "pay"] == [(4, 5000)]


async def test_enter_and_a_badge_on_the_felt_rule_on_a_hold(floor, table):
    mover = Mover(floor, table)
    await lock_three_seats(mover)
    await table.terminal.command(do.CallFloor(about="dispute"))
    await table.terminal.until(lambda state: state.holds)

    await make(mover, "press", key="enter")
    await make(mover, "show_badge", staff="201")

    shown = await table.terminal.until(lambda state: not state.holds)
    assert shown.phase == "dealing"


async def test_a_packet_put_on_an_empty_seat_is_caught_by_the_controller(floor, table):
    mover = Mover(floor, table)
    await lock_three_seats(mover)

    await make(mover, "pull")
    await make(mover, "touch", place="seat1")

    held = await table.terminal.until(lambda state: state.holds)
    assert held.holds[0].code == "packet-to-empty-seat"


@pytest.mark.parametrize(
    ("do", "details", "complaint"),
    [
        ("pull", {}, "before the bets are locked"),
        ("unload", {}, "not offering the stub"),
        ("keep_sixth", {"index": 0}, "not in your hand"),
        ("scan", {"what": "sixth"}, "no card there"),
        ("decide", {"seat": 1, "times": 1}, "no Ante"),
        ("put_chips", {"spot": "seat9.ante", "cents": 500}, "no such spot"),
        ("plug", {"name": "toaster", "plugged": False}, "no such device"),
        ("force", {"place": "seat1", "hand": "five aces"}, "not a hand"),
        ("force", {"place": "seat1", "hand": "2c 3c 4c 5c 6c 7c"}, "too many cards"),
    ],
)
async def test_what_no_hand_could_do_is_refused_in_words(floor, table, do, details, complaint):
    with pytest.raises(UserError, match=complaint):
        await make(Mover(floor, table), do, **details)


def test_a_folder_of_real_settings_is_refused_and_left_alone(tmp_path):
    (tmp_path / "pool.toml").write_text("a day's work")

    refused = CliRunner().invoke(main, ["play", "--data-dir", str(tmp_path)])

    assert refused.exit_code == 1
    assert "already holds pool.toml" in refused.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a day's work"]


def test_the_command_serves_a_table_that_the_manuals_subscriber_can_follow(tmp_path):
    need_mosquitto()
    (script,) = re.findall(r"```python\n(.*?)```", (DOCS / "mqtt.md").read_text(), re.DOTALL)
    port = free_port()
    argv = [sys.executable, "-m", "upcard_sim", "play", f"--port={port}", "--data-dir", tmp_path]

    with Child(argv, tmp_path / "play.log") as play:
        play.wait_until(lambda: f"http://127.0.0.1:{port}/felt" in play.output())
        broker_port = next(tmp_path.glob("broker-*.conf")).stem.removeprefix("broker-")
        with Child([sys.executable, "-c", script, broker_port], tmp_path / "sub.log") as subscriber:
            subscriber.wait_until(lambda: "table-1 betting None" in subscriber.output())
        assert play.stop() == 0

    assert len(script.splitlines()) == 10
    assert not is_listening(int(broker_port))

"""The Modbus driver against the simulated bus."""

import asyncio
import contextlib
import itertools
import random

import pytest
from pydantic import ValidationError

from tests.support.driving import over_every_link, running, settings_for, until
from upcard_drivers.readings import (
    Alarm,
    KeyPressed,
    Lamps,
    Offline,
    Online,
    SpotsChanged,
    Survey,
    Surveyed,
    now_ms,
)
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.wire.cable import CLEAN, LOSSY, Conditions
from upcard_sim.wire.virtual import VirtualPorts

INPUTS = {"seat1.ante": "1:1", "seat1.play": "1:3", "seat2.ante": "2:1", "key.lock": "2:8"}
LAMPS = {"seat1.ante": "1:1", "seat1.play": "1:2", "hold": "2:5"}


@contextlib.asynccontextmanager
async def wired(conditions=CLEAN, units=(1, 2), baud=115200, **keys):
    ports, bus = VirtualPorts(), ModbusBus(units)
    cable = await ports.serial("/dev/spots", bus, baud=baud)
    cable.conditions = conditions
    keys = {"inputs": INPUTS, "lamps": LAMPS, "poll_ms": 50} | cable.settings | keys
    async with running(ports, "modbus-io", **keys) as driver:
        yield bus, cable, driver


async def bet_light_and_lock(conditions):
    async with wired(conditions) as (bus, _, driver):
        bus.set_input(2, 1, True)
        await driver.next(Online)
        assert await driver.survey() == {
            "seat1.ante": False,
            "seat1.play": False,
            "seat2.ante": True,
        }
        bus.set_input(1, 3, True)
        [change] = (await driver.next(SpotsChanged)).changes
        assert (change.spot, change.covered) == ("seat1.play", True)
        driver.order(Lamps(frozenset({"seat1.play", "hold", "not.wired"})))
        await until(lambda: bus.lamp(1, 2) and bus.lamp(2, 5))
        assert not bus.lamp(1, 1)
        bus.set_input(2, 8, True)
        await asyncio.sleep(1)
        bus.set_input(2, 8, False)
        await driver.survey()

    assert driver.all(KeyPressed) == [KeyPressed("lock")]
    assert not driver.all(Offline)


@over_every_link
async def test_a_bet_is_seen_its_lamp_is_lit_and_the_lock_key_is_pressed(conditions):
    await bet_light_and_lock(conditions)


@pytest.mark.parametrize("byte_by_byte", [False, True])
async def test_an_adapter_may_echo(byte_by_byte):
    await bet_light_and_lock(Conditions(echo=True, byte_by_byte=byte_by_byte))


async def test_an_echo_alone_is_no_answer():
    async with wired(Conditions(echo=True), units=()) as (_, _, driver):
        await asyncio.sleep(20)

    assert not driver.all(Online)
    assert {change.covered for change in driver.changes()} == {None}


@pytest.mark.parametrize("conditions", [CLEAN, LOSSY], ids=["clean", "lossy"])
async def test_every_change_reported_really_happened_within_its_window(conditions):
    chance, history = random.Random(2), [(0, False)]
    async with wired(conditions) as (bus, _, driver):
        for _ in range(300):
            await asyncio.sleep(chance.uniform(0.005, 0.6))
            history.append((now_ms(), not history[-1][1]))
            bus.set_input(1, 1, history[-1][1])

    known = [change for change in driver.changes("seat1.ante") if change.covered is not None]
    real = [b for a, b in itertools.pairwise(known) if a.covered != b.covered]
    assert len(real) > 100
    for change in real:
        assert any(
            change.since_ms <= at <= change.at_ms for at, on in history if on == change.covered
        )
    assert not any(change.covered for change in driver.changes("seat1.play"))


async def test_a_bouncing_contact_is_one_change():
    async with wired(poll_ms=0) as (bus, _, driver):
        await driver.next(SpotsChanged)
        for on in (True, False, True, False, True):
            bus.set_input(1, 1, on)
            await asyncio.sleep(0.004)
        await asyncio.sleep(1)

    assert [change.covered for change in driver.changes("seat1.ante")] == [False, True]


async def test_a_sleeve_last_seen_on_a_spot_is_not_left_there_while_its_unit_is_retried():
    async with wired() as (bus, _, driver):
        await driver.next(SpotsChanged)
        bus.set_input(1, 1, True)
        await driver.next(SpotsChanged)
        bus.kill(1)
        await driver.next(SpotsChanged)

        sleeve, doubt = driver.changes("seat1.ante")[-2:]
        assert (sleeve.covered, doubt.covered) == (True, None)
        assert doubt.at_ms - sleeve.at_ms < 400


async def test_a_survey_sees_a_chip_placed_just_before_it_without_waiting_for_the_cycle():
    async with wired(poll_ms=10_000) as (bus, _, driver):
        await driver.next(SpotsChanged)
        bus.set_input(1, 1, True)
        async with asyncio.timeout(0.02):
            assert (await driver.survey())["seat1.ante"]


async def test_a_survey_waits_for_a_unit_that_missed_a_poll_while_the_rest_carry_on():
    async with wired() as (bus, _, driver):
        await driver.next(SpotsChanged)
        bus.kill(1)
        bus.set_input(1, 1, True)
        driver.order(Survey(1))
        await asyncio.sleep(0.55)
        bus.set_input(2, 1, True)
        await asyncio.sleep(0.06)
        assert driver.changes("seat2.ante")[-1].covered
        bus.revive(1)
        await driver.next(Surveyed)

        assert [change.covered for change in driver.changes("seat1.ante")] == [False, None, True]


async def test_dead_units_are_named_and_do_not_stall_the_rest():
    inputs = {f"seat{unit}.ante": f"{unit}:1" for unit in range(1, 6)}
    async with wired(units=range(1, 6), inputs=inputs, lamps={}) as (bus, _, driver):
        await driver.next(Online)
        for unit in (2, 3, 4):
            bus.kill(unit)
        await asyncio.sleep(5)
        for step in range(40):
            bus.set_input(5, 1, step % 2 == 0)
            await asyncio.sleep(0.23)
        assert "Unit 3 on /dev/spots does not answer" in driver.all(Offline)[-1].why
        assert await driver.survey() == dict(
            zip(inputs, [False, None, None, None, False], strict=True)
        )
        changes = driver.changes("seat5.ante")[1:]
        assert len(changes) == 40
        assert max(change.at_ms - change.since_ms for change in changes) < 170

        for unit in (2, 3, 4):
            bus.revive(unit)
        await driver.next(Online)
        assert None not in (await driver.survey()).values()


async def test_a_unit_that_lost_power_is_lit_again_and_its_stuck_key_is_no_press():
    async with wired() as (bus, _, driver):
        driver.order(Lamps(frozenset({"hold"})))
        await until(lambda: bus.lamp(2, 5))
        bus.kill(2)
        await driver.next(Offline)
        bus.set_input(2, 8, True)
        bus.revive(2)
        await until(lambda: bus.lamp(2, 5))

    assert not driver.all(KeyPressed)


async def test_a_unit_with_only_lamps_is_watched_and_relit_after_a_blink():
    async with wired(units=(1, 2, 3), lamps={"hold": "3:2"}) as (bus, _, driver):
        driver.order(Lamps(frozenset({"hold"})))
        await until(lambda: bus.lamp(3, 2))
        bus.kill(3)
        bus.revive(3)
        await until(lambda: bus.lamp(3, 2))
        bus.kill(3)

        assert "Unit 3" in (await driver.next(Offline)).why


@pytest.mark.parametrize("late_ms", [*range(110, 700, 30), 1050, 1500, 1950])
async def test_a_late_reply_is_never_taken_for_the_answer_to_the_next_request(late_ms):
    async with wired(inputs={"seat1.ante": "1:1"}, lamps={}) as (bus, cable, driver):
        await driver.next(SpotsChanged)
        loop = asyncio.get_running_loop()
        bus.send = lambda reply: loop.call_later(late_ms / 1000, cable.inject, reply)
        bus.set_input(1, 1, True)
        await asyncio.sleep(20)

    assert [change.covered for change in driver.changes()] == [False, None]


async def test_lamps_are_written_only_when_they_change_and_without_waiting_for_the_cycle():
    async with wired(poll_ms=10_000) as (bus, _, driver):
        await asyncio.sleep(1)
        before = bus.writes
        for _ in range(3):
            driver.order(Lamps(frozenset({"hold"})))
            await asyncio.sleep(0.005)
            assert bus.lamp(2, 5)
        await asyncio.sleep(30)

        assert bus.writes == before + 1


async def test_outputs_that_are_not_lamps_are_left_alone():
    async with wired(lamps={"a": "1:1", "b": "1:3"}) as (bus, _, driver):
        bus.receive(bytes.fromhex("01 0F 00 00 00 08 01 FF BE D5"))
        await asyncio.sleep(1)
        driver.order(Lamps(frozenset("b")))
        await asyncio.sleep(1)

        assert [bus.lamp(1, channel) for channel in (1, 2, 3, 4)] == [False, True, True, True]


async def test_a_missing_output_is_one_warning_and_the_spots_still_work():
    async with wired(lamps={"hold": "1:9"}) as (bus, _, driver):
        await asyncio.sleep(10)
        bus.set_input(1, 1, True)

        assert (await driver.survey())["seat1.ante"]
        assert [alarm.text[:22] for alarm in driver.all(Alarm)] == ["Unit 1 will not switch"]


async def test_a_missing_input_is_explained():
    async with wired(inputs={"seat1.ante": "1:9"}) as (_, _, driver):
        assert "Unit 1 on /dev/spots refuses to be read" in (await driver.next(Offline)).why


async def test_the_wrong_baud_rate_is_one_fault_that_says_so():
    async with wired() as (_, cable, driver):
        cable.settings["baud"] = 9600
        await asyncio.sleep(60)

    [fault] = driver.all(Offline)
    assert "set to 115200 baud" in fault.why


async def test_an_inverted_input_is_covered_when_it_is_off():
    async with wired(inverted=["Seat1.Ante"]) as (_, _, driver):
        await driver.next(Online)
        assert (await driver.survey())["seat1.ante"] is True


@pytest.mark.parametrize(("poll_ms", "cycle_s"), [(50, 0.05), (0, 2 * 17.5 / 960)])
async def test_a_cycle_takes_poll_ms_or_else_its_frames_and_their_silences(poll_ms, cycle_s):
    async with wired(baud=9600, poll_ms=poll_ms) as (bus, _, _):
        await asyncio.sleep(1)
        before = bus.polls
        await asyncio.sleep(10)

        assert (bus.polls - before) / 2 == pytest.approx(10 / cycle_s, abs=1)


def test_keys_are_not_spots():
    abilities = settings_for("modbus-io", port="/dev/spots", inputs=INPUTS, lamps=LAMPS).abilities()

    assert abilities.has_keys
    assert abilities.spots == {"seat1.ante", "seat1.play", "seat2.ante"}
    assert abilities.lamps == set(LAMPS)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {"inputs": {"seat3.ante": "2:5", "seat4.play": " 02 : 5"}},
            "seat 3's ante and seat 4's play both use unit 2, input 5. Give each spot its own",
        ),
        ({"lamps": {"hold": "1:1", "dealer.cards": "1:1"}}, "both use unit 1, output 1"),
        ({"inputs": {"seat1.ante": "1:0"}}, "no channel 0"),
        ({"inputs": {"seat1.ante": "0:1"}}, "no unit 0"),
        ({"inputs": {"seat1.ante": 5}}, "not a unit and a channel"),
        ({"inputs": {"key.open": "1:1"}}, "no key.open"),
        ({"inputs": INPUTS, "inverted": ["seat9.ante"]}, "seat9.ante is inverted"),
        ({}, "nothing is wired"),
    ],
)
def test_mistakes_in_the_wiring_are_named(keys, words):
    with pytest.raises(ValidationError, match=words):
        settings_for("modbus-io", port="/dev/spots", **keys)

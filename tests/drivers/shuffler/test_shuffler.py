"""The shuffler driver against the simulated shuffler, which shares no code with it."""

import asyncio
import contextlib
import random

import pytest
from pydantic import ValidationError

from tests.support.driving import over_every_link, running, settings_for, until
from upcard_drivers.readings import (
    Alarm,
    DeckLoaded,
    Offline,
    Online,
    PacketTaken,
    Release,
    ShuffleFinished,
    StubUnloaded,
    Unload,
    now_ms,
)
from upcard_drivers.shuffler.frames import Deframer, Frame
from upcard_drivers.shuffler.messages import FrameKind
from upcard_sim.devices.base import Device
from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.wire.cable import CLEAN, LOSSY, Conditions
from upcard_sim.wire.virtual import VirtualPorts

DECK = tuple(random.Random(1).sample([r + s for s in "cdhs" for r in "23456789TJQKA"], 52))


@contextlib.asynccontextmanager
async def plugged_in(conditions=CLEAN, link="serial", shuffler=None):
    ports, shuffler = VirtualPorts(), shuffler or Shuffler(shuffle_s=2)
    if link == "usb":
        cable = await ports.usb("SIM-1", shuffler, shuffler.USB)
    else:
        cable = await ports.serial("/dev/shuffler", shuffler, baud=9600)
    cable.conditions = conditions
    async with running(ports, "shuffler-link", **cable.settings) as driver:
        yield shuffler, cable, driver


async def shuffled(shuffler, driver, deck="red"):
    shuffler.load(deck, DECK)
    return (await driver.next(ShuffleFinished)).shuffle


async def take_packet(shuffler):
    assert await asyncio.wait_for(shuffler.offered(), 30) == "packet"
    return shuffler.take_packet()


async def take_stub(shuffler):
    assert await asyncio.wait_for(shuffler.offered(), 30) == "stub"
    return shuffler.take_stub()


@over_every_link
@pytest.mark.parametrize("link", ["serial", "usb"])
async def test_a_deck_is_shuffled_dealt_and_unloaded(conditions, link):
    async with plugged_in(conditions, link) as (shuffler, _, driver):
        shuffle = await shuffled(shuffler, driver)
        driver.order(Release(shuffle, (5, 5, 1)))
        for _ in range(3):
            await take_packet(shuffler)
        driver.order(Unload(shuffle))
        await take_stub(shuffler)
        await driver.next(StubUnloaded)

    online, loaded, finished, *packets, stub = driver.readings
    assert online == Online("Simulated shuffler SIM-1 1.0")
    assert (loaded, finished) == (DeckLoaded("red"), ShuffleFinished(shuffle, "red", 52))
    assert [(p.index, p.cards) for p in packets] == [
        (0, DECK[:5]),
        (1, DECK[5:10]),
        (2, DECK[10:11]),
    ]
    assert stub == StubUnloaded(shuffle, DECK[11:])


async def test_lost_and_corrupt_frames_neither_change_a_card_nor_deal_one_twice():
    async with plugged_in(LOSSY) as (shuffler, _, driver):
        taken = []
        for _ in range(40):  # Enough for both sequence numbers to wrap.
            shuffle = await shuffled(shuffler, driver)
            driver.order(Release(shuffle, (5,) * 8))
            taken += [(shuffle, index, await take_packet(shuffler)) for index in range(8)]
            await asyncio.sleep(7)
            assert shuffler.offering is None
            driver.order(Unload(shuffle))
            await take_stub(shuffler)
            assert await driver.next(StubUnloaded) == StubUnloaded(shuffle, DECK[40:])

    assert [(p.shuffle, p.index, p.cards) for p in driver.all(PacketTaken)] == taken


async def test_no_card_is_on_the_wire_while_it_is_inside():
    traffic = []
    for order in (DECK, DECK[::-1]):
        async with plugged_in() as (shuffler, cable, driver):
            sent = []
            cable.tamper = lambda data, sent=sent: sent.append(data) or data
            shuffler.load("red", order)
            driver.order(Release((await driver.next(ShuffleFinished)).shuffle, (5, 5)))
            await shuffler.offered()
            await asyncio.sleep(3)
        traffic.append([(f.kind, f.payload[4:]) for f in Deframer().feed(b"".join(sent))])

    assert FrameKind.SHUFFLE_FINISHED in dict(traffic[0])
    assert traffic[0] == traffic[1]


async def test_a_bad_deck_is_described():
    async with plugged_in() as (shuffler, _, driver):
        shuffler.load("blue", (*DECK[2:], DECK[5]), sort_mode=True)
        finished = await driver.next(ShuffleFinished)

    assert (finished.count, finished.doubled, finished.sort_mode) == (51, (DECK[5],), True)
    assert set(finished.missing) == set(DECK[:2])


async def test_short_packets_and_unread_cards_are_reported_as_they_are():
    async with plugged_in() as (shuffler, _, driver):
        driver.order(Release(await shuffled(shuffler, driver), (5,)))
        shuffler.short_packet()
        shuffler.unreadable = {DECK[1]}
        await take_packet(shuffler)

        assert (await driver.next(PacketTaken)).cards == (DECK[0], None, DECK[2], DECK[3])


async def test_releasing_again_deals_nothing_more():
    async with plugged_in() as (shuffler, _, driver):
        release = Release(await shuffled(shuffler, driver), (5,))
        driver.order(release)
        await take_packet(shuffler)
        await driver.next(PacketTaken)
        driver.order(release)
        await asyncio.sleep(2)

        assert shuffler.offering is None
        assert not driver.all(Alarm)


async def test_a_packet_taken_while_unplugged_is_reported_with_its_true_time():
    async with plugged_in() as (shuffler, cable, driver):
        driver.order(Release(await shuffled(shuffler, driver), (5, 5)))
        await shuffler.offered()
        cable.unplug()
        await asyncio.sleep(1)
        shuffler.take_packet()
        taken_ms = now_ms()
        await asyncio.sleep(20)
        cable.replug()
        packet = await driver.next(PacketTaken)

    assert packet.cards == DECK[:5]
    assert packet.at_ms == pytest.approx(taken_ms, abs=3)


async def test_a_restarted_controller_hears_the_live_deal_and_the_ready_deck_but_no_history():
    shuffler = Shuffler()
    async with plugged_in(shuffler=shuffler) as (_, cable, driver):
        driver.order(Unload(await shuffled(shuffler, driver, "old")))
        await take_stub(shuffler)
        live = await shuffled(shuffler, driver, "red")
        ready = await shuffled(shuffler, driver, "blue")
        driver.order(Release(live, (5, 5)))
        await take_packet(shuffler)
        await driver.next(PacketTaken)
    cable.unplug()

    async with plugged_in(shuffler=shuffler) as (_, _, driver):
        await asyncio.sleep(5)

    _, finished, packet = driver.readings
    assert finished == ShuffleFinished(ready, "blue", 52)
    assert (packet.shuffle, packet.index, packet.cards) == (live, 0, DECK[:5])


async def test_an_order_waits_for_the_link_but_a_void_overtakes_a_release():
    async with plugged_in() as (shuffler, cable, driver):
        shuffle = await shuffled(shuffler, driver)
        cable.unplug()
        driver.order(Release(shuffle, (5, 5)))
        driver.order(Unload(shuffle))
        await driver.next(Offline)
        cable.replug()

        assert await take_stub(shuffler) == DECK


async def test_a_lid_opened_and_closed_while_unplugged_is_still_reported():
    async with plugged_in() as (shuffler, cable, driver):
        await driver.next(Online)
        cable.unplug()
        shuffler.open_lid()
        shuffler.close_lid()
        await driver.next(Offline)
        cable.replug()

        assert (await driver.next(Alarm)).kind == "lid-open"


async def test_a_jam_names_the_deck_that_is_shuffling_and_spares_the_live_one():
    async with plugged_in() as (shuffler, _, driver):
        driver.order(Release(await shuffled(shuffler, driver), (5,)))
        second = shuffler.load("blue", DECK)
        shuffler.jam("blue")
        alarm = await driver.next(Alarm)
        assert (alarm.kind, alarm.shuffle) == ("jam", second)
        assert await take_packet(shuffler) == DECK[:5]
        await asyncio.sleep(5)
        shuffler.clear_jam()

        assert (await driver.next(ShuffleFinished)).shuffle == second


async def test_a_refused_release_is_a_warning():
    async with plugged_in() as (_, _, driver):
        driver.order(Release(99, (5,)))

        assert "does not hold that shuffle" in (await driver.next(Alarm)).text


async def test_a_machine_swapped_between_heartbeats_shows_its_identity():
    async with plugged_in() as (shuffler, _, driver):
        await driver.next(Online)
        shuffler.power_cycle(serial="OTHER")

        assert "OTHER" in (await driver.next(Online)).identity


async def test_a_shuffler_that_falls_silent_is_one_fault():
    async with plugged_in() as (_, cable, driver):
        await driver.next(Online)
        cable.conditions = Conditions(losses=1)
        await asyncio.sleep(60)
        cable.conditions = CLEAN
        await driver.next(Online)

    [fault] = driver.all(Offline)
    assert fault.why.startswith("/dev/shuffler does not answer.")


async def test_nothing_is_lost_while_the_tables_inbox_is_full():
    async with plugged_in() as (shuffler, _, driver):
        driver.order(Release(await shuffled(shuffler, driver), (5, 5)))
        driver.inbox_has_room.clear()
        await take_packet(shuffler)
        await take_packet(shuffler)
        await asyncio.sleep(60)
        driver.inbox_has_room.set()

        await until(lambda: {p.cards for p in driver.all(PacketTaken)} == {DECK[:5], DECK[5:10]})


class Scripted(Device):
    """Answers STATUS with these reports, and nothing else."""

    def __init__(self, *reports):
        self.reports = reports

    def receive(self, data):
        for status in Deframer().feed(data):
            if status.kind == FrameKind.STATUS:
                self.send(Frame(FrameKind.ACK, status.session, 0, b"\0").encode())
                for sequence, (kind, payload) in enumerate(self.reports):
                    self.send(Frame(kind, status.session, sequence, payload).encode())


@pytest.mark.parametrize(
    ("reports", "words"),
    [([], "does not answer"), ([(FrameKind.IDENTITY, b"\x02")], "does not speak version 1")],
)
async def test_a_device_that_cannot_be_identified_never_comes_online(reports, words):
    async with plugged_in(shuffler=Scripted(*reports)) as (_, _, driver):
        await asyncio.sleep(20)

    [fault] = driver.readings
    assert words in fault.why


async def test_a_new_kind_of_report_is_skipped_and_a_short_one_is_a_warning():
    reports = [
        (FrameKind.IDENTITY, b"\x01\0\0\0"),
        (0xC0, b"new"),
        (FrameKind.PACKET_TAKEN, bytes(13)),
    ]
    async with plugged_in(shuffler=Scripted(*reports)) as (_, _, driver):
        assert "cannot be read" in (await driver.next(Alarm)).text

    assert [type(reading) for reading in driver.readings] == [Online, Alarm]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "does not say where"),
        ({"vendor": "1209"}, "does not say where"),
        ({"port": "/dev/ttyS0", "vendor": "1209", "product": "0001"}, "both"),
    ],
)
def test_the_shuffler_is_on_exactly_one_link(keys, words):
    with pytest.raises(ValidationError, match=words):
        settings_for("shuffler-link", **keys)


async def test_nobody_waits_for_the_stub_of_a_deck_that_the_shuffler_no_longer_has():
    async with plugged_in(shuffler=Shuffler()) as (_, _, driver):
        driver.order(Unload(404))

        assert await driver.next(StubUnloaded) == StubUnloaded(404, ())

"""How links fail in the field, through the real pyserial and pyusb code wherever that matters."""

import asyncio
import contextlib
import errno
import itertools
import os
import termios

import pytest
import serial
from pydantic import ValidationError
from usb.backend import libusb1

from tests.support.driving import running, settings_for, until
from upcard_drivers.links import LinkError, SystemPorts
from upcard_drivers.ports import serial_link, usb_link
from upcard_drivers.readings import (
    CardScanned,
    KeyPressed,
    Offline,
    Online,
    PacketTaken,
    Release,
    ShuffleFinished,
    SpotsChanged,
    now_ms,
)
from upcard_sim.devices.base import Device
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.devices.scanners import HidPosScanner
from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.wire.real import RealBench
from upcard_sim.wire.virtual import VirtualPorts

real_time = pytest.mark.real_time
ANTE = {"inputs": {"seat1.ante": "1:1"}}
HAND = ("As", "Kh", "Qd", "Jc", "Ts")


@pytest.fixture
def bench(tmp_path):
    return RealBench(tmp_path)


async def refusal(driver, **keys):
    with pytest.raises(LinkError) as refused:
        await settings_for(driver, **keys).open(SystemPorts())
    return refused.value


@real_time
@pytest.mark.parametrize("link", ["serial", "tcp", "usb"])
async def test_an_unplug_is_one_fault_and_the_deal_goes_on_after_the_replug(bench, link):
    shuffler = Shuffler()
    if link == "usb":
        cable = await bench.usb("SIM-1", shuffler, shuffler.USB)
    else:
        cable = await getattr(bench, link)("shuffler", shuffler, baud=115200)
    async with running(SystemPorts(), "shuffler-link", **cable.settings) as driver:
        shuffler.load("red", HAND)
        shuffle = (await driver.next(ShuffleFinished)).shuffle
        cable.unplug()
        assert "is not connected" in (await driver.next(Offline)).why
        driver.order(Release(shuffle, (5,)))
        cable.replug()
        await shuffler.offered()
        shuffler.take_packet()

        assert (await driver.next(PacketTaken)).cards == HAND
    assert [type(reading) for reading in driver.all(Online | Offline)] == [Online, Offline, Online]


@real_time
@pytest.mark.parametrize(
    "error",
    [serial.SerialException("gone"), OSError(errno.EIO, "I/O"), termios.error(errno.EIO, "I/O")],
    ids=["SerialException", "OSError", "termios.error"],
)
async def test_each_error_of_an_unplug_is_the_same_fault(bench, monkeypatch, error):
    def fail(*_, **__):
        raise error

    def close_and_fail(port, close=serial.Serial.close):
        if port.is_open:
            close(port)
            raise error

    keys = (await bench.serial("spots", ModbusBus(), baud=9600)).settings | ANTE
    link = await settings_for("modbus-io", **keys).open(SystemPorts())
    monkeypatch.setattr(serial_link, "os", type("os", (), {"write": fail}))
    monkeypatch.setattr(serial.Serial, "close", close_and_fail)
    monkeypatch.setattr(serial, "serial_for_url", fail)
    link.write(b"?")
    with pytest.raises(LinkError) as in_use:
        await link.read()
    await link.close()

    assert in_use.value.cause == (await refusal("modbus-io", **keys)).cause == "absent"


async def test_a_device_absent_at_start_is_named_once_retried_with_backoff_and_taken_up():
    class Watched(VirtualPorts):
        tries = []

        async def open_serial(self, settings):
            self.tries.append(now_ms())
            return await super().open_serial(settings)

    async with running(ports := Watched(), "modbus-io", port="/dev/spots", **ANTE) as driver:
        await asyncio.sleep(60)
        await ports.serial("/dev/spots", ModbusBus(), baud=9600)
        await driver.next(Online)

    waits = [round(later - earlier, -2) for earlier, later in itertools.pairwise(ports.tries)]
    assert waits[:7] == [100, 200, 400, 800, 1600, 2000, 2000]
    assert driver.all(Offline) == [
        Offline("/dev/spots is not connected. Check its cable and its power.")
    ]


async def test_a_survey_does_not_wait_for_an_open_that_hangs():
    class Hanging(VirtualPorts):
        async def open_serial(self, settings):
            await asyncio.Event().wait()

    async with running(Hanging(), "modbus-io", port="/dev/spots", **ANTE) as driver:
        await asyncio.sleep(1)

        assert await driver.survey() == {}


@pytest.mark.parametrize("name", ["modbus-io", "shuffler-link"])
async def test_a_frame_that_never_ends_is_a_fault_and_the_next_good_one_is_read(name):
    ports, device = VirtualPorts(), ModbusBus() if name == "modbus-io" else Shuffler()
    cable = await ports.serial("/dev/device", device, baud=9600)
    keys = cable.settings | (ANTE if name == "modbus-io" else {})
    async with running(ports, name, **keys) as driver:
        await driver.next(Online)
        device.send = lambda reply: None
        for _ in range(1000):
            cable.inject(b"\x01\x02\x01")
            await asyncio.sleep(0.01)
        assert len(driver.all(Offline)) == 1
        device.send = cable.inject
        await driver.next(Online)


async def test_a_flood_is_bounded_and_fails_the_link_rather_than_drop_bytes_unseen():
    ports = VirtualPorts()
    cable = await ports.serial("/dev/spots", Device(), baud=9600)
    link = await settings_for("modbus-io", **cable.settings, **ANTE).open(ports)
    for _ in range(1000):
        cable.inject(bytes(1024))
    await asyncio.sleep(2000)

    assert [len(await link.read()) for _ in range(64)] == [1024] * 64
    with pytest.raises(LinkError, match="sends more than can be read"):
        await link.read()


async def test_a_scan_left_waiting_before_the_open_is_not_dealt():
    ports, scanner = VirtualPorts(), HidPosScanner()
    cable = await ports.usb("A1", scanner, scanner.USB)
    scanner.scan("1010")
    await asyncio.sleep(5)
    async with running(ports, "barcode-hid-pos", **cable.settings) as driver:
        await driver.next(Online)
        scanner.scan("4130")

        assert await driver.next(CardScanned) == CardScanned("Kd")


@real_time
async def test_a_reply_left_in_a_serial_port_is_not_a_bet(bench):
    cable = await bench.serial("spots", ModbusBus(), baud=115200)
    cable.inject(bytes.fromhex("01 02 01 05 61 8B"))
    async with running(SystemPorts(), "modbus-io", **cable.settings, **ANTE) as driver:
        await driver.next(Online)
        await driver.survey()

    assert not any(change.covered for change in driver.changes())


async def test_spots_are_unknown_while_the_link_is_down_and_the_snapshot_spans_the_gap():
    ports, bus = VirtualPorts(), ModbusBus()
    cable = await ports.serial("/dev/spots", bus, baud=9600)
    async with running(ports, "modbus-io", **cable.settings, **ANTE) as driver:
        await asyncio.sleep(1)
        cable.unplug()
        pulled_ms = now_ms()
        await driver.next(Offline)
        assert await driver.survey() == {"seat1.ante": None}
        bus.set_input(1, 1, True)
        await asyncio.sleep(9)
        cable.replug()
        [back] = (await driver.next(SpotsChanged)).changes

    assert back.covered
    assert pulled_ms - 100 < back.since_ms <= pulled_ms < pulled_ms + 9000 < back.at_ms


@real_time
async def test_a_keypad_is_taken_from_the_kernel_and_given_back(bench):
    cable = await bench.usb("A1", keypad := Keypad(), keypad.USB)
    async with running(SystemPorts(), "hid-keypad", **cable.settings) as driver:
        assert await driver.next(Online) == Online("1209:0003 Simulated keypad A1")
        assert not cable.kernel_driver
        keypad.press("lock")
        assert await driver.next(KeyPressed) == KeyPressed("lock")

    assert cable.kernel_driver


@real_time
async def test_a_usb_timeout_is_idleness_and_a_device_that_went_is_found_afresh(bench, monkeypatch):
    monkeypatch.setattr(usb_link, "READ_TIMEOUT_MS", 1)  # So that the open alone sees dozens.
    cable = await bench.usb("A1", scanner := HidPosScanner(), scanner.USB)
    async with running(SystemPorts(), "barcode-hid-pos", **cable.settings) as driver:
        await driver.next(Online)
        cable.unplug()
        cable.replug()
        await driver.next(Online)
        scanner.scan("1010")
        await driver.next(CardScanned)

    assert [type(reading) for reading in driver.readings] == [Online, Offline, Online, CardScanned]


async def test_a_card_read_twice_is_one_card():
    ports, scanner = VirtualPorts(), HidPosScanner()
    cable = await ports.usb("A1", scanner, scanner.USB)
    async with running(ports, "barcode-hid-pos", **cable.settings) as driver:
        await driver.next(Online)
        for code in ("1010", "1010", "4130"):
            scanner.scan(code)
            await asyncio.sleep(0.1)

    assert driver.all(CardScanned) == [CardScanned("As"), CardScanned("Kd")]


async def test_a_sleeve_is_reported_as_too_brief_to_be_a_bet():
    ports, bus = VirtualPorts(), ModbusBus()
    cable = await ports.serial("/dev/spots", bus, baud=115200)
    async with running(ports, "modbus-io", **cable.settings, **ANTE) as driver:
        await driver.next(SpotsChanged)
        bus.set_input(1, 1, True)
        await asyncio.sleep(0.08)
        bus.set_input(1, 1, False)
        assert await driver.survey() == {"seat1.ante": False}

    _, covered, cleared = driver.changes()
    assert cleared.at_ms - covered.since_ms < 200


@real_time
async def test_of_two_like_devices_only_the_one_named_is_opened(bench):
    first, second = [await bench.usb(name, Keypad(), Keypad.USB) for name in ("A1", "B2")]
    model = second.settings | {"serial_number": None}
    assert "ports 1-1, 1-2. Set serial_number" in str(await refusal("hid-keypad", **model))

    for choice in ({"serial_number": "B2"}, {"usb_port": "1-2"}):
        async with running(SystemPorts(), "hid-keypad", **model | choice) as driver:
            assert (await driver.next(Online)).identity.endswith("B2")
            assert first.kernel_driver


@real_time
async def test_each_reason_that_a_usb_device_cannot_be_opened_is_told_apart(bench, monkeypatch):
    cable = await bench.usb("A1", Keypad(), Keypad.USB)

    async def why(**keys):
        return await refusal("hid-keypad", **cable.settings | keys)

    assert (await why(serial_number="other")).cause == "absent"
    assert "Set `interface`" in str(await why(interface=1))
    assert "No USB backend" in str(await why(backend="simulater"))
    link = await settings_for("hid-keypad", **cable.settings).open(SystemPorts())
    assert (await why()).cause == "busy"
    await link.close()
    cable.permitted = False
    assert (await why()).cause == "permission"
    monkeypatch.setattr(libusb1, "get_backend", lambda: None)
    assert (await why(backend=None)).cause == "no-libusb"


@real_time
async def test_each_reason_that_a_port_cannot_be_opened_is_told_apart(bench, tmp_path, monkeypatch):
    keys = (await bench.serial("shuffler", Shuffler(), baud=9600)).settings
    (tmp_path / "notes").write_text("")
    link = await settings_for("shuffler-link", **keys).open(SystemPorts())
    assert (await refusal("shuffler-link", **keys)).cause == "busy"
    await link.close()
    assert (await refusal("shuffler-link", port=str(tmp_path / "none"))).cause == "absent"
    assert "not a serial port" in str(await refusal("shuffler-link", port=str(tmp_path / "notes")))

    def forbidden(*_):  # Permissions do not stop root, whom tests may run as.
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", forbidden)
        assert (await refusal("shuffler-link", **keys)).cause == "permission"


@real_time
async def test_an_open_that_is_cancelled_does_not_keep_the_device(bench):
    cable = await bench.usb("A1", Keypad(), Keypad.USB)
    opening = asyncio.create_task(settings_for("hid-keypad", **cable.settings).open(SystemPorts()))
    async with asyncio.timeout(30):
        while cable.kernel_driver:
            await asyncio.sleep(0)
    opening.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await opening

    await until(lambda: cable.kernel_driver and not cable.in_use)


@pytest.mark.parametrize("vendor", ["0c2e", "0C2E", " 0x0c2e ", 0x0C2E])
def test_a_usb_id_is_read_as_people_write_it(vendor):
    settings = settings_for("hid-keypad", vendor=vendor, product="0001")

    assert settings.place() == "USB device 0c2e:0001"
    assert not settings.abilities().simulated


@pytest.mark.parametrize(
    "keys",
    [
        {"vendor": "0c2e:0001", "product": "0001"},
        {"vendor": True, "product": "0001"},
        {"vendor": "0c2e", "product": "0001", "usb_port": "front"},
        {"port": " "},
        {"port": "socket://host"},
        {"port": "socket://host:port"},
        {"port": "rfc2217://host:4001"},
    ],
)
def test_a_place_that_is_none_is_refused_with_a_remedy(keys):
    with pytest.raises(ValidationError, match=r"upcard probe|socket://HOST:PORT"):
        settings_for("shuffler-link", **keys)

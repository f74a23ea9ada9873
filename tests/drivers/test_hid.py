"""The USB keypad and the HID POS scanner."""

import asyncio
import contextlib
import string

import pytest
from pydantic import ValidationError

from tests.support.driving import over_every_link, running, settings_for
from upcard_drivers.boot_keyboard import BootKeyboard
from upcard_drivers.readings import CardDrawn, CardScanned, CodeScanned, KeyPressed, Online
from upcard_sim.devices.keyboard import Keyboard
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.scanners import HidPosScanner
from upcard_sim.wire.cable import CLEAN
from upcard_sim.wire.virtual import VirtualPorts

USB = {"vendor": "1209", "product": "0001"}


@contextlib.asynccontextmanager
async def plugged_in(name, device, conditions=CLEAN, **keys):
    ports = VirtualPorts()
    cable = await ports.usb("A1", device, device.USB)
    cable.conditions = conditions
    async with running(ports, name, **cable.settings, **keys) as driver:
        await driver.next(Online)
        yield driver
        await asyncio.sleep(1)


def typed(*reports):
    keyboard = BootKeyboard()
    return "".join(s.text for report in reports for s in keyboard.feed(bytes.fromhex(report)))


@over_every_link
async def test_the_dealer_locks_and_a_supervisor_keys_a_pin(conditions):
    keys = ["lock", *"1100", "clear", *"23456789", "enter", "void", "reveal"]
    async with plugged_in("hid-keypad", keypad := Keypad(), conditions) as driver:
        for key in keys:
            keypad.press(key)

    assert driver.readings[1:] == [KeyPressed(key) for key in keys]


async def test_a_key_can_be_moved_and_other_keys_do_nothing():
    async with plugged_in("hid-keypad", keyboard := Keyboard(), keys={"lock": " F1"}) as driver:
        keyboard.tap(0x57)
        keyboard.type("q7")
        keyboard.tap(0x3A)

    assert driver.readings[1:] == [KeyPressed("7"), KeyPressed("lock")]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"lock": "-"}, "lock and reveal are both on '-'"),
        ({"void": "0"}, "the digit 0 and void"),
        ({"lock": "red"}, "not a key"),
    ],
)
def test_a_key_has_one_meaning(keys, words):
    with pytest.raises(ValidationError, match=words):
        settings_for("hid-keypad", keys=keys, **USB)


def test_boot_reports_are_decoded_by_usage():
    assert typed("0200040000000000", "00001E0000000000", "20001E2700000000") == "A1)"
    assert typed("0000590000000000", "0000620000000000", "0000580000000000") == "10\n"


def test_a_held_key_is_one_stroke_even_across_a_rollover_error():
    held, overlap = "0000040000000000", "0000050400000000"

    assert typed(held, held, "0000010101010101", overlap, held) == "ab"


def test_every_printable_character_can_be_typed():
    keyboard, reports = Keyboard(), []
    keyboard.send = lambda report: reports.append(report.hex())
    keyboard.type(text := string.digits + string.ascii_letters + string.punctuation + " \t\n")

    assert typed(*reports) == text


@over_every_link
async def test_an_up_card_and_a_long_badge_are_scanned(conditions):
    badge = "BADGE-" + "0123456789" * 12
    async with plugged_in("barcode-hid-pos", scanner := HidPosScanner(), conditions) as driver:
        for code in ("1010", badge, "4130"):
            scanner.scan(code)

    assert driver.readings[1:] == [CardScanned("As"), CodeScanned(badge), CardScanned("Kd")]


async def test_a_scanner_may_shift_its_offsets():
    layout = {"report_bytes": 32, "data_offset": 2, "more_offset": 31}
    async with plugged_in("barcode-hid-pos", scanner := HidPosScanner(), **layout) as driver:
        scanner.send(b"\x02\x042100".ljust(32, b"\0"))

    assert driver.readings[1:] == [CardScanned("Th")]


def test_offsets_must_fit_the_report():
    with pytest.raises(ValidationError, match="must rise in that order"):
        settings_for("barcode-hid-pos", report_bytes=32, **USB)


async def test_in_a_shoe_a_damaged_scan_still_takes_its_place():
    async with plugged_in("barcode-hid-pos", scanner := HidPosScanner(), use="shoe") as driver:
        scanner.send(b"\x02\xff]C01010".ljust(64, b"\0"))
        scanner.scan("9" * 300)
        scanner.send(b"\x02\x02]C010".ljust(63, b"\0") + b"\x01")
        await asyncio.sleep(1)
        scanner.scan("1010")

    assert [drawn.card for drawn in driver.all(CardDrawn)] == [None, None, None, "As"]

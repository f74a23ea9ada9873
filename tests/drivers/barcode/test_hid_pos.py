"""A scanner in USB HID POS mode."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support.attaching import USB, plugged_in
from tests.support.driving import over_every_link, settings_for
from tests.support.frames import junk, said_by
from upcard_drivers.barcode.hid_pos import MAX_CODE_BYTES, PosReports
from upcard_drivers.readings import CardDrawn, CardScanned, CodeScanned
from upcard_sim.devices.scanners import HidPosScanner

POS_ACE = b"\x02\x04]C01010".ljust(64, b"\0")
pos_reports = st.binary(min_size=63, max_size=63).map(lambda rest: b"\x02" + rest)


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


def test_the_simulated_scanner_sends_the_published_layout():
    said = said_by(scanner := HidPosScanner())
    scanner.scan("1010")

    assert said == [POS_ACE]


@given(st.lists(pos_reports | junk))
def test_a_scan_is_read_after_any_reports(reports):
    parser = PosReports(settings_for("barcode-hid-pos", vendor="1209", product="0002"))
    for report in reports:
        assert all(len(scan or "") <= MAX_CODE_BYTES for scan in parser.feed(report, 0))

    assert parser.feed(POS_ACE, 1000)[-1] == "1010"

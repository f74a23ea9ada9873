"""Scanners that send text: down a serial line, or as a USB keyboard."""

import asyncio

import pytest

from tests.support.attaching import LINKS, attached, drawn
from upcard_drivers.maps import files as maps
from upcard_drivers.readings import CardDrawn, CardScanned, CodeScanned, Online
from upcard_sim.devices.scanners import KeyboardScanner, SerialScanner

CODE_OF = {card: code for code, card in maps.suit_rank_codes().items()}
SCANNERS = {"barcode-serial": SerialScanner, "barcode-keyboard": KeyboardScanner}


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("driver", SCANNERS)
async def test_a_scanner_reads_a_deck_and_a_badge(driver, link):
    scanner = SCANNERS[driver](aim="]C0")
    async with attached(driver, scanner, LINKS[link]) as record:
        for code in [*CODE_OF.values(), "Badge_7/x"]:
            scanner.scan(code)
            await asyncio.sleep(1)
    assert [scan.card for scan in record.of(CardScanned)] == list(CODE_OF)
    assert record.of(CodeScanned) == [CodeScanned("Badge_7/x")]


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n", "\t", "\x03\r\n"])
async def test_a_serial_code_may_end_in_any_usual_way(ending):
    scanner = SerialScanner(ending=ending)
    async with attached("barcode-serial", scanner) as record:
        scanner.scan("1010")
        scanner.scan("2100")
        await record.wait_for(CardScanned, 2)
    assert record.readings == [Online(), CardScanned("As"), CardScanned("Th")]


@pytest.mark.parametrize("driver", SCANNERS)
async def test_a_scanning_shoe_counts_a_double_read_once_and_each_failed_read(driver):
    scanner = SCANNERS[driver]()
    async with attached(driver, scanner, use="shoe") as record:
        for code in ("1010", "1010", "NOREAD", "NOREAD", "2100"):
            scanner.scan(code)
        await asyncio.sleep(5)
        scanner.scan("2100")
        await asyncio.sleep(5)
    assert drawn(record.readings) == ["As", None, None, "Th", "Th"]


@pytest.mark.parametrize("driver", SCANNERS)
async def test_half_a_code_is_never_joined_to_the_next(driver):
    scanner = SCANNERS[driver](ending="")
    async with attached(driver, scanner, use="shoe") as record:
        scanner.scan("10")
        await asyncio.sleep(5)
        scanner.scan("2100\n")
        await record.wait_for(CardDrawn, 2)
    assert drawn(record.readings) == [None, "Th"]

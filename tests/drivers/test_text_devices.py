"""The devices that only send text: the Bee-Tek shoe, and serial and keyboard scanners."""

import asyncio
import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from upcard_drivers.barcode.codes import CodeReader
from upcard_drivers.barcode.serial import BarcodeSerialSettings
from upcard_drivers.conformance import recording
from upcard_drivers.maps import files as maps
from upcard_drivers.readings import Alarm, CardDrawn, CardScanned, CodeScanned, Online
from upcard_drivers.registry import settings_model
from upcard_drivers.shoe.beetek import read_line
from upcard_drivers.text_lines import GARBLED, LONGEST_LINE, LineSplitter
from upcard_sim.devices.beetek import Shoe
from upcard_sim.devices.scanners import KeyboardScanner, SerialScanner
from upcard_sim.wire import cable as wire
from upcard_sim.wire.virtual import VirtualPorts

LINKS = {"clean": wire.CLEAN, "bytes": wire.BYTE_BY_BYTE, "noisy": wire.NOISY, "slow": wire.SLOW}
CODE_OF = {card: code for code, card in maps.suit_rank_codes().items()}
FOUR_OF_SPADES = b" [Manual Burn Cards]<Card:4S> \r\n"


@contextlib.asynccontextmanager
async def attached(driver, device, conditions=wire.CLEAN, before=lambda: None, **keys):
    ports = VirtualPorts()
    if driver == "barcode-keyboard":
        cable = await ports.usb("scanner", device, device.USB)
    else:
        cable = await ports.serial("port", device, baud=9600)
    cable.conditions = conditions
    before()
    await asyncio.sleep(1)
    settings = settings_model(driver)(driver=driver, **cable.settings | keys)
    async with recording(settings, ports) as record:
        await record.wait_for(Online)
        yield record


def drawn(readings):
    return [reading.card for reading in readings if isinstance(reading, CardDrawn)]


def through_shoe_parser(data):
    splitter = LineSplitter()
    lines = splitter.feed(data) + splitter.give_up()
    return [reading for line in lines for reading in read_line(line.text, 0)]


@pytest.mark.parametrize(
    ("line", "reading"),
    [
        (b"[Manual Burn Cards]<Card:4S>", CardDrawn("4s", 0)),
        (b"[Game]<Card:4S>", CardDrawn("4s", 0)),
        (b" [Game]<Card:10H> ", CardDrawn("Th", 0)),
        (b"[Manual Burn Cards]<Game>", CardDrawn(None, 0)),
        (b"[Game]<Game>", CardDrawn(None, 0)),
        (b"<W0x01>", Alarm("warning", "The shoe gave warning 0x01.")),
    ],
)
def test_the_shoes_published_lines(line, reading):
    assert read_line(line, 0) == [reading]


@pytest.mark.parametrize("mode", [b"[Game]", b"[GameAlarm]", b"[Manual Burn Cards]"])
def test_the_shoes_alarm_is_not_another_card(mode):
    alarm = Alarm("warning", "The shoe gave alarm E3: a card was not read.")
    assert read_line(mode + b"<Alarm:E3 Card Not Read>", 0) == [alarm]


def test_no_flipped_bit_shifts_the_cards_that_follow():
    for bit in range(len(FOUR_OF_SPADES) * 8):
        damaged = (int.from_bytes(FOUR_OF_SPADES) ^ 1 << bit).to_bytes(len(FOUR_OF_SPADES))
        assert drawn(through_shoe_parser(damaged + b"[Game]<Card:KD>\r\n"))[1:] == ["Kd"]


def test_a_lost_line_ending_loses_no_card():
    data = b"[Game]<Card:4 [Game]<Card:5S>[Game]<Card:6S>\r\n"
    assert drawn(through_shoe_parser(data)) == [None, "5s", "6s"]


@given(st.lists(st.binary(max_size=600) | st.just(b"x" * 5000), max_size=6))
def test_any_bytes_leave_the_parser_small_and_ready_for_the_next_card(chunks):
    splitter, readings = LineSplitter(), []
    for chunk in [*chunks, FOUR_OF_SPADES]:
        for line in splitter.feed(chunk):
            readings += read_line(line.text, 0)
        assert len(splitter) <= LONGEST_LINE
    assert drawn(readings)[-1] == "4s"


@pytest.mark.parametrize("link", LINKS)
async def test_a_deck_is_drawn_with_one_card_unread(link):
    shoe = Shoe()
    async with attached("beetek", shoe, LINKS[link]) as record:
        for card in maps.DECK:
            shoe.draw(card, read=card != "7h")
        await record.wait_for(CardDrawn, 52)
    assert drawn(record.readings) == [card if card != "7h" else None for card in maps.DECK]


async def test_a_card_drawn_before_the_port_opened_is_not_dealt():
    shoe = Shoe()
    async with attached("beetek", shoe, before=lambda: shoe.draw("As")) as record:
        shoe.draw("2c")
        assert (await record.wait_for(CardDrawn)).card == "2c"


async def test_a_line_that_never_ends_takes_its_place_as_unread():
    shoe = Shoe()
    async with attached("beetek", shoe) as record:
        shoe.send(b"[Game]<Card:4")
        await record.wait_for(CardDrawn)
        shoe.draw("2c")
        await record.wait_for(CardDrawn, 2)
    assert drawn(record.readings) == [None, "2c"]


async def test_the_wrong_baud_rate_is_one_warning_and_no_card():
    shoe = Shoe()
    async with attached("beetek", shoe, baud=19200) as record:
        for card in maps.DECK:
            shoe.draw(card)
        await asyncio.sleep(10)
    assert record.readings == [Online(), GARBLED]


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


def code_reader(**keys):
    return CodeReader(BarcodeSerialSettings(driver="barcode-serial", port="port", **keys))


def test_a_card_left_under_the_scanner_is_one_scan():
    reader = code_reader()
    readings = [each for at_ms in range(0, 5000, 200) for each in reader.read("1010", at_ms)]
    assert readings == [CardScanned("As")]


def test_a_badge_reader_never_reads_a_card():
    assert code_reader(use="badges").read("1010", 0) == [CodeScanned("1010")]


def test_a_map_that_lost_every_leading_zero_says_so_at_the_first_scan(tmp_path):
    (tmp_path / "map.csv").write_text("code,card\n101,As\n102,2s\n")
    [alarm] = code_reader(card_map=tmp_path / "map.csv").read("0101", 0)
    assert "lost its leading zeros" in alarm.text
    assert "101" not in alarm.text

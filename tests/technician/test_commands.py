"""The real commands, in their own processes, against devices on pseudo-terminals and USB."""

import asyncio
import contextlib
import json
import random
import re
import sys

import pytest

from upcard.table.settings.file import load_table
from upcard_drivers.maps import files as maps
from upcard_sim.devices.feig import Reader
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.devices.scanners import SerialScanner
from upcard_sim.devices.shuffler import Shuffler
from upcard_sim.wire.real import RealBench

pytestmark = pytest.mark.real_time

HEAD = '[table]\nid = "table-1"\ngame = "four-card-poker"\nseats = 1\n'
PATIENT_BUS = 'reply_timeout_ms = 2000\ninputs = {"seat1.ante" = "1:1", "seat1.play" = "1:2"}\n'


class Table:
    def __init__(self, folder, bench):
        self.folder, self.bench = folder, bench
        self.settings, self.output = HEAD, ""
        self.bus, self.shuffler, self.scanner = ModbusBus([1]), Shuffler(), SerialScanner()

    def add(self, name, driver, cable, more=""):
        keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in cable.settings.items())
        self.settings += f'[devices.{name}]\ndriver = "{driver}"\n{keys}{more}'
        return cable

    async def wire(self):
        serial = self.bench.serial
        self.add("spots", "modbus-io", await serial("spots", self.bus, baud=9600), PATIENT_BUS)
        self.add("shuffler", "shuffler-link", await serial("deal", self.shuffler, baud=115200))
        keypad = await self.bench.usb("pad", Keypad(), Keypad.USB)
        self.keypad_cable = self.add("keypad", "hid-keypad", keypad)

    async def start(self, *arguments):
        (self.folder / "table.toml").write_text(self.settings)
        self.process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "upcard", *arguments),
            cwd=self.folder,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )

    async def told(self, text):
        self.output += (await self.process.stdout.readuntil(text.encode())).decode()

    async def status(self, typed=""):
        self.output += (await self.process.communicate(typed.encode()))[0].decode()
        print(self.output)
        return self.process.returncode


@pytest.fixture
@contextlib.asynccontextmanager
async def table(tmp_path):
    async with RealBench(tmp_path / "ports") as bench:
        table = Table(tmp_path, bench)
        await table.wire()
        try:
            yield table
        finally:
            if table.process.returncode is None:
                table.process.kill()
                await table.process.wait()


async def test_probe_gives_each_device_a_verdict(table):
    scanner = await table.bench.serial("scanner", table.scanner, baud=9600)
    table.add("scanner", "barcode-serial", scanner).unplug()
    table.keypad_cable.permitted = False
    await table.start("probe", "table.toml", "--listen", "0.1")

    assert await table.status() == 1
    verdicts = dict(line.split()[:2] for line in table.output.splitlines()[1:])
    assert verdicts == {
        "spots": "ok",
        "shuffler": "ok",
        "keypad": "permission",
        "scanner": "absent",
    }


async def test_commission_maps_crossed_wires_and_proves_the_bottom_card(table):
    table.shuffler.load("blue", maps.DECK)
    await table.start("commission", "table.toml", "--seat", "1")
    for spot, channel in (("seat1.ante", 2), ("seat1.play", 1)):
        await table.told(f"Put a chip on {spot}")
        table.bus.set_input(1, channel, True)
        await table.told("WRONG")
        table.bus.set_input(1, channel, False)
    await table.shuffler.offered()
    packet = table.shuffler.take_packet()
    await table.shuffler.offered()
    stub = table.shuffler.take_stub()

    assert await table.status(f"eleven\n{packet[0]}\n{packet[-1].upper()}\n") == 1
    assert "'eleven' is not a card" in table.output
    assert "ok: it reports the cards as they lie" in table.output
    assert '[devices.spots.inputs]\n"seat1.ante" = "1:2"\n"seat1.play" = "1:1"\n' in table.output
    assert not {*packet, *stub} & {*re.findall(r"\w+", table.output.replace("such as Th", ""))}


async def test_commission_writes_the_port_the_wires_and_the_polarity_that_it_finds(table):
    port = table.folder / "ports" / "spots"
    table.settings = "# By the cage.\n" + table.settings.replace(str(port), f"{port}-gone")
    table.bus.set_input(1, 1, True)
    await table.start("commission", "table.toml", "--seat", "1", "--only", "spots", "--write")
    table.process.stdin.write(f"http://wrong\n{port}\n".encode())
    for spot, channel, covered in (("seat1.ante", 2, True), ("seat1.play", 1, False)):
        await table.told(f"Put a chip on {spot}")
        table.bus.set_input(1, channel, covered)
        await table.told("WRONG")
        table.bus.set_input(1, channel, not covered)

    assert await table.status() == 0
    assert "not a device server's address" in table.output
    spots = load_table(table.folder / "table.toml").devices["spots"]
    assert (spots.port, spots.inverted) == (str(port), ("seat1.play",))
    assert spots.inputs == {"seat1.ante": "1:2", "seat1.play": "1:1"}
    assert (table.folder / "table.toml").read_text().startswith("# By the cage.\n")


async def test_commission_writes_nothing_that_would_put_two_spots_on_one_wire(table):
    await table.start("commission", "table.toml", "--seat", "1", "--only", "spots", "--write")
    for spot in ("seat1.ante", "seat1.play"):
        await table.told(f"Put a chip on {spot}")
        table.bus.set_input(1, 2, True)
        await table.told("WRONG")
        table.bus.set_input(1, 2, False)

    assert await table.status() == 1
    assert "The wiring is not written" in table.output
    assert (table.folder / "table.toml").read_text() == table.settings


async def test_enrol_maps_a_deck_of_barcodes_and_keeps_their_zeros(table):
    cable = await table.bench.serial("scanner", table.scanner, baud=115200)
    table.add("scanner", "barcode-serial", cable, 'card_map = "cards.csv"\n')
    codes = {f"{number:05}": card for number, card in enumerate(maps.DECK)}
    await table.start("enrol", "cards", "table.toml")
    for code in codes:
        await table.told("Present the")
        table.scanner.scan(code)

    assert await table.status() == 0
    assert maps.read_barcodes(table.folder / "cards.csv") == codes


async def test_enrol_maps_chips_through_a_device_server(table):
    reader, tags = Reader(random.Random(0)), ["E004010000000001", "E004010000000002"]
    reader.lay(1, tags)
    keys = 'chip_map = "chips.csv"\ntimeout_ms = 5000\nantennas = {"seat1.ante" = 1}\n'
    table.add("chips1", "feig-rfid", await table.bench.tcp("chips", reader, baud=38400), keys)
    await table.start("enrol", "chips", "table.toml", "--value", "2.50", "--count", "2")

    assert await table.status() == 0
    assert maps.read_chip_tags(table.folder / "chips.csv") == dict.fromkeys(tags, 250)


async def test_enrol_refuses_a_tag_that_is_in_the_readers_other_map(table):
    reader, (card, chip) = Reader(random.Random(0)), ["E004010000000001", "E004010000000002"]
    (table.folder / "cards.csv").write_text(f"tag,card\n{card},As\n")
    reader.lay(1, [card])
    keys = 'chip_map = "chips.csv"\ncard_map = "cards.csv"\n'
    keys += 'timeout_ms = 5000\nantennas = {"seat1.ante" = 1}\n'
    table.add("chips1", "feig-rfid", await table.bench.tcp("chips", reader, baud=38400), keys)
    await table.start("enrol", "chips", "table.toml", "--value", "5", "--count", "1")
    await table.told("already in cards.csv")
    reader.lay(1, [card, chip])

    assert await table.status() == 0
    assert maps.read_chip_tags(table.folder / "chips.csv") == {chip: 500}


async def test_enrol_says_which_setting_is_missing(table):
    await table.start("enrol", "cards", "table.toml")
    assert await table.status() == 1
    assert table.output.startswith("table.toml: no device has a card_map.")

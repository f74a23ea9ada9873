import asyncio
import random
import re
from functools import partial

from upcard.technician.bench import running
from upcard.technician.walk import Walk
from upcard.technician.wiring import plan_walk, walking_order
from upcard_drivers.keypad.driver import HidKeypadSettings
from upcard_drivers.modbus.settings import ModbusSettings
from upcard_drivers.rfid.feig.settings import FeigSettings
from upcard_sim.devices.feig import Reader
from upcard_sim.devices.keypad import Keypad
from upcard_sim.devices.modbus import ModbusBus
from upcard_sim.wire.virtual import VirtualPorts

INPUTS = {"seat1.ante": 1, "seat1.play": 2, "seat1.cards": 3}
ANTENNAS = {"seat1.ante": 1, "seat1.payout": 2}


class Technician:
    """Does as the walk test says, on a table whose true wiring may differ from its settings."""

    def __init__(self):
        self.bus, self.reader, self.keypad = ModbusBus([1]), Reader(random.Random(0)), Keypad()
        self.inputs = {spot: [channel] for spot, channel in INPUTS.items()}
        self.antennas = dict(ANTENNAS)
        self.normally_on = set()
        self.said, self.lit, self.spot = [], {}, None

    def hear(self, text):
        self.said.append(text)
        later = partial(asyncio.get_running_loop().call_later, 1)
        if asked := re.search(r"Put a chip on (\S+)\.", text):
            later(self.put, asked[1])
        elif asked := re.search(r"the (\w+) key", text):
            later(self.keypad.press, asked[1].lower())
        elif self.spot:
            later(self.cover, self.spot, False)
            self.spot = None

    def put(self, spot):
        self.spot, self.lit[spot] = spot, self.bus.lamp(1, 1)
        self.cover(spot, True)

    def cover(self, spot, covered):
        for channel in self.inputs.get(spot, ()):
            self.bus.set_input(1, channel, covered != (channel in self.normally_on))
        if spot in self.antennas:
            self.reader.lay(self.antennas[spot], ["E004010000000001"] * covered)

    async def walk(self, channels=0, **modbus):
        for channel in self.normally_on:
            self.bus.set_input(1, channel, True)
        ports = VirtualPorts()
        spots = (await ports.serial("spots", self.bus, baud=9600)).settings | modbus
        spots |= {"inputs": {spot: f"1:{channel}" for spot, channel in INPUTS.items()}}
        chips = (await ports.serial("chips", self.reader, baud=38400)).settings
        chips |= {"driver": "feig-rfid", "antennas": ANTENNAS, "chip_map": "chips.csv"}
        keypad = (await ports.usb("keypad", self.keypad, Keypad.USB)).settings
        devices = {
            "spots": ModbusSettings(driver="modbus-io", lamps={"seat1.ante": "1:1"}, **spots),
            "chips": FeigSettings.model_validate(chips, context={"without_maps": True}),
            "keypad": HidKeypadSettings(driver="hid-keypad", **keypad),
        }
        plan = plan_walk(devices, ports, channels)
        async with running(plan.drivers) as bench:
            order = walking_order(set(plan.wires), ("ante", "play"))
            return await Walk(bench, plan, self.hear, wait_s=10).run(order)


def corrections(outcome):
    return [f"{wire.section} {wire.setting(spot)}" for spot, wire in outcome.moved]


async def test_a_table_wired_as_its_settings_say_passes():
    technician = Technician()
    assert (await technician.walk()).faults == []
    assert sum(line.startswith("  ok") for line in technician.said) == 3 + 2 + 3
    assert [spot for spot, lit in technician.lit.items() if lit] == ["seat1.ante"]
    assert not technician.bus.lamp(1, 1)


async def test_crossed_wires_and_antennas_are_mapped():
    technician = Technician()
    technician.inputs |= {"seat1.ante": [2], "seat1.play": [1]}
    technician.antennas = {"seat1.ante": 2, "seat1.payout": 1}
    assert corrections(await technician.walk()) == [
        '[devices.spots.inputs] "seat1.ante" = "1:2"',
        '[devices.chips.antennas] "seat1.ante" = 2',
        '[devices.spots.inputs] "seat1.play" = "1:1"',
        '[devices.chips.antennas] "seat1.payout" = 1',
    ]


async def test_a_spot_on_a_spare_input_is_found():
    technician = Technician()
    technician.inputs["seat1.cards"] = [8]
    outcome = await technician.walk(channels=8)
    assert corrections(outcome) == ['[devices.spots.inputs] "seat1.cards" = "1:8"']


async def test_a_dead_sensor_and_a_short_circuit_are_named_and_the_walk_goes_on():
    technician = Technician()
    technician.inputs |= {"seat1.ante": [], "seat1.play": [2, 3]}
    dead, shorted = (await technician.walk()).faults
    assert dead == "seat1.ante: no input answered. It should be on spots input 1:1."
    assert "spots input 1:2 and spots input 1:3 answered together" in shorted


async def test_two_spots_on_one_input_are_not_mapped():
    technician = Technician()
    technician.inputs["seat1.play"] = [1]
    outcome = await technician.walk()
    assert "as it did for seat1.ante" in outcome.faults[0]
    assert outcome.moved == []


async def test_a_normally_closed_sensor_must_be_marked_inverted():
    technician = Technician()
    technician.normally_on = {2}
    [fault] = (await technician.walk()).faults
    assert fault.startswith("seat1.play: its input is on when the spot is clear")
    assert (await technician.walk(inverted=["seat1.play"])).faults == []


async def test_a_sleeve_that_crosses_another_spot_is_not_taken_for_the_chip():
    technician = Technician()
    loop = asyncio.get_running_loop()
    put = technician.put

    def reach_across(spot):
        technician.cover("seat1.cards", True)
        loop.call_later(0.2, technician.cover, "seat1.cards", False)
        loop.call_later(0.5, put, spot)

    technician.put = reach_across
    assert (await technician.walk()).faults == []

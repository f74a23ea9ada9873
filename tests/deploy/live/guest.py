"""Runs on a table's PC: plugs simulated devices in, and has simulated people use them.

    guest.py commission COMMAND    follows what that command says
    guest.py play ROUNDS           prints each round's number, and the holds that were met
    guest.py deal                  leaves a round unfinished
    guest.py open BADGE            says whether the table lets that badge open it
    guest.py define OFFICE.toml    on the office's PC, adds the table as a manager would

The felt has seat 1's Ante and Play on each other's wires.
"""

import asyncio
import contextlib
import dataclasses
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from upcard.broker import mosquitto, roles
from upcard.clock import wall_ms
from upcard.contract.commands import Credential, OpenTable
from upcard.office.floor import tables
from upcard.office.settings import load_office
from upcard.office.store.database import Database
from upcard.table.settings.file import load_table
from upcard.technician import rewriting
from upcard_drivers.maps.files import DECK
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.people.terminal import Terminal
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.equipment import Equipment
from upcard_sim.table import Table
from upcard_sim.wire.real import RealBench
from upcard_sim.world.pace import Pace

SETTINGS = Path("/etc/upcard/table.toml")
PORTS = Path("/dev/serial/by-id")
CROSSED = {"seat1.ante": "1:2", "seat1.play": "1:1"}


@contextlib.asynccontextmanager
async def plugged_in():
    """Serial ports belong to dialout, as udev would have them. USB is the simulator's own bus."""
    table = load_table(SETTINGS)
    spots = table.devices["spots"]
    wired = {"spots": spots.model_copy(update={"inputs": spots.inputs | CROSSED})}
    async with RealBench(PORTS) as bench:
        pace = Pace(1.0, random.Random(1))
        equipment = Equipment(bench, pace, seed=str(wall_ms()), first_shuffle=wall_ms())
        reached = await equipment.attach(dataclasses.replace(table, devices=table.devices | wired))
        for port in PORTS.iterdir():
            shutil.chown(port, group="dialout")
            port.chmod(0o660)
        usb = {name: keys for name, keys in reached.items() if "backend" in keys}
        hub, fixed = Path(next(iter(usb.values()))["backend_address"]), Path("/run/simulated-usb")
        hub.chmod(0o666)
        fixed.unlink(missing_ok=True)
        hub.rename(fixed)
        yield (
            equipment,
            {name: keys | {"backend_address": str(fixed)} for name, keys in usb.items()},
        )


async def commission(command):
    async with plugged_in() as (equipment, usb):
        patient = {"spots": {"reply_timeout_ms": 2000}}
        rewriting.write(SETTINGS, {"devices": usb | patient})
        process = await asyncio.create_subprocess_shell(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        await _follow(process, equipment)
        sys.exit(await process.wait())


async def _follow(process, equipment):
    felt, shuffler, said, packet = equipment.felt, equipment.shuffler, "", []

    def answer(text):
        process.stdin.write(f"{text}\n".encode())

    while letter := (await process.stdout.read(1)).decode(errors="replace"):
        print(letter, end="", flush=True)
        said += letter
        if said.endswith("[y/N]"):
            answer("y")
        elif found := re.search(r"(\w+) \(.*\n.*type its port", said):
            answer(next(PORTS.glob(f"*-{found[1]}")))
        elif found := re.search(r"Put a chip on (\w+\.\w+)\.", said):
            felt.put_chips(found[1], 500)
        elif found := re.search(r"Hold down the (\w+) key", said):
            await equipment.console.press(found[1].lower())
        elif said.endswith(("  ok:", "  WRONG:")):
            felt.clear()
        elif said.endswith("Load a deck"):
            shuffler.load("blue", DECK)
        elif said.endswith("Take the packet"):
            await shuffler.offered()
            packet = shuffler.take_packet()
        elif said.endswith("Take the rest"):
            await shuffler.offered()
            shuffler.take_stub()
        elif said.endswith(("The bottom card", "The top card")):
            answer(packet[0 if "bottom" in said[-15:] else -1])
        else:
            continue
        said = ""


def _terminal(table):
    """The simulated staff read MQTT, not the screen, so they are given a login of their own."""
    user = dataclasses.replace(roles.terminal(table, None), role="simulator")
    password = Path("/run/simulator.password")
    password.write_text("simulator")
    lines = {
        "acl": mosquitto.acl([user]),
        "passwords": mosquitto.password_hashes({user.name: "simulator"}),
    }
    for name, added in lines.items():
        path = Path("/etc/mosquitto/upcard") / name
        if user.name not in (text := path.read_text()):
            path.write_text(text + "\n".join(added) + "\n")
    subprocess.run(["systemctl", "reload", "mosquitto"], check=True)
    bus = MqttBus(MqttSettings(username=user.name, password_file=password), user.name)
    return Terminal(table, bus, wall_ms, patience_s=120)


@contextlib.asynccontextmanager
async def at_the_table():
    async with plugged_in() as (equipment, _):
        settings = load_table(SETTINGS)
        table = Table(settings, equipment, _terminal(settings.id), None, seed="1")
        running = asyncio.create_task(table.run())
        yield table
        running.cancel()


def _plan(table):
    progressive = {"progressive": 1} if table.settings.rules.pool else {}
    return RoundPlan({1: seat(ante=10, play=1, **progressive)})


async def play(rounds):
    async with at_the_table() as table:
        await table.open()
        played = [await table.play(_plan(table)) for _ in range(int(rounds))]
        assert not [each for round_ in played for each in table.differences(round_)]
        holds = [each.code for each, _ in table.terminal.seen if each.level == "hold"]
        print(json.dumps({"rounds": [each.number for each in played], "holds": holds}))


async def deal():
    async with at_the_table() as table:
        await table.open()
        playing = asyncio.create_task(table.play(_plan(table)))
        await table.terminal.until(lambda state: state.phase == "dealing", "the deal")
        playing.cancel()


async def open_with(badge):
    async with at_the_table() as table:
        await table.terminal.until(lambda state: True, "the table")
        print((await table.terminal.command(OpenTable(), Credential(badge=badge))).code)


async def define(office):
    with Database(load_office(Path(office))) as database, database.writing() as connection:
        table = tables.Table("table-1", "Table 1", seats=1, pool="floor")
        tables.define_table(connection, table, "a test", "another")


if __name__ == "__main__":
    actions = {"commission": commission, "play": play, "deal": deal}
    actions |= {"open": open_with, "define": define}
    asyncio.run(actions[sys.argv[1]](*sys.argv[2:]))

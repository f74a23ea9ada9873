"""Copies of release 1's files, and tables that play on from them.

All that the `test_stored_*` tests know of Upcard's Python is here. The rest is the `upcard`
command, messages as JSON, and SQLite.
"""

import asyncio
import contextlib
import itertools
import json
import lzma
import shutil
import sqlite3
import tomllib
from pathlib import Path

from tests.support.command_line import upcard
from upcard_sim.floor import real_floor, virtual_floor

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-1"

# Each floor's rig, and the shipped game that its settings began from.
FLOORS = {
    "closed": ("standard", "four-card-poker"),
    "betting": ("basic", "crazy-4-poker"),
    "dealing": ("standard", "four-card-poker"),
    "dealing-shoe": ("shoe", "four-card-poker"),
    "deciding": ("rfid", "crazy-4-poker"),
    "settling": ("rfid", "four-card-poker"),
    "settling-keyed": ("standard", "four-card-poker"),
    "checkpoints": ("standard", "four-card-poker"),
    "archived": ("standard", "four-card-poker"),
}
JOURNAL, LEDGER = "table-1.journal.sqlite", "floor.ledger.sqlite"
SUPERVISOR = {"staff": "201", "pin": "592714"}
MANAGER = {"badge": "BADGE-M1-9042"}
PATIENCE_S = 60


def unpack(name, parent):
    folder = Path(shutil.copytree(RELEASE / name, parent / name))
    for packed in list(folder.rglob("*.xz")):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
    return folder


def as_read(name):
    """What release 1 itself read from that floor."""
    return json.loads(lzma.decompress((RELEASE / name / "read.json.xz").read_bytes()))


def printed(*arguments):
    result = upcard(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def query(path, sql, *values):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return database.execute(sql, values).fetchall()


def bodies(folder, kind):
    rows = query(folder / JOURNAL, "SELECT body FROM records WHERE kind = ? ORDER BY seq", kind)
    return [json.loads(body) for (body,) in rows]


def entered(folder, request):
    """The kind of each entry that the ledger has for a request."""
    rows = query(folder / LEDGER, "SELECT kind FROM entries WHERE request = ?", request)
    return [kind for (kind,) in rows]


async def until(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not (found := condition()):
            await asyncio.sleep(0.05)
    return found


class Restarted:
    """A table as its terminal knows it, with a felt to move things on."""

    def __init__(self, floor, table):
        self._floor, self._table = floor, table
        self._ids = itertools.count(1)
        self._replies = {}
        floor.broker.watch("upcard/v1/dealer/table-1/reply", self._on_reply)

    def _on_reply(self, delivery):
        reply = json.loads(delivery.payload)
        self._replies[reply["id"]] = reply

    def _retained(self, topic):
        return json.loads(self._floor.broker.retained.get(f"upcard/v1/{topic}", "null"))

    @property
    def state(self):
        return self._retained("dealer/table-1/state")

    @property
    def recall(self):
        return self._retained("dealer/table-1/recall")

    @property
    def meter(self):
        return self._retained("public/pool/floor/meter")

    async def shows(self, wanted):
        await until(lambda: self.state and wanted(self.state))
        return self.state

    async def asks_to(self, step):
        return await self.shows(lambda state: state["step"]["code"] == step)

    async def send(self, do, by=None, **fields):
        command = {
            "v": 1,
            "id": f"test-{next(self._ids)}",
            "boot": self.state["boot"],
            "round": self.state["round"]["number"],
            "sent_ms": self._floor.wall_ms(),
            "action": {"do": do, **fields},
            "credential": by,
        }
        self._floor.broker.publish("upcard/v1/dealer/table-1/command", json.dumps(command).encode())
        return await until(lambda: self._replies.get(command["id"]))

    async def do(self, do, by=None, **fields):
        reply = await self.send(do, by, **fields)
        assert reply["ok"], reply

    async def rule(self, code, ruling):
        (hold,) = self.state["holds"]
        assert hold["code"] == code
        await self.do("rule", SUPERVISOR, hold=hold["id"], ruling=ruling, reason="Checked on video")

    def put(self, felt):
        """By spot: cents, or cards."""
        for spot, what in felt.items():
            if isinstance(what, str):
                self._table.felt.put_cards(spot, what.split())
            else:
                self._table.felt.put_chips(spot, what)

    async def clear_the_felt(self):
        """Ends a settled round: the cards are collected in pay order, and then the chips."""
        felt, number = self._table.felt, self.state["round"]["number"]
        for spot in sorted(felt.spots_with_cards(), reverse=True):
            felt.take_cards(spot)
            await asyncio.sleep(1)
        await self.shows(lambda state: state["round"]["number"] > number)
        for spot in felt.spots_with_chips():
            felt.take_chips(spot)

    async def lock(self, bets):
        """By seat, in whole units."""
        await self._table.open()
        for seat, stakes in bets.items():
            await self._table.bet(seat=seat, **stakes)
        assert await self._table.dealer.lock()

    async def play(self, rounds=1):
        """Random rounds, each held to the felt and to the simulator's own sums."""
        await self._table.open()
        for _ in range(rounds):
            number = self.state["round"]["number"]
            round_ = await self._table.play()
            assert self._table.differences(round_) == []
            assert (round_.number, round_.void) == (number, False)

    async def cut_the_power(self):
        boot = self.state["boot"]
        await self._table.controller.restart()
        await self.shows(lambda state: state["boot"] != boot and _devices_are_up(state))


def _devices_are_up(state):
    return all(device["online"] for device in state["devices"])


@contextlib.asynccontextmanager
async def restarted(folder, felt=None):
    """That floor, started on its stored settings. Afterwards, old and new must verify together."""
    rig, game = FLOORS[folder.name]
    settings = tomllib.loads((folder / "table-1.toml").read_text())
    async with virtual_floor(folder, keep_log=False) as floor:
        if (pool := folder / "pool.toml").exists():
            await floor.add_pool(settings=tomllib.loads(pool.read_text()))
        simulated = await floor.add_table(
            game=game,
            rig=rig,
            seats=settings["table"]["seats"],
            pace=1.0 if rig == "rfid" else 0.25,
            settings=settings,
            opened=False,
        )
        table = Restarted(floor, simulated)
        table.put(felt or {})
        await table.shows(_devices_are_up)
        yield table
    printed("verify", folder, *([] if _is_whole(folder) else ["--partial"]))


def _is_whole(folder):
    return folder.name != "archived" or (folder / "archives").exists()


@contextlib.asynccontextmanager
async def display(folder, port):
    """`upcard display` on the stored settings, moved to that port and to a broker of its own."""
    async with real_floor(folder) as floor:
        path = folder / "display.toml"
        ports = {"port = 8080": f"port = {port}", "port = 1883": f"port = {floor.broker.port}"}
        lines = (ports.get(line, line) for line in path.read_text().splitlines())
        path.write_text("\n".join(lines))
        server = floor.process("display", "display", path)
        await server.start()
        try:
            yield
        finally:
            await server.stop()

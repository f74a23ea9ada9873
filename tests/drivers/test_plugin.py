"""A plug-in package is built, installed and found by its entry point, with no change to Upcard."""

import asyncio
import contextlib
import subprocess
from pathlib import Path

import pytest
import uv
from click.testing import CliRunner

from upcard.cli.main import main
from upcard_drivers.conformance import ShufflerConformance
from upcard_drivers.registry import settings_model
from upcard_sim.devices.base import Device
from upcard_sim.virtual_time import run_virtual
from upcard_sim.wire.virtual import VirtualPorts


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    install = ["pip", "install", "--quiet", "--offline", "--no-cache", "--no-deps", "--target"]
    subprocess.run([uv.find_uv_bin(), *install, site, Path(__file__).parent / "plugin"], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        yield


class ImaginaryShuffler(Device):
    def __init__(self):
        super().__init__()
        self.shuffle = 0
        self.said = []
        self.orders = asyncio.Queue()
        self.deals_twice = False

    def say(self, *words):
        self.said.append(" ".join(map(str, words)).encode() + b"\n")
        self.send(self.said[-1])

    def receive(self, data):
        match data.decode().split():
            case ["HELLO"]:
                self.send(b"I_AM example-1\n" + b"".join(self.said))
            case ["DEAL", shuffle, *sizes] if int(shuffle) == self.shuffle:
                for size in map(int, sizes if self.deals_twice or not self.packets else []):
                    self.packets.append(self.cards[:size])
                    self.orders.put_nowait(len(self.packets) - 1)
                    del self.cards[:size]
            case ["UNLOAD", shuffle] if int(shuffle) == self.shuffle:
                self.unloaded.set()

    async def load(self, cards):
        self.shuffle += 1
        self.cards, self.packets, self.said = list(cards), [], []
        self.unloaded = asyncio.Event()
        self.say("READY", self.shuffle, len(cards))

    async def take_packet(self):
        index = await self.orders.get()
        self.say("PACKET", self.shuffle, index, *reversed(self.packets[index]))
        return self.packets[index]

    async def take_stub(self):
        await self.unloaded.wait()
        self.say("STUB", self.shuffle, *self.cards)
        return self.cards


class TestExampleShuffler(ShufflerConformance):
    keys = {}
    deals_twice = False
    run = staticmethod(run_virtual)

    @contextlib.asynccontextmanager
    async def harness(self):
        shuffler = ImaginaryShuffler()
        shuffler.deals_twice = self.deals_twice
        shuffler.ports = VirtualPorts()
        cable = await shuffler.ports.serial("shuffler", shuffler, baud=9600)
        shuffler.unplug, shuffler.replug = cable.unplug, cable.replug
        model = settings_model("example-shuffler")
        shuffler.settings = model(driver="example-shuffler", **cable.settings, **self.keys)
        yield shuffler


def test_conformance_fails_a_driver_that_reports_packets_upside_down():
    suite = TestExampleShuffler()
    suite.keys = {"lists_top_first": False}
    with pytest.raises(AssertionError, match="bottom to top"):
        suite.test_packets_and_the_stub_are_reported_as_taken()


def test_conformance_fails_a_shuffler_that_deals_again_after_a_restart():
    suite = TestExampleShuffler()
    suite.deals_twice = True
    with pytest.raises(AssertionError, match="must deal nothing more"):
        suite.test_a_restart_recalls_the_deal_and_never_deals_twice()


def test_the_plug_in_and_its_settings_are_listed():
    listing = CliRunner().invoke(main, ["drivers"]).output
    assert ["example-shuffler", "plug-in"] in [line.split()[:2] for line in listing.splitlines()]
    assert "lists_top_first" in CliRunner().invoke(main, ["drivers", "example-shuffler"]).output

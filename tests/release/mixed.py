"""A floor whose PCs each run release 1 or today's code, on the brokers of `upcard broker`."""

import asyncio
import contextlib
import json
import tomllib

import trustme

from tests.broker.test_floor import distinct_ports
from tests.release.releases import TODAY
from tests.support.brokers import need_mosquitto, running, until
from upcard.contract import topics
from upcard.pool.ledger.reader import LedgerReader
from upcard.round.rules import Timing
from upcard_config.reader import SettingsFile
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.floor import POOL_ID, Floor, RealFloor
from upcard_sim.runtime.processes import Child, is_listening
from upcard_sim.runtime.services import ProcessService
from upcard_sim.wire.real import RealBench

PACE = 0.25

# The simulator would write these, and release 1 does not know them.
_FIRST_TIMING = {"brush_ms", "restack_ms", "press_ms", "landing_ms", "up_card_ms", "stall_ms"}
_LATER = {"habits": None, "timing": dict.fromkeys(set(Timing.model_fields) - _FIRST_TIMING)}
_LATER_AT_A_POOL = {"pool": {"allow_player_edge": None}}

_PLAN = """
[floor]
host = "localhost"
port = {0}
ca_file = "ca.pem"
cert_file = "floor.pem"
key_file = "floor.key"
pit_displays = ["desk", "watcher"]
[tables.table-1]
pool = "floor"
port = {1}
[tables.table-2]
pool = "floor"
port = {2}
"""
_BROKERS = "floor", "tables/table-1", "tables/table-2"


class Installed(ProcessService):
    """A command, as run by whichever release its PC has."""

    def __init__(self, release, arguments, log, spawn):
        super().__init__(arguments, log, spawn)
        self.release = release

    async def start(self):
        if self.child is None or not self.child.running:
            self.child = Child([*self.release.argv, *self._arguments], self.log)
            self._watch = self._spawn(self._fail_if_it_exits(self.child))

    async def upgrade(self):
        await self.stop()
        self.release = TODAY
        await self.start()


class Brokers:
    """The floor's, over TLS, and one bridged to it for each table."""

    def __init__(self, folder):
        self._folder, self._children = folder, []
        self._ports = dict(zip(_BROKERS, distinct_ports(3), strict=True))
        folder.mkdir()
        authority = trustme.CA()
        certificate = authority.issue_cert("localhost")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "floor.pem")
        certificate.private_key_pem.write_to_path(folder / "floor.key")
        (folder / "floor.toml").write_text(_PLAN.format(*self._ports.values()))

    async def install(self, release):
        said = await self.write(release)
        await self.restart()
        return said

    async def write(self, release):
        return await release.run("broker", self._folder / "floor.toml", "--here")

    async def restart(self):
        self.stop()
        for pc, port in self._ports.items():
            conf = self._folder / "brokers" / pc / "mosquitto/upcard.conf"
            self._children.append(Child([need_mosquitto(), "-c", conf], conf.with_name("log")))
            await until(lambda port=port: is_listening(port))

    def stop(self):
        while self._children:
            self._children.pop().stop()

    def section(self, user):
        return tomllib.loads(self._file(user).read_text())

    def bus(self, user):
        return MqttBus(SettingsFile(self._file(user)).validate(MqttSettings, "mqtt"), user)

    def _file(self, user):
        (path,) = self._folder.rglob(f"{user}.toml")
        return path


class MixedFloor(RealFloor):
    """`pit` has heard all that a pit display may."""

    def __init__(self, folder, bench, brokers, release):
        Floor.__init__(self, folder, 1, bench, MqttSettings().port)
        self.brokers, self._release = brokers, release
        self._pool_boot = None

    def client(self, name):
        return self.brokers.bus(f"terminal.{name.removesuffix('-terminal')}")

    def process(self, name, *arguments):
        return Installed(self._release, arguments, self.folder / f"{name}.log", self.spawn)

    async def open(self, *releases):
        """The pool's release, and then each table's."""
        self._release, *tables = releases
        await self.add_pool(settings=_LATER_AT_A_POOL | self.brokers.section(f"pool.{POOL_ID}"))
        for number, self._release in enumerate(tables, 1):
            settings = _LATER | self.brokers.section(f"table.table-{number}")
            await self.add_table(seats=2, pace=PACE, settings=settings, opened=False)
        await asyncio.gather(*(table.open() for table in self.tables.values()))
        await self.takes_bets()
        return [*self.tables.values()]

    def latest(self, topic):
        return json.loads((self.pit.payloads(topic) or ["{}"])[-1])

    async def takes_bets(self):
        """After the pool has started: until every table has joined it."""

        def is_back():
            status = self.latest(topics.pool_status(POOL_ID))
            return status.get("online") and status["boot"] != self._pool_boot and status["boot"]

        self._pool_boot = await until(is_back)
        for table in self.tables.values():
            await table.terminal.until(lambda state: state.progressive.open, "the progressive")

    def pool_state(self):
        with LedgerReader(self.pool_settings.ledger) as ledger:
            return ledger.state()

    async def comes_to(self, **cents):
        """Until the ledger's accounts are these."""

        def found():
            balances = self.pool_state().balances
            return {account: balances.cents(account) for account in cents}

        with contextlib.suppress(TimeoutError):
            await until(lambda: found() == cents)
        assert found() == cents, found()


@contextlib.asynccontextmanager
async def mixed_floor(folder, release_1):
    """Its brokers are as release 1 sets them up."""
    brokers = Brokers(folder / "network")
    with contextlib.ExitStack() as stack:
        stack.callback(brokers.stop)
        await brokers.install(release_1)
        async with RealBench(folder / "ports") as bench:
            floor = MixedFloor(folder / "floor", bench, brokers, release_1)
            async with running(brokers.bus("pit.watcher"), "#") as floor.pit, floor.running():
                yield floor

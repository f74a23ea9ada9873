"""What `upcard broker` writes, run by real Mosquittos: a floor over TLS, and two bridged tables.

Mosquitto acknowledges a forbidden subscription or publish, so every test here goes by delivery.
"""

import contextlib
import getpass
import itertools

import pytest
import trustme
from structlog.testing import capture_logs

from tests.support.brokers import need_mosquitto, running, until
from upcard.broker.floor import load_floor
from upcard.broker.installer import INSTALLED, RELAY_SOCKET
from upcard.broker.output import write_floor
from upcard.clock import wall_ms
from upcard.contract import topics
from upcard.contract.base import Status
from upcard.heartbeat import Heartbeats
from upcard_config.reader import SettingsFile
from upcard_drivers.mqtt.bus import Delivery
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.runtime.processes import Child, free_port, is_listening

pytestmark = pytest.mark.real_time

FLOOR = """
[floor]
host = "localhost"
port = {0}
ca_file = "ca.pem"
cert_file = "floor.pem"
key_file = "floor.key"
pit_displays = ["desk"]
public_displays = ["lobby"]
management_systems = ["cms"]
[tables.t1]
pool = "main"
port = {1}
[tables.t2]
pool = "main"
port = {2}
"""

EVERYBODY = {
    *("pool.main", "pit.desk", "public.lobby", "management.cms"),
    *(f"{role}.{table}" for role in ("table", "terminal", "sign") for table in ("t1", "t2")),
}


def policy():
    """For each topic: who can write it, and who can read it. Not derived from the generator."""
    rules = {
        topic: ({"pool.main"}, EVERYBODY - {"pool.main", "management.cms"})
        for topic in (topics.meter("main"), topics.pool_status("main"))
    }
    rules[topics.pool_status("main")][1].add("pool.main")
    rules[topics.pool_presence("main")] = {"pool.main"}, {"pool.main"}
    for id in ("t1", "t2"):
        table, terminal = f"table.{id}", f"terminal.{id}"
        rules[topics.table_presence(id)] = {table}, {table}
        for topic in (topics.table_status, topics.table_info, topics.public_state):
            rules[topic(id)] = {table}, {terminal, f"sign.{id}", "pit.desk", "public.lobby"}
        for topic in (topics.dealer_state, topics.recall, topics.reply):
            rules[topic(id)] = {table}, {terminal, "pit.desk"}
        rules[topics.pit_state(id)] = {table}, {"pit.desk"}
        rules[topics.rating(id)] = {table}, {"management.cms"}
        rules[topics.receipt(id)] = {"management.cms"}, {table}
        rules[topics.command(id)] = {terminal, "pit.desk"}, {table}
        rules[topics.pool_request("main", id)] = {table}, {"pool.main"}
        rules[topics.pool_answer("main", id)] = {"pool.main"}, {table}
    return rules | {topics.meter("other"): (set(), set()), "elsewhere": (set(), set())}


class Site:
    def __init__(self, folder, *, installed):
        self.folder = folder
        self.out = folder / "brokers"
        self.ports = dict(zip(("floor", "tables/t1", "tables/t2"), distinct_ports(3), strict=True))
        authority = trustme.CA()
        certificate = authority.issue_cert("localhost")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate.cert_chain_pems[0].write_to_path(folder / "floor.pem")
        certificate.private_key_pem.write_to_path(folder / "floor.key")
        (folder / "floor.toml").write_text(FLOOR.format(*self.ports.values()))
        write_floor(load_floor(folder / "floor.toml"), self.out, here=True)
        self.brokers, self.relays = {}, []
        if installed:
            self._move_in()

    def _move_in(self):
        """As `install.sh` would leave it, but for its paths and Mosquitto's user."""
        write_floor(load_floor(self.folder / "floor.toml"), self.out)
        for file in self.out.rglob("*"):
            if file.suffix in (".conf", ".toml"):
                text = file.read_text().replace(str(INSTALLED[file.parent.name]), str(file.parent))
                user = f"user {getpass.getuser()}\n" if file.suffix == ".conf" else ""
                socket = file.parent.parent.name + ".socket"
                file.write_text(user + text.replace(str(RELAY_SOCKET), socket))

    def start_relay(self, conf):
        argv = ["env", "-C", self.folder, need_mosquitto(), "-c", conf]
        self.relays.append(Child(argv, conf.with_name("relay.log")))
        return self.relays[-1]

    def start(self, pc):
        argv = [need_mosquitto(), "-c", self.out / pc / "mosquitto/upcard.conf"]
        self.brokers[pc] = child = Child(argv, self.out / pc / "log")
        child.wait_until(lambda: is_listening(self.ports[pc]))
        return child

    def settings(self, user, **changes):
        (section,) = self.out.rglob(f"{user}.toml")
        return SettingsFile(section).validate(MqttSettings, "mqtt").model_copy(update=changes)

    def join(self, user, *, client_id="any", will=None, wait=True, **changes):
        bus = MqttBus(self.settings(user, **changes), client_id)
        return running(bus, "#", will=will, wait=wait)

    def join_as_bridge(self, table, **options):
        password_file = self.out / f"passwords/bridge.{table}.password"
        return self.join(
            "pit.desk", username=f"bridge.{table}", password_file=password_file, **options
        )


def distinct_ports(count):
    ports = set()
    while len(ports) < count:
        ports.add(free_port())
    return ports


both_layouts = pytest.mark.parametrize("site", ["here", "installed"], indirect=True)


@pytest.fixture
def site(request, tmp_path):
    site = Site(tmp_path, installed=getattr(request, "param", "here") == "installed")
    with contextlib.ExitStack() as stack:
        for pc in site.ports:
            stack.callback(site.start(pc).kill)
        for conf in site.out.rglob("relay.conf"):
            stack.callback(site.start_relay(conf).kill)
        yield site


_marks = itertools.count()


async def relay(sender, topic, receiver):
    """Once this mark has arrived, so has everything sent earlier along the same way."""
    mark = b"mark %d" % next(_marks)
    sender.bus.retain(topic, mark)
    await receiver.hears(topic, mark)


@both_layouts
async def test_every_user_reads_and_writes_exactly_its_own_topics(site):
    rules = policy()
    async with contextlib.AsyncExitStack() as stack:
        peers = {user: await stack.enter_async_context(site.join(user)) for user in EVERYBODY}

        async def settle():
            for id in ("t1", "t2"):
                await relay(
                    peers[f"table.{id}"], topics.pool_request("main", id), peers["pool.main"]
                )
                await relay(peers[f"table.{id}"], topics.rating(id), peers["management.cms"])
            for user in EVERYBODY - {"pool.main", "management.cms"}:
                await relay(peers["pool.main"], topics.meter("main"), peers[user])

        await settle()
        for (user, peer), topic in itertools.product(peers.items(), rules):
            peer.bus.send(topic, user.encode())
        await until(lambda: not any(peer.bus.waiting for peer in peers.values()))
        await settle()

    heard = {
        (each.payload.decode(), each.topic, user)
        for user, peer in peers.items()
        for each in peer.heard
        if not each.payload.startswith(b"mark")
    }
    assert heard == {
        (writer, topic, reader)
        for topic, (writers, readers) in rules.items()
        for writer, reader in itertools.product(writers, readers)
    }


async def test_on_the_floor_one_tables_bridge_cannot_hear_or_speak_for_another(site):
    site.brokers["tables/t1"].kill()
    will = Delivery(topics.table_status("t2"), b"t1", retained=True)
    async with (
        site.join("pit.desk") as pit,
        site.join("pool.main") as pool,
        site.join("management.cms") as management,
    ):
        async with site.join_as_bridge("t1", will=will) as bridge:
            for topic in policy():
                bridge.bus.send(topic, b"t1")
            pit.bus.send(topics.command("t2"), b"for t2")
            await relay(pit, topics.command("t1"), bridge)
        await relay(pool, topics.meter("main"), pit)
        await pool.hears(topics.pool_request("main", "t1"))
        await management.hears(topics.rating("t1"))

    spoken = {
        each.topic for each in pit.heard + pool.heard + management.heard if each.payload == b"t1"
    }
    own = {topic for topic, (writers, _) in policy().items() if "table.t1" in writers}
    assert spoken == own - {topics.table_presence("t1")}
    assert {each.topic for each in bridge.heard} == {
        topics.command("t1"),
        topics.table_presence("t1"),
    }


@both_layouts
async def test_a_table_outlives_the_floor_and_its_state_returns_with_it(site):
    state = topics.dealer_state("t1")
    async with site.join("table.t1") as table, site.join("terminal.t1") as terminal:
        async with site.join("pit.desk") as pit:
            await relay(table, state, pit)
        site.brokers["floor"].freeze()
        # More than Mosquitto's window of 20 unacknowledged messages.
        for _ in range(30):
            await relay(table, state, terminal)
        site.brokers["floor"].kill()
        await relay(terminal, topics.command("t1"), table)
        await relay(table, state, terminal)
        with site.start("floor"):
            async with site.join("pit.desk") as pit:
                assert await pit.hears(state) == terminal.payloads(state)[-1]

    assert table.links == terminal.links == [True]


@pytest.mark.parametrize("site", ["installed"], indirect=True)
async def test_a_tables_screens_outlive_a_wait_for_dns(site):
    """Only the relay has a name to look up. It is stopped here, as a silent resolver stops it."""
    state = topics.dealer_state("t1")
    assert "localhost" not in (site.out / "tables/t1/mosquitto/upcard.conf").read_text()
    async with (
        site.join("table.t1") as table,
        site.join("terminal.t1") as terminal,
        site.join("pit.desk") as pit,
    ):
        await relay(table, state, pit)
        for each in site.relays:
            each.freeze()
        for _ in range(30):
            await relay(table, state, terminal)
        await relay(terminal, topics.command("t1"), table)
        assert len(set(pit.payloads(state))) == 1  # A bridge that is connecting may repeat it.
        for each in site.relays:
            each.thaw()
        await relay(table, state, pit)

    assert table.links == terminal.links == [True]


@pytest.mark.parametrize("site", ["installed"], indirect=True)
async def test_a_dead_pools_heartbeat_comes_over_a_bridge_unmarked_and_proves_nothing(site):
    status = topics.pool_status("main")
    last = Status(online=True, boot="dead", at_ms=wall_ms() - 60_000)
    for each in site.relays:
        each.kill()
    async with site.join("pool.main") as pool:
        pool.bus.retain(status, last.model_dump_json().encode())
        await until(lambda: not pool.bus.waiting)
    async with site.join("sign.t1") as sign:
        for each in site.relays:
            each.start()
        await sign.hears(status)

    copy = sign.heard[0]
    assert (Status.model_validate_json(copy.payload), copy.retained) == (last, False)
    assert not Heartbeats(wall_ms).prove_life(last, retained=copy.retained)


async def test_two_users_with_one_client_id_do_not_throw_each_other_off(site):
    will = Delivery(topics.table_status("t1"), b"gone")
    async with (
        site.join("table.t1", client_id="table.t1", will=will) as table,
        site.join("sign.t1", client_id="table.t1", will=will) as sign,
    ):
        await relay(table, topics.public_state("t1"), sign)

    assert table.links == sign.links == [True]


async def test_a_bad_login_or_an_untrusted_broker_never_links_and_says_why(site):
    trustme.CA().cert_pem.write_to_path(stranger := site.folder / "stranger.pem")
    attempts = [
        ("pit.desk", {"ca_file": stranger}, "Check ca_file"),
        ("pit.desk", {"host": "127.0.0.1"}, "Check ca_file"),
        ("pit.desk", {"tls": False}, "Check"),
        ("public.lobby", {"username": "pit.desk"}, "Check the username"),
        ("table.t1", {"port": site.ports["tables/t2"]}, "Check the username"),
        ("table.t1", {"username": None, "password_file": None}, "Check the username"),
    ]
    for user, changes, remedy in attempts:
        with capture_logs() as logs:
            async with site.join(user, wait=False, **changes) as peer:
                await until(lambda logs=logs: logs)

        assert peer.links == []
        assert logs[0]["remedy"].startswith(remedy)

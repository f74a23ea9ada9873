"""Real Mosquittos, on the files that the office and `upcard join` wrote."""

import asyncio

import pytest

from tests.support.brokers import need_mosquitto, running, until
from tests.support.command_line import upcard
from tests.support.joining import define, join
from upcard.contract import topics
from upcard.office.joining.floor_broker import management_login, write_broker
from upcard.office.joining.upkeep import Upkeep
from upcard.office.settings import load_office
from upcard.pool.settings.file import load_pool
from upcard.table.settings.file import load_table
from upcard.table.settings.template import table_toml
from upcard_config.errors import UserError
from upcard_drivers.mqtt.client import MqttBus
from upcard_drivers.mqtt.settings import MqttSettings
from upcard_sim.runtime.processes import Child, free_port, is_listening

pytestmark = pytest.mark.real_time


async def reaches(sender, hearer, topic):
    """A bridge keeps nothing while it is down, so this is said until it is heard."""
    while not hearer.payloads(topic):
        sender.bus.send(topic, b"{}")
        await asyncio.sleep(0.1)


async def test_the_floor_learns_of_a_table_and_its_pool_and_forgets_it(floor, tmp_path):
    def mosquitto(settings, name):
        return Child([need_mosquitto(), "-c", settings], tmp_path / f"{name}.log")

    (etc := tmp_path / "pc/etc/upcard").mkdir(parents=True)
    (etc / "table.toml").write_text(table_toml("four-card-poker", "basic", mqtt_port=free_port()))
    define(floor, "table-1", pool="other")
    with mosquitto(floor.settings.office.data_dir / "broker/upcard.conf", "floor") as broker:
        await until(lambda: is_listening(floor.settings.office.broker_port))
        table = load_table(join(floor, tmp_path / "pc"))
        pool = load_pool(join(floor, tmp_path / "pool", "floor", "pool"))
        request, answer = (
            topics.pool_request("floor", "table-1"),
            topics.pool_answer("floor", "table-1"),
        )
        with mosquitto(tmp_path / "pc/etc/mosquitto/conf.d/upcard.conf", "table"):
            async with (
                running(MqttBus(table.mqtt, "table"), answer) as at_table,
                running(MqttBus(pool.mqtt, "pool"), request) as at_pool,
            ):
                define(floor, "table-1", pool="floor")
                await reaches(at_table, at_pool, request)
                await reaches(at_pool, at_table, answer)

                before = len(broker.output())
                upcard("code", floor.path, "table-1", "--revoke")
                await until(lambda: "not authorised" in broker.output()[before:])
                for peer in (at_pool, at_table):
                    assert peer.links.count(True) == 1 and peer.linked


async def test_a_management_system_has_the_password_that_the_settings_name(floor, tmp_path):
    password = floor.path.with_name("management.password")
    text = floor.path.read_text().replace(
        "[office]", f'[office]\nmanagement_password_file = "{password.name}"'
    )
    (path := floor.path.with_name("another.toml")).write_text(text + "\n")
    settings = load_office(path)
    with pytest.raises(UserError, match="Save the management system's password there"):
        Upkeep(settings, floor.database)

    password.write_text("a long password\n")
    own = settings.office.model_copy(
        update={"data_dir": tmp_path, "broker_port": free_port(), "cert_file": None}
    )
    write_broker(own, management_login(own))
    login = MqttSettings(
        host="127.0.0.1", port=own.broker_port, username="management.casino", password_file=password
    )
    with Child([need_mosquitto(), "-c", tmp_path / "broker/upcard.conf"], tmp_path / "log"):
        async with running(MqttBus(login, "any"), topics.rating("+")) as system:
            assert system.linked
    assert f"topic read {topics.rating('+')}" in (tmp_path / "broker/acl").read_text()

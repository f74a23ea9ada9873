"""The published contract is current, and is true of what tables and pools really send."""

import asyncio
import inspect
import json
import re

import pytest
from jsonschema import Draft7Validator

from tests.support.project import DOCS
from upcard.contract import asyncapi, topics
from upcard.contract.commands import CallFloor, EndSession
from upcard_sim.plans import RoundPlan, seat

PUBLISHED = json.loads((DOCS / "asyncapi.json").read_text())


def validator(channel):
    (message,) = PUBLISHED["channels"][channel]["messages"]
    payload = PUBLISHED["components"]["messages"][message]["payload"]
    return Draft7Validator({**payload, "components": PUBLISHED["components"]})


def channel_of(topic):
    (name,) = (
        name
        for name, channel in PUBLISHED["channels"].items()
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", channel["address"]), topic)
    )
    return name


def test_the_published_document_is_current():
    remedy = "Run: python -m upcard.contract.asyncapi > docs/asyncapi.json"
    assert asyncapi.document() == PUBLISHED, remedy


def test_every_topic_has_a_channel_and_a_row_in_the_manual():
    manual = (DOCS / "mqtt.md").read_text()
    makers = [maker for _, maker in inspect.getmembers(topics, inspect.isfunction)]
    addresses = {
        maker(*(f"{{{name}}}" for name in inspect.signature(maker).parameters)) for maker in makers
    }

    assert addresses == {channel["address"] for channel in PUBLISHED["channels"].values()}
    assert [each for each in addresses if each.removeprefix(f"{topics.ROOT}/") not in manual] == []


async def test_real_messages_fit_the_document(floor):
    await floor.add_pool()
    table = await floor.add_table()
    await table.play(RoundPlan({1: seat(ante=10, progressive=1, hand="royal-flush", play=1)}))
    await table.play(RoundPlan({2: seat(ante=10, progressive=1)}, mistake="top-card-as-sixth"))
    await table.terminal.command(CallFloor(about="dispute"))
    await table.supervisor.command(EndSession(seat=1))
    await asyncio.sleep(3)
    floor.broker.publish(topics.receipt(table.id), b'{"id": "table-1.1"}')

    validators = {name: validator(name) for name in PUBLISHED["channels"]}
    used = set()
    for delivery in floor.broker.log:
        used.add(name := channel_of(delivery.topic))
        validators[name].validate(json.loads(delivery.payload))
        assert delivery.retained == PUBLISHED["operations"][name]["bindings"]["mqtt"]["retain"]

    assert used == set(validators)


@pytest.mark.parametrize("action", [{}, {"do": "show_deck"}, {"do": "count_stub", "count": -1}])
def test_the_document_refuses_what_a_table_would(action):
    command = {"id": "a", "boot": "b", "round": 1, "sent_ms": 0, "action": {"do": "lock"}}

    assert validator("command").is_valid(command)
    assert not validator("command").is_valid(command | {"action": action})

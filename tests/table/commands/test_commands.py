"""Commands over MQTT: whatever arrives is refused or obeyed once, and play goes on."""

import asyncio
import json

import pytest

from upcard.contract import commands as do
from upcard.contract import topics
from upcard.journal.reader import JournalReader
from upcard_sim.rig.staff import DEALER_1, SUPERVISOR_1


def message(table, **changes):
    state = table.terminal.state
    command = {
        "id": "c1",
        "boot": state.boot,
        "round": state.round.number,
        "sent_ms": table.floor.wall_ms(),
        "action": {"do": "sign_out"},
    }
    return json.dumps({**command, **changes}).encode()


async def ask(table, payload):
    replies = asyncio.Queue()
    table.floor.broker.watch(topics.reply(table.id), replies.put_nowait)
    table.floor.broker.publish(topics.command(table.id), payload)
    return json.loads((await asyncio.wait_for(replies.get(), 5)).payload)


def recorded(table, kind):
    with JournalReader(table.settings.journal_path) as journal:
        return [json.loads(each.body) for each in journal.records() if each.kind == kind]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"round": 7}, "stale"),
        ({"boot": "earlier"}, "stale"),
        ({"sent_ms": 0}, "stale"),
        ({"v": 2}, "malformed"),
        ({"action": {"do": "deal-me-aces"}}, "malformed"),
        ({"action": {"do": "close_table"}}, "no-credential"),
        ({"action": {"do": "close_table", "role": "manager"}}, "malformed"),
        ({"action": {"do": "close_table"}, "credential": {"badge": "forged"}}, "not-recognised"),
    ],
)
async def test_a_bad_command_is_refused_and_recorded(table, changes, code):
    reply = await ask(table, message(table, **changes))
    round_ = await table.play()

    assert (reply["id"], reply["ok"], reply["code"]) == ("c1", False, code)
    assert [each["code"] for each in recorded(table, "command-refused")] == [code]
    assert table.differences(round_) == []


async def test_a_badge_scanned_into_a_reason_is_refused_and_never_recorded(table):
    badge = SUPERVISOR_1.badge
    action = do.Rule(hold=1, ruling="resume", reason=badge)

    reply = await table.terminal.command(action, do.Credential(badge=badge))
    await table.play()

    assert reply.code == "badge-as-text"
    assert badge not in str(recorded(table, "command-refused"))


async def test_a_refusal_names_the_command_and_only_a_person_who_was_recognised(table):
    await table.terminal.command(do.CloseTable(), DEALER_1.credential)
    await table.terminal.command(do.CloseTable(), do.Credential(staff="86753091", pin="1"))
    await table.terminal.command(do.KeyCards(cards=("As",)))
    await ask(table, b"{")
    await table.play()

    refusals = recorded(table, "command-refused")
    assert [(each["command"], each["by"]) for each in refusals] == [
        ("close_table", DEALER_1.person.model_dump()),
        ("close_table", None),
        ("key_cards", None),
        ("", None),
    ]
    assert not any(secret in str(refusals) for secret in ("86753091", "As", DEALER_1.badge))


@pytest.mark.parametrize(
    ("payload", "code"),
    [(b"\xff\x00", "malformed"), (b"[" * 4000, "malformed"), (b" " * 4097, "oversized")],
    ids=["binary", "nested", "oversized"],
)
async def test_what_is_not_a_command_at_all_is_refused(table, payload, code):
    assert (await ask(table, payload))["code"] == code


async def test_a_command_delivered_twice_is_obeyed_once_and_answered_alike(table):
    payload = message(table)
    first = await ask(table, payload)
    await table.terminal.command(do.SignIn(), DEALER_1.credential)
    await table.terminal.until(lambda state: state.dealer)

    assert await ask(table, payload) == first
    assert first["ok"]
    assert [each["dealer"] for each in recorded(table, "dealer-changed")].count(None) == 1
    assert (await ask(table, message(table, action={"do": "lock"})))["code"] == "replayed"


async def test_a_retained_command_is_not_obeyed_when_the_link_comes_back(table):
    broker = table.floor.broker
    broker.partition(table.id)
    broker.publish(topics.command(table.id), message(table), retained=True)
    broker.heal(table.id)
    await table.play()

    assert [each["code"] for each in recorded(table, "command-refused")] == ["retained"]


async def test_a_flood_neither_stops_a_round_nor_fills_the_journal(table):
    async def flood():
        for burst in range(100):
            for each in range(50):
                bad = b"{" if each % 2 else message(table, id=f"f{burst}-{each}", round=999)
                table.floor.broker.publish(topics.command(table.id), bad)
            await asyncio.sleep(0.02)

    round_, _ = await asyncio.gather(table.play(), flood())

    assert (table.differences(round_), round_.presses) == ([], 2)
    assert len(recorded(table, "command-refused")) <= 21


async def test_a_pin_reaches_no_reply_log_or_record(table, logs):
    credential = do.Credential(staff="999", pin="86753091")
    reply = await table.terminal.command(do.CloseTable(), credential)
    await ask(table, message(table, credential={"pin": 86753091}))
    await table.play()

    with JournalReader(table.settings.journal_path) as journal:
        written = "".join(each.body for each in journal.records())
    sent = [each.payload for each in table.floor.broker.log if "command" not in each.topic]
    assert not reply.ok
    assert "86753091" not in f"{written}{sent}{logs}"

"""The display server, as browsers and scripts meet it over HTTP."""

import asyncio
import contextlib
import json

import aiohttp
import pytest

from tests.display import scenes
from tests.display.stage import Stage
from tests.support.brokers import until
from tests.support.staff_files import change_person
from upcard.clock import wall_ms
from upcard.contract import topics
from upcard.display import door, hub
from upcard.display.known_tables import KnownTables
from upcard.display.pairing import CODE_LIFE_MS
from upcard.display.passes import Pass, Passes
from upcard.display.site import NOT_ADMITTED
from upcard_sim.rig.staff import DEALER_1, SUPERVISOR_1

pytestmark = pytest.mark.real_time

TERMINAL = "dealer/table-1"
LOCK = {"id": "c1", "boot": "boot-1", "round": 41, "sent_ms": 1, "action": {"do": "lock"}}


class Visitor:
    def __init__(self, stage, session):
        self.stage = stage
        self.session = session

    async def post(self, path, body, **headers):
        headers = {"Origin": self.stage.url} | headers
        async with self.session.post(f"/api/{path}", json=body, headers=headers) as response:
            return response.status, await response.json()

    def code(self, table="table-1"):
        return self.stage.link(table).rpartition("=")[2]

    async def pair(self, page=TERMINAL, code=None):
        status, _ = await self.post(f"{page}/enter", {"code": code or self.code()})
        return status

    async def sign_in(self, page, member, pin=None):
        credential = {"staff": member.person.id, "pin": pin or member.pin}
        status, _ = await self.post(f"{page}/enter", {"credential": credential})
        return status

    def feed(self, page):
        return self.session.ws_connect(f"/feed/{page}", origin=self.stage.url)

    async def is_fed(self, page):
        async with self.feed(page) as socket:
            frame = await socket.receive()
        assert frame.type is aiohttp.WSMsgType.TEXT or frame.data == NOT_ADMITTED
        return frame.type is aiohttp.WSMsgType.TEXT

    async def first_frame(self, page):
        async with self.feed(page) as socket:
            return {(each["kind"], each["id"]): each for each in await socket.receive_json()}


@pytest.fixture
def visitor(tmp_path):
    @contextlib.asynccontextmanager
    async def visiting():
        async with Stage(tmp_path).running() as stage:
            stage.show(scenes.info(), scenes.public(), scenes.dealer(), scenes.pit())
            stage.show(scenes.recall(), scenes.dealer(table="table-2"), scenes.meter())
            jar = aiohttp.CookieJar(unsafe=True)  # Lets it keep cookies from a bare address.
            async with aiohttp.ClientSession(stage.url, cookie_jar=jar) as session:
                yield Visitor(stage, session)

    return visiting()


@pytest.mark.parametrize("path", ["/", "/sign/table-1", "/pit", "/static/sign/main.js", "/nothing"])
async def test_every_response_carries_the_strict_policy(visitor, path):
    async with visitor.session.get(path) as response:
        policy = response.headers["Content-Security-Policy"]

    assert response.status == (404 if path == "/nothing" else 200)
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("page", ["index", "sign/table-1", "meter/main"])
async def test_a_public_page_is_sent_nothing_meant_for_staff(visitor, page):
    kinds = {kind for kind, _ in await visitor.first_frame(page)}

    assert "meter" in kinds
    assert not kinds & {"dealer", "recall", "pit", "reply"}


async def test_a_key_outside_the_contract_never_reaches_a_browser(visitor):
    state = scenes.public(paused=True).model_dump() | {"deck": ["As", "Kd"]}
    visitor.stage.retain(topics.public_state("table-1"), json.dumps(state).encode())

    body = (await visitor.first_frame("sign/table-1"))["public", "table-1"]["body"]

    assert body["paused"]
    assert "deck" not in body


@pytest.mark.parametrize("payload", [b"", b"{", b'{"v": 2}'])
async def test_a_cleared_or_unreadable_state_is_taken_down(visitor, payload):
    assert ("public", "table-1") in await visitor.first_frame("sign/table-1")
    visitor.stage.retain(topics.public_state("table-1"), payload)

    assert ("public", "table-1") not in await visitor.first_frame("sign/table-1")


async def test_a_stranger_gets_no_staff_feed_and_commands_nothing(visitor):
    status, _ = await visitor.post(f"{TERMINAL}/command", LOCK)

    assert (status, visitor.stage.commands) == (401, [])
    assert not await visitor.is_fed(TERMINAL)
    assert not await visitor.is_fed("pit")


async def test_a_paired_terminal_sees_and_commands_only_its_own_table(visitor):
    await visitor.pair()

    assert (await visitor.post(f"{TERMINAL}/command", LOCK))[1]["ok"]
    assert (await visitor.post("dealer/table-2/command", LOCK))[0] == 401
    assert len(visitor.stage.commands) == 1
    assert ("dealer", "table-2") not in await visitor.first_frame(TERMINAL)
    assert not await visitor.is_fed("dealer/table-2")
    assert not await visitor.is_fed("pit")


async def test_a_pass_is_for_its_page_whatever_the_cookie_is_called(visitor):
    await visitor.pair()
    (cookie,) = visitor.session.cookie_jar
    visitor.session.cookie_jar.update_cookies({cookie.key.replace("e-1", "e-2"): cookie.value})

    assert (cookie["httponly"], cookie["samesite"]) == (True, "Strict")
    assert not await visitor.is_fed("dealer/table-2")


async def test_a_pairing_code_works_once_for_its_own_page_however_it_is_typed(visitor):
    code = visitor.code()

    assert await visitor.pair("pit", code) == 401
    assert await visitor.pair(code=f" {code.lower().replace('-', ' ').replace('0', 'o')} ") == 200
    assert await visitor.pair(code=code) == 401


async def test_codes_and_sign_ins_run_out_but_a_pairing_lasts(visitor, monkeypatch):
    code = visitor.code()
    await visitor.pair()
    await visitor.sign_in("pit", SUPERVISOR_1)

    monkeypatch.setattr(door, "wall_ms", lambda: wall_ms() + CODE_LIFE_MS)
    assert await visitor.pair(code=code) == 401
    assert await visitor.is_fed("pit")

    monkeypatch.setattr(door, "wall_ms", lambda: wall_ms() + door.SHIFT_MS)
    assert not await visitor.is_fed("pit")
    assert await visitor.is_fed(TERMINAL)


async def test_the_pit_takes_a_supervisor_but_not_a_dealer_or_a_wrong_pin(visitor):
    assert await visitor.sign_in("pit", DEALER_1) == 403
    assert await visitor.sign_in("pit", SUPERVISOR_1, pin="000000") == 401
    assert not await visitor.is_fed("pit")

    assert await visitor.sign_in("pit", SUPERVISOR_1) == 200
    assert await visitor.is_fed("pit")


async def test_removing_a_person_ends_their_sign_in(visitor):
    await visitor.sign_in(TERMINAL, DEALER_1)
    assert await visitor.is_fed(TERMINAL)

    visitor.stage.settings.display.staff_file.unlink()

    assert not await visitor.is_fed(TERMINAL)


async def test_somebody_who_is_made_an_auditor_loses_the_pit_and_cannot_come_back(visitor):
    await visitor.sign_in("pit", SUPERVISOR_1)
    change_person(visitor.stage.settings.display.staff_file, SUPERVISOR_1.person.id, role="auditor")
    assert not await visitor.is_fed("pit")

    await visitor.sign_in("pit", SUPERVISOR_1)
    assert not await visitor.is_fed("pit")


async def test_a_sign_in_ends_with_the_pin_or_badge_that_made_it(visitor):
    staff_file, id = visitor.stage.settings.display.staff_file, SUPERVISOR_1.person.id
    await visitor.sign_in("pit", SUPERVISOR_1)
    await visitor.post(f"{TERMINAL}/enter", {"credential": {"badge": SUPERVISOR_1.badge}})

    async def fed():
        return await visitor.is_fed("pit"), await visitor.is_fed(TERMINAL)

    change_person(staff_file, id, name="Pit boss")
    assert await fed() == (True, True)
    change_person(staff_file, id, pin="135790")
    assert await fed() == (False, True)
    change_person(staff_file, id, badge="")
    assert await fed() == (False, False)


async def test_a_sign_in_from_release_1_lasts_until_the_staff_file_changes(visitor):
    own, id = visitor.stage.settings.display, SUPERVISOR_1.person.id
    issued_ms = own.staff_file.stat().st_ctime_ns // 1_000_000
    unsealed = Pass(kind="signed-in", page="pit", issued_ms=issued_ms, staff=id)
    cookie = {f"upcard.{own.port}.pit": Passes(own.data_dir).issue(unsealed)}
    visitor.session.cookie_jar.update_cookies(cookie)
    assert await visitor.is_fed("pit")

    change_person(own.staff_file, id, pin="135790")

    assert not await visitor.is_fed("pit")


async def test_the_server_remembers_a_table_until_it_is_retired(visitor):
    known = KnownTables(visitor.stage.settings.display.data_dir)
    await until(lambda: known.ids() == ["table-1"])

    visitor.stage.retain(topics.table_info("table-1"), b"")

    await until(lambda: known.ids() == [])


async def test_unpairing_cuts_off_an_open_page(visitor):
    await visitor.pair()
    async with visitor.feed(TERMINAL) as socket:
        await socket.receive_json()
        Passes(visitor.stage.settings.display.data_dir).revoke_page(TERMINAL)
        async for _ in socket:
            pass

    assert socket.close_code == NOT_ADMITTED


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "http://127.0.0.1:1", "null", ""])
async def test_another_site_can_neither_command_nor_listen(visitor, origin):
    await visitor.pair()

    status, reply = await visitor.post(f"{TERMINAL}/command", LOCK, Origin=origin)

    assert (status, reply["code"], visitor.stage.commands) == (403, "cross-site", [])
    with pytest.raises(aiohttp.WSServerHandshakeError):
        await visitor.session.ws_connect(f"/feed/{TERMINAL}", origin=origin)


async def test_a_name_that_is_not_the_servers_own_is_refused(visitor):
    async with visitor.session.get("/", headers={"Host": "elsewhere.example"}) as response:
        assert response.status == 421


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"action": {"do": "show_deck"}}, 400),
        ({"credential": {"pin": "481263" * 20}}, 400),
        ({"padding": "x" * 5000}, 413),
    ],
)
async def test_a_bad_command_is_refused_without_being_quoted(visitor, change, status):
    await visitor.pair()

    refused, reply = await visitor.post(f"{TERMINAL}/command", LOCK | change)

    assert (refused, visitor.stage.commands) == (status, [])
    assert "481263" not in reply["message"]


async def test_a_command_is_not_kept_for_when_the_broker_returns(visitor):
    await visitor.pair()
    visitor.stage.broker.stop()

    _, reply = await visitor.post(f"{TERMINAL}/command", LOCK)
    visitor.stage.broker.start()
    await visitor.post(f"{TERMINAL}/command", LOCK | {"id": "c2"})

    assert reply["code"] == "no-broker"
    assert [command.id for command in visitor.stage.commands] == ["c2"]


async def test_a_table_that_does_not_answer_is_reported(visitor, monkeypatch):
    await visitor.pair()
    monkeypatch.setattr(hub, "REPLY_WITHIN_S", 0.01)
    visitor.stage.broker.fate = lambda _name, _delivery: ()

    _, reply = await visitor.post(f"{TERMINAL}/command", LOCK)

    assert (reply["ok"], reply["code"]) == (False, "no-answer")


async def test_a_stalled_browser_holds_up_nobody_and_skips_to_the_present(visitor):
    updates = 150
    bulky = scenes.info().model_copy(update={"notes": ("x" * 200_000,)})

    async def read_until_last(socket, seen):
        while updates not in seen:
            seen += [u["body"]["seq"] for u in await socket.receive_json() if u["kind"] == "info"]

    async with visitor.feed("sign/table-1") as stalled, visitor.feed("sign/table-1") as lively:
        followed, skipped = [], []
        following = asyncio.create_task(read_until_last(lively, followed))
        for seq in range(1, updates + 1):
            visitor.stage.show(bulky.model_copy(update={"seq": seq}))
            await until(lambda seq=seq: seq in followed)
        await following
        await read_until_last(stalled, skipped)

    assert len(skipped) < len(followed)

"""`upcard pool` and `upcard meter` as a technician and a manager meet them."""

import asyncio
import contextlib
import random
import re
import resource
import shutil
import socket
import stat
import tempfile
from pathlib import Path

import pytest

from tests.pool.floor import MANAGER, SEED, SUPERVISOR, TERMS, royal, write_pool
from tests.support.brokers import PATIENCE_S, connected, running_mosquitto, until
from tests.support.command_line import upcard
from tests.support.staff_files import add_person
from upcard.contract import topics
from upcard.contract.base import Status
from upcard.contract.pool import Answer, Contribute, Join, Request
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import load_pool
from upcard_sim.runtime.processes import free_port, start_upcard

BOTH = "50\n246813\n\nBADGE-90\n"


def meter_cents(path):
    with LedgerReader(load_pool(path).ledger_path) as reader:
        reader.verify()
        return reader.state().balances.cents("meter")


@contextlib.contextmanager
def running_pool(folder, port, env=None):
    path = write_pool(folder, port=port)
    add_person(folder / "staff.toml", SUPERVISOR, pin="246813", quick=True)
    add_person(folder / "staff.toml", MANAGER, badge="BADGE-90", quick=True)
    assert upcard("pool", path, "--create").exit_code == 0
    with start_upcard("pool", path, log=folder / "pool.log", env=env) as pool:
        pool.wait_until(lambda: "pool ready" in pool.output())
        yield path, pool


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A pool with no broker, in a folder whose name is too long for a socket's address."""
    folder = tmp_path_factory.mktemp("desk") / ("long" * 25)
    folder.mkdir()
    with running_pool(folder, free_port()) as (path, _):
        yield path


def test_a_live_pool_never_makes_its_own_ledger(tmp_path):
    path = write_pool(tmp_path)

    assert "--create` once" in upcard("pool", path).output
    assert "there is no ledger" in upcard("meter", path).output
    assert not (tmp_path / "data").exists()
    assert "10,000.00 USD" in upcard("pool", path, "--create").output
    assert "already has a ledger" in upcard("pool", path, "--create").output
    said = upcard("meter", path, "--adjust", 5, "--reason", "x", typed=BOTH).output
    assert "is not running" in said and "PIN" not in said


@pytest.mark.parametrize(("currency", "seed"), [("JPY", "10,000"), ("KWD", "10,000.000")])
def test_amounts_have_as_many_decimals_as_their_currency(tmp_path, currency, seed):
    path = write_pool(tmp_path, currency=f'"{currency}"')
    commands = ("pool", path, "--create"), ("meter", path), ("meter", path, "--adjust", 5)

    printed = [upcard(*command).output for command in (*commands, ("check", path))]

    assert f"{seed} {currency}" in printed[0]
    for output in printed:
        assert re.search(rf"{seed}(?![.\d]\d)", output)
        assert not re.search(r"\d\.\d\d(?![\d%])", output.replace(str(tmp_path), ""))


def test_a_seed_that_favours_the_player_is_pointed_out_before_it_is_in_force(tmp_path):
    path = write_pool(tmp_path)
    assert "favours the player" not in upcard("pool", path, "--create").output

    path.write_text(re.sub(r"(?m)^seed = .*", "seed = 200_000", path.read_text()))
    assert "favours the player" in upcard("meter", path, "--apply", typed="\n").output
    shutil.rmtree(tmp_path / "data")
    assert "favours the player" in upcard("pool", path, "--create").output


def test_a_second_pool_on_the_same_ledger_refuses_to_start(desk, tmp_path):
    with start_upcard("pool", desk, log=tmp_path / "second.log") as second:
        assert second.wait() == 1

    assert "in use by another process" in second.output()
    assert stat.S_IMODE(load_pool(desk).socket_path.stat().st_mode) == 0o600


def test_two_people_adjust_the_meter(desk):
    before = meter_cents(desk)
    result = upcard("meter", desk, "--adjust", "-1,250.50", typed="Moved [red]out\n" + BOTH)

    assert result.exit_code == 0, result.output
    assert "Take 1,250.50 USD off the meter" in result.output
    assert meter_cents(desk) == before - 125_050
    assert "[red]out" in upcard("meter", desk).output
    assert "246813" not in (desk.parent / "pool.log").read_text()


def test_two_people_fund_the_reserve(desk):
    before = meter_cents(desk)
    result = upcard("meter", desk, "--adjust-reserve", "+40", "--reason", "Float", typed=BOTH)

    assert "Add 40.00 USD to the reserve, now 0.00." in result.output
    assert "reserve +40.00" in upcard("meter", desk).output
    assert meter_cents(desk) == before


@pytest.mark.parametrize(
    ("amount", "typed", "words"),
    [
        ("5", "\nBADGE-90\n\nBADGE-90\n", "Manager 1 cannot both ask and approve"),
        ("5", "50\n000000\n\nBADGE-90\n", "The person asking: That id and PIN are not recognised"),
        ("5", "50\n246813\n\nBADGE-91\n", "The person approving: That badge is not recognised"),
        ("5,00", BOTH, "not a clear amount"),
        ("0", BOTH, "An adjustment is from 0.01"),
    ],
)
def test_a_refused_adjustment_says_why(desk, amount, typed, words):
    before = meter_cents(desk)
    result = upcard("meter", desk, "--adjust", amount, "--reason", "Test", typed=typed)

    assert (result.exit_code, meter_cents(desk)) == (1, before)
    assert words in result.output


def test_an_edited_rate_is_shown_as_waiting_until_it_is_applied(desk):
    assert "nothing to change" in upcard("meter", desk, "--apply").output
    desk.write_text(desk.read_text().replace('"20%"', '"25%"'))
    assert "waiting for --apply" in upcard("meter", desk).output

    result = upcard("meter", desk, "--apply", "--reason", "Promotion", typed=BOTH)

    assert "Change contribution rate from 20% to 25%." in result.output
    assert "waiting for --apply" not in upcard("meter", desk).output


async def test_the_sheet_shows_prizes_refusals_and_alarms_as_plain_text(floor):
    table = await floor.table()
    await table.claim(royal(1))
    await table.contribute(stake=7)
    await table.join(currency="\x1b[2J[b]")

    sheet = upcard("meter", floor.settings.path).output

    for words in ("Prizes set aside", "royal flush", "wrong-stake", "Tables refused", "[2J[b]"):
        assert words in sheet
    assert "\x1b" not in sheet


def test_systemd_hears_ready_and_the_watchdog_with_no_broker_and_a_clean_stop(tmp_path):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(address := str(Path(short) / "notify"))
        systemd.settimeout(PATIENCE_S)
        with running_pool(tmp_path, free_port(), {"NOTIFY_SOCKET": address}) as (path, pool):
            assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
            assert pool.stop() == 0

    assert not load_pool(path).socket_path.exists()
    assert "Traceback" not in pool.output()


class Client:
    def __init__(self, peer):
        self.peer = peer
        self.answered = 0

    @property
    def online(self):
        statuses = self.peer.payloads(topics.pool_status("floor"))
        return Status.model_validate_json(statuses[-1]).online if statuses else None

    async def ask(self, request_id, body):
        def answer():
            heard = map(
                Answer.model_validate_json,
                self.peer.payloads(topics.pool_answer("floor", "t1"))[-5:],
            )
            return next((answer for answer in heard if answer.id == request_id), None)

        payload = Request(id=request_id, body=body).model_dump_json().encode()
        async with asyncio.timeout(PATIENCE_S):
            while not answer():
                self.peer.bus.send(topics.pool_request("floor", "t1"), payload)
                with contextlib.suppress(TimeoutError):
                    await until(answer, timeout_s=0.2)
        assert answer().ok

    async def contribute(self):
        await self.ask(f"c{self.answered}", Contribute(round=self.answered, bets=5, stake=100))
        self.answered += 1


@pytest.fixture
def linked(tmp_path):
    @contextlib.asynccontextmanager
    async def link():
        listening = topics.pool_answer("floor", "t1"), topics.pool_status("floor")
        with running_mosquitto(tmp_path) as broker, running_pool(tmp_path, broker.port) as started:
            async with connected(broker.port, "t1", *listening) as peer:
                client = Client(peer)
                await client.ask("j", Join(name="T1", simulated=False, currency="USD", terms=TERMS))
                yield (client, *started)

    return link()


@pytest.mark.real_time
async def test_no_answered_contribution_is_lost_or_doubled_when_the_pool_is_killed(linked):
    client, path, pool = linked
    luck = random.Random(5)
    for _ in range(4):
        await client.contribute()
        under_way = asyncio.create_task(client.contribute())
        await asyncio.sleep(luck.uniform(0, 0.003))
        pool.kill()
        await until(lambda: client.online is False)
        assert meter_cents(path) >= SEED + 100 * client.answered
        pool.start()
        await under_way

    assert meter_cents(path) == SEED + 800
    await until(lambda: client.online)
    assert pool.stop() == 0
    await until(lambda: client.online is False)


@pytest.mark.real_time
async def test_two_people_clear_an_alarm(linked):
    client, path, _ = linked
    client.peer.bus.send(topics.pool_request("floor", "t1"), b"junk")
    await client.contribute()
    assert "malformed" in upcard("meter", path).output

    result = upcard("meter", path, "--clear-alarms", "--reason", "A loose cable", typed=BOTH)

    assert "Clear malformed at t1" in result.output
    assert "malformed" not in upcard("meter", path).output


@pytest.mark.real_time
async def test_a_disk_that_takes_no_more_closes_the_progressive_until_it_is_cured(linked):
    client, path, pool = linked
    log_bytes = Path(f"{load_pool(path).ledger_path}-wal").stat().st_size
    unlimited = resource.prlimit(pool.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pool.pid, resource.RLIMIT_FSIZE, (log_bytes, unlimited[1]))
    waiting = asyncio.create_task(client.contribute())
    await until(lambda: client.online is False)

    assert (waiting.done(), meter_cents(path)) == (False, SEED)
    assert "the ledger cannot be written" in pool.output()

    resource.prlimit(pool.pid, resource.RLIMIT_FSIZE, unlimited)
    await waiting
    await until(lambda: client.online)

    assert meter_cents(path) == SEED + 100

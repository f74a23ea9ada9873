import asyncio
import json
import subprocess
import sys

import pytest

from tests.support.brokers import need_mosquitto, until
from upcard_sim.runtime.processes import Child, ChildFailed, is_listening

PARENT = """
import pathlib, sys
from upcard_sim.runtime.broker import running_broker
with running_broker(pathlib.Path(sys.argv[1])) as broker:
    print(broker.port, flush=True)
    sys.stdin.read()
"""

LOGGER = """
import asyncio, sys
from upcard.logs import configure_logging
import structlog, upcard_drivers.mqtt.client, upcard.staff.roster, upcard.journal.writer
configure_logging()
def deal(card): raise ValueError(card)
try: deal("K" + "d")
except ValueError: structlog.get_logger().exception("failed", heavy="rich" in sys.modules)
async def main():
    asyncio.get_running_loop().call_soon(deal, "K" + "d")
    await asyncio.sleep(0)
asyncio.run(main())
"""


def test_a_broker_does_not_outlive_a_parent_that_is_killed(tmp_path):
    need_mosquitto()
    argv = [sys.executable, "-c", PARENT, tmp_path]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        port = int(parent.stdout.readline())
        assert is_listening(port)
        parent.kill()

    asyncio.run(until(lambda: not is_listening(port)))


def test_a_child_that_fails_to_start_is_quoted(tmp_path):
    with (
        Child([sys.executable, "-c", "exit('no settings')"], tmp_path / "log") as child,
        pytest.raises(ChildFailed, match="exited with 1:\nno settings"),
    ):
        child.wait_until(lambda: False)


def test_logs_are_json_and_give_an_errors_place_but_never_its_text():
    stderr = subprocess.run([sys.executable, "-c", LOGGER], capture_output=True, text=True).stderr
    ours, asyncios = map(json.loads, stderr.splitlines())

    assert "Kd" not in stderr
    assert (ours["exception"], ours["heavy"]) == ("ValueError", False)
    assert asyncios["frames"][-1].endswith(" deal")

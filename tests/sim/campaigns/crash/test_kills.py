import json
import subprocess
import sys

from tests.support.brokers import need_mosquitto


def test_a_short_run_of_kills_loses_nothing():
    need_mosquitto()
    command = [sys.executable, "-m", "upcard_sim", "crash", "--kills", "8", "--json"]
    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    counts = json.loads(result.stdout)
    assert counts["violations"] == []
    assert counts["controller_kills"] + counts["pool_kills"] == counts["kills"] == 8
    assert min(counts["rounds"], counts["states"], counts["releases"]) > 0

"""What the benchmarks share: a scratch folder, percentiles, and a process's memory and time."""

import contextlib
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from upcard_config.errors import UserError
from upcard_sim.runtime.broker import find_mosquitto
from upcard_sim.runtime.services import ProcessService, Service

Measurements = dict[str, float]


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="upcard-bench-") as name:
        yield Path(name)


def need_mosquitto() -> None:
    if not find_mosquitto():
        raise UserError("This benchmark needs Mosquitto. Install it with `apt install mosquitto`.")


def percentile(values: Iterable[float], percent: float) -> float:
    """By nearest rank, so it is always a value that was measured."""
    ranked = sorted(values)
    return ranked[math.ceil(percent / 100 * len(ranked)) - 1]


def upcard_s(*arguments: object, **environment: str) -> float:
    """How long a command takes, in a process of its own. It must print, and not complain."""
    command = [sys.executable, "-m", "upcard", *map(str, arguments)]
    began_s = time.perf_counter()
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode or done.stderr or not done.stdout:
        raise UserError(f"`upcard {arguments[0]}` failed: {done.stdout}{done.stderr}")
    return time.perf_counter() - began_s


def pid_of(service: Service) -> int:
    if not isinstance(service, ProcessService) or service.child is None:
        raise TypeError("the service is not a process that has been started")
    return service.child.pid


def peak_rss_mib(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return int(dict(line.split(":", 1) for line in lines)["VmHWM"].split()[0]) / 1024


def cpu_s(pid: int) -> float:
    """User and system time, in all its threads."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

"""A real broker on loopback, for the demo and the tests: Mosquitto, or else amqtt."""

import asyncio
import contextlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from upcard_config.errors import UserError
from upcard_sim.runtime.processes import Child, ChildFailed, free_port, is_listening

BrokerProgram = Literal["mosquitto", "amqtt"]

HOST = "127.0.0.1"


class Broker:
    def __init__(self, child: Child, port: int) -> None:
        self.port = port
        self.child = child

    def start(self) -> None:
        """Blocks until it listens. It remembers nothing from before a stop."""
        if not self.child.running:
            self.child.start()
        self.child.wait_until(lambda: is_listening(self.port))

    def stop(self) -> None:
        self.child.kill()

    def freeze(self) -> None:
        """Connections stay open, and nothing is answered."""
        self.child.freeze()

    def thaw(self) -> None:
        self.child.thaw()


def find_mosquitto() -> str | None:
    """Debian puts it in sbin, which is not on an ordinary user's PATH."""
    return shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin:/usr/local/sbin")


@contextlib.contextmanager
def running_broker(
    folder: Path, *, kind: BrokerProgram | None = None, tuning: Sequence[str] = ()
) -> Iterator[Broker]:
    """Open to any client on this machine. Its settings and its log go in `folder`.

    `tuning` is more lines for Mosquitto.
    """
    kind = kind or ("mosquitto" if find_mosquitto() else "amqtt")
    port = free_port()
    folder.mkdir(parents=True, exist_ok=True)
    argv = _mosquitto(folder, port, tuning) if kind == "mosquitto" else _amqtt(port)
    broker = Broker(Child(argv, folder / f"broker-{port}.log"), port)
    try:
        try:
            broker.start()
        except ChildFailed as failure:
            raise UserError(f"The broker did not start. {failure}") from None
        yield broker
    finally:
        broker.stop()


def _mosquitto(folder: Path, port: int, tuning: Sequence[str]) -> list[str]:
    lines = [
        f"listener {port} {HOST}",
        "allow_anonymous true",
        "set_tcp_nodelay true",
        "max_packet_size 1048576",
        *tuning,
    ]
    if os.geteuid() == 0:
        # Mosquitto would change user, which unties it from its parent.
        lines.append("user root")
    settings = folder / f"broker-{port}.conf"
    settings.write_text("\n".join(lines) + "\n")
    return [find_mosquitto() or "mosquitto", "-c", str(settings)]


def _amqtt(port: int) -> list[str]:
    if importlib.util.find_spec("amqtt") is None:
        raise UserError(
            "No MQTT broker is installed. Install Mosquitto (`apt install mosquitto`), or the "
            "fallback (`pip install 'upcard[sim]'`)."
        )
    return [sys.executable, "-m", __name__, str(port)]


async def _serve_amqtt(port: int) -> None:
    from amqtt.broker import Broker as Fallback

    settings = {
        "listeners": {"default": {"type": "tcp", "bind": f"{HOST}:{port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }
    await Fallback(settings).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve_amqtt(int(sys.argv[1])))

"""PCs of a mixed floor, on which the commands of docs/upgrading.md are typed.

Every `upcard` command is real, and is that of the release which the PC has by then. Only pip,
systemd, the change of user and a broker's install.sh are stood in for.
"""

import shlex
import shutil
from unittest import mock

from tests.deploy.live.manual import commands
from tests.release.mixed import Installed
from tests.release.releases import TODAY
from upcard.install import kiosk
from upcard.install.machine import Machine
from upcard_sim.rig.settings_files import write_toml
from upcard_sim.runtime.processes import free_port


def block(heading, **words):
    return commands(heading, page="upgrading.md", REPOSITORY="REPOSITORY", **words)


class _Root(Machine):
    """It keeps what it would run. Like a PC set up by release 1's manual, it has no kiosk."""

    def __init__(self, root):
        super().__init__(root)
        self.ran = []

    def has(self, program):
        return program not in kiosk.PROGRAMS

    def run(self, *argv):
        self.ran.append(argv)


class Pc:
    """`folder` has its settings and records, and `units` its services. It has release 1."""

    def __init__(self, floor, root, folder, old, **units):
        self._floor, self._root, self._folder, self._old = floor, root, folder, old
        self.release = old
        self.units = {f"upcard-{name}": service for name, service in units.items()}
        for link in root / "etc/upcard", root / "var/lib/upcard":
            link.parent.mkdir(parents=True)
            link.symlink_to(folder)

    async def add_display(self, user):
        path, self.port = self._folder / "display.toml", free_port()
        own = {"port": self.port, "data_dir": "passes"}
        write_toml(path, {"display": own} | self._floor.brokers.section(user))
        log = self._root / "display.log"
        server = Installed(self.release, ("display", path), log, self._floor.spawn)
        self.units["upcard-display"] = server
        self._floor.services.append(server)
        await server.start()

    def backup(self):
        (path,) = (self._root / "mnt/backups").iterdir()
        return f"/mnt/backups/{path.name}"

    async def type(self, *lines):
        """What they printed."""
        return "".join([await self._run(*shlex.split(line)) or "" for line in lines])

    def _here(self, word):
        return self._root / word[1:] if word.startswith("/") else word

    async def _run(self, *argv):
        match argv:
            case "runuser", "-u", "upcard", "--", *command:
                return await self._run(*command)
            case "/opt/upcard/bin/pip", "install", "--force-reinstall", source:
                releases = {"git+REPOSITORY": TODAY, "git+REPOSITORY@f67be09": self._old}
                self.release = releases[source]
            case "upcard", "install", kind:
                machine = _Root(self._root)
                with mock.patch("upcard.cli.install.Machine", return_value=machine):
                    await self.release.run("install", kind)
                for command in machine.ran:
                    if command[:2] == ("systemctl", "restart"):
                        await self._run(*command)
            case "upcard", "broker", "floor.toml":
                return await self._floor.brokers.write(self.release)
            case "upcard", *words:
                return await self.release.run(*map(self._here, words))
            case "mv", pattern, target:
                (path,) = self._root.glob(pattern.removeprefix("/"))
                shutil.move(path, self._here(target))
            case "sh", "install.sh":
                await self._floor.brokers.restart()
            case "systemctl", "stop", unit:
                await self.units[unit].stop()
            case "systemctl", "try-restart", unit if unit not in self.units:
                pass
            case "systemctl", "start" | "restart" | "try-restart", unit:
                await self.units[unit].stop()
                self.units[unit].release = self.release
                await self.units[unit].start()
            case _:
                raise AssertionError(f"Nothing stands in for {argv}")
        return None

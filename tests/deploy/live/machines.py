"""Debian PCs in containers, each with systemd as its PID 1, on a network of their own.

Only installation sees this machine's network. Mounts and links are made in namespaces that end with
their PC, and a PC ends with this process.
"""

import contextlib
import hashlib
import os
import signal
import subprocess
import time
from pathlib import Path

PATIENCE_S = 240
OFFICE = "office.casino.example"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_NSPAWN = ("systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--link-journal=no")
_APT = ("/etc/apt/sources.list", "/etc/apt/sources.list.d", "/etc/apt/apt.conf.d")
_PIP = ("/etc/pip.conf", "/root/.config/pip", "/etc/ssl/certs/ca-certificates.crt")
_MOUNT = 'mount -t overlay overlay -o "$1" "$2" && shift 2 && exec "$@"'


def until(check, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := check()):
        assert time.monotonic() < deadline, f"Waited {PATIENCE_S} s for {what}."
        time.sleep(0.3)
    return found


class Disk:
    """What a PC writes goes in `folder`, over layers that it shares."""

    def __init__(self, folder, *below):
        self.layers = (folder / "own", *below)
        self._folder = folder
        for part in ("own", "work", folder.name):
            (folder / part).mkdir(parents=True, exist_ok=True)

    def container(self, *arguments):
        own, *below = self.layers
        options = f"upperdir={own},lowerdir={':'.join(map(str, below))},workdir={self._folder}/work"
        root = self._folder / self._folder.name
        mounted = ("unshare", "--mount", "sh", "-c", _MOUNT, "sh", options, root)
        return ["setpriv", "--pdeathsig=TERM", *mounted, *_NSPAWN, "-D", root, *arguments]

    def install(self, command, settings, *more):
        """With this machine's network, and its settings for apt or pip."""
        binds = [f"--bind-ro={path}" for path in settings if Path(path).exists()]
        passed = [name for name in os.environ if name.lower().startswith("pip_")]
        passed += [name for name in os.environ if name.lower().endswith("_proxy")]
        given = [f"--setenv={each}" for each in (*passed, "DEBIAN_FRONTEND=noninteractive")]
        argv = self.container("--pipe", "--as-pid2", *binds, *given, *more, "sh", "-ec", command)
        done = subprocess.run(argv, input="y\n", capture_output=True, text=True, timeout=3000)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]


def with_packages(cache, *commands):
    """The layers of a bare Debian after each `apt-get install`, which are kept for the next run."""
    layers, digest = (cache / "bare",), hashlib.sha256()
    for command in commands:
        digest.update(command.encode())
        disk = Disk(folder := cache / f"packages-{digest.hexdigest()[:8]}", *layers)
        if not (folder / "ready").exists():
            disk.install(f"dpkg --configure -a; apt-get update; {command}", _APT)
            (folder / "ready").touch()
        layers = disk.layers
    return layers


def with_program(folder, below, commands, repository):
    disk = Disk(folder, *below)
    disk.install("\n".join(commands), _PIP, f"--bind-ro={repository}:/media/upcard")
    return disk.layers


class Pc:
    """The first PC on a network is also its switch."""

    def __init__(self, folder, layers, address, switch=None):
        self.name, self.address = folder.name, address
        self.console = folder / "console.log"
        self._disk, self._switch = Disk(folder, *layers), switch
        self._container = None

    def boot(self):
        argv = self._disk.container("--boot", "--private-network", "--console=read-only")
        with self.console.open("a") as log:
            self._container = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.pid = until(self._init, f"{self.name} to boot")
        self._plug_in()
        until(lambda: self.succeeds("systemctl is-active multi-user.target"), "systemd")

    @property
    def is_on(self):
        return self._container is not None and self._container.poll() is None

    def cut_power(self):
        if self.is_on:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self._container.wait(PATIENCE_S)

    def argv(self, command):
        inside = ("nsenter", "--all", f"--target={self.pid}", "env", "-i", f"PATH={PATH}")
        return [*inside, "HOME=/root", "LANG=C.UTF-8", "sh", "-ec", f"cd; {command}"]

    def attempt(self, command, typed=""):
        return subprocess.run(
            self.argv(command), input=typed, capture_output=True, text=True, timeout=PATIENCE_S * 2
        )

    def succeeds(self, command):
        return self.attempt(command).returncode == 0

    def run(self, command, typed=""):
        done = self.attempt(command, typed)
        print(f"{self.name}# {command}\n{done.stdout}{done.stderr}")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, path, text):
        self.run(f"install -D -m 644 /dev/stdin {path}", text)

    def unit(self, name, key):
        return self.attempt(f"systemctl show --value -p {key} {name}").stdout.strip()

    def _init(self):
        assert self._container.poll() is None, self.console.read_text()
        search = ["pgrep", "--exact", f"--parent={self._container.pid}", "systemd"]
        return int(subprocess.run(search, capture_output=True).stdout or 0)

    def _plug_in(self):
        if self._switch is None:
            self.run("ip link add lan type bridge")
        else:
            port = f"to{self.pid}"
            ends = f"lan netns {self.pid} type veth peer {port} netns {self._switch.pid}"
            subprocess.run(["ip", "link", "add", *ends.split()], check=True)
            self._switch.run(f"ip link set {port} master lan up")
        self.run(f"ip address add {self.address}/24 dev lan; ip link set lan up")

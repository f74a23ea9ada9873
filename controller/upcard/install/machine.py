"""The PC that is being set up, or a folder that stands in for it."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import upcard_config
from upcard_config.errors import UserError
from upcard_config.files import beside, replacing

SETTINGS = Path("/etc/upcard")
RECORDS = Path("/var/lib/upcard")
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Machine:
    """Under a `root`, only files are written: nothing is run, and nothing changes its owner."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root.absolute() if root else None
        if root is None and not can_install():
            raise UserError(
                "This sets up users and services, so it needs root on a PC that runs systemd. "
                "To see what it would write, add --root FOLDER."
            )

    def at(self, path: Path) -> Path:
        return self.root / path.relative_to("/") if self.root else path

    def settings(self, kind: str) -> Path:
        return self.at(SETTINGS / f"{kind}.toml")

    def has(self, program: str) -> bool:
        return self.root is not None or shutil.which(program, path=_PATH) is not None

    def put(
        self,
        path: Path,
        content: str | bytes,
        mode: int = 0o644,
        owner: str = "root",
        group: str = "root",
        *,
        keeping: bool = False,
    ) -> None:
        """Whole, or not at all. With `keeping`, the first file that it displaces is kept beside."""
        target = self.at(path)
        raw = content.encode() if isinstance(content, str) else content
        with explained(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            before = beside(target, ".before")
            if keeping and target.exists() and not before.exists() and target.read_bytes() != raw:
                before.hardlink_to(target)
            with replacing(target, mode=0o600) as file:
                if self.root is None:
                    shutil.chown(file.name, owner, group)
                os.fchmod(file.fileno(), mode)
                file.write(raw)

    def run(self, *argv: str) -> None:
        if self.root is None and (done := _run(*argv)).returncode:
            raise UserError(f"`{' '.join(argv)}` failed: {done.stderr.strip()}")

    def is_running(self, unit: str) -> bool:
        """Or about to be, after an exit."""
        if self.root:
            return False
        return _run("systemctl", "is-active", unit).stdout.strip() in ("active", "activating")


def can_install() -> bool:
    return os.geteuid() == 0 and Path("/run/systemd/system").is_dir()


def shipped(name: str) -> str:
    """A file of config/deploy, which is inside an installed package, and beside a checkout's."""
    package = Path(upcard_config.__file__).parent
    folder = package if (package / "deploy").is_dir() else package.parent
    return (folder / "deploy" / name).read_text(encoding="utf-8")


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"{error.filename or path}: {error.strerror}. Mend that.") from None


def _run(*argv: str) -> subprocess.CompletedProcess[str]:
    # `su` with no dash leaves sbin off the path.
    env = {**os.environ, "PATH": _PATH}
    return subprocess.run(argv, capture_output=True, text=True, errors="replace", env=env)

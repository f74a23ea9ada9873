import os
from pathlib import Path

import pytest

from tests.deploy.live import machines
from tests.deploy.live.manual import commands
from tests.deploy.test_install import repository

__all__ = ["repository"]

# The PCs have no graphics card, so Sway is given two screens in memory.
_SCREENS = (
    "[Service]\nEnvironment=WLR_BACKENDS=headless WLR_HEADLESS_OUTPUTS=2 WLR_RENDERER=pixman\n"
)


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    """A bare Debian after the manual's first three commands, and with a camera for its screens."""
    packages, *program = commands("Install")
    cache = Path(os.environ["UPCARD_TEST_DEBIAN"])
    below = machines.with_packages(cache, packages, "apt-get install grim")
    return machines.with_program(tmp_path_factory.mktemp("installed"), below, program, repository)


@pytest.fixture
def new_pc(installed, tmp_path):
    """The first is at the office's address."""
    pcs = []

    def new_pc(name):
        pc = machines.Pc(tmp_path / name, installed, f"192.0.2.{len(pcs) + 1}", *pcs[:1])
        pcs.append(pc)
        pc.boot()
        pc.write("/root/guest.py", Path(__file__).with_name("guest.py").read_text())
        pc.write("/etc/systemd/system/upcard-screens.service.d/memory.conf", _SCREENS)
        pc.run(f"echo 192.0.2.1 {machines.OFFICE} >> /etc/hosts")
        return pc

    yield new_pc
    for pc in reversed(pcs):
        log = pc.attempt("journalctl --no-pager").stdout if pc.is_on else ""
        (tmp_path / f"{pc.name}.log").write_text(log)
        pc.cut_power()

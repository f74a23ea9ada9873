"""A wheel and a git URL each give a working product outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.project import ROOT

UV = (sys.executable, "-m", "uv", "--quiet")
SOURCES = ("controller", "drivers", "config", "sim_hardware")
# Where each folder that holds more than Python must arrive.
DATA = {
    "config/upcard_config/games": "upcard_config/games",
    "config/examples": "upcard_config/examples",
    "config/deploy": "upcard_config/deploy",
    "controller/upcard/odds/shipped": "upcard/odds/shipped",
    "controller/upcard/display/static": "upcard/display/static",
}


def run(*command, cwd):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed afresh, so that what .gitignore would lose is lost."""
    if shutil.which("git") is None:
        pytest.skip("git is not installed")
    folder = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for step in ("init", "add .", "commit --no-gpg-sign -m Test"):
        run(*git, *step.split(), cwd=folder)
    return folder


def install(source, home):
    """Dependencies are borrowed from this environment, whose link to the checkout is not."""
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    run(*UV, "pip", "install", "--no-deps", "--python", python, source, cwd=home)
    (packages,) = home.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = run(python, "-c", "import upcard; print(upcard.__file__)", cwd=home)
    assert where.startswith(str(packages))
    return packages


def test_a_git_url_installs_the_games_examples_and_pages(repository, tmp_path):
    packages = install(f"git+{repository.as_uri()}", tmp_path)

    for source, installed in DATA.items():
        tracked = run("git", "ls-files", cwd=repository / source).split()
        assert tracked
        assert set(map(Path, tracked)) == files_in(packages / installed), source
    example = packages / "upcard_config" / "examples" / "rfid.toml"
    assert "2.788%" in run("bin/upcard", "check", example, cwd=tmp_path)


def test_a_wheel_writes_settings_and_deals_a_round(repository, tmp_path):
    run(*UV, "build", "--wheel", "--out-dir", tmp_path / "dist", repository, cwd=tmp_path)
    install(next(tmp_path.glob("dist/*.whl")), tmp_path)

    run("bin/upcard", "init", "--game", "crazy-4-poker", cwd=tmp_path)
    assert "3.419%" in run("bin/upcard", "check", "table.toml", cwd=tmp_path)
    run("bin/upcard-sim", "demo", "--rounds", 1, "--data-dir", "records", cwd=tmp_path)
    assert list(tmp_path.glob("records/**/*.journal.sqlite"))

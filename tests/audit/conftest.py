import shutil
from dataclasses import replace

import pytest

from tests.audit.day import gaming_day, simulate
from tests.support.once import once, own_copy


@pytest.fixture(scope="session")
def day(tmp_path_factory):
    """Played once. A test that changes it takes `copy`."""
    played = once(tmp_path_factory, "day", lambda folder: simulate(folder, gaming_day))
    return replace(played, folder=own_copy(tmp_path_factory, played.folder))


@pytest.fixture
def copy(day, tmp_path):
    return shutil.copytree(day.folder, tmp_path / "copy")


@pytest.fixture
def journal(copy):
    return copy / "table-1.journal.sqlite"


@pytest.fixture
def ledger(copy):
    return copy / "floor.ledger.sqlite"

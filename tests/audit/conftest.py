import shutil

import pytest

from tests.audit.day import gaming_day, simulate


@pytest.fixture(scope="session")
def day(tmp_path_factory):
    """Played once. A test that changes it takes `copy`."""
    return simulate(tmp_path_factory.mktemp("day"), gaming_day)


@pytest.fixture
def copy(day, tmp_path):
    return shutil.copytree(day.folder, tmp_path / "copy")


@pytest.fixture
def journal(copy):
    return copy / "table-1.journal.sqlite"


@pytest.fixture
def ledger(copy):
    return copy / "floor.ledger.sqlite"

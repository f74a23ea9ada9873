import shutil
from functools import cache

import pytest

from tests.audit.day import gaming_day, simulate


@cache  # To pytest, each import of a fixture is another fixture.
def _played(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("day"), gaming_day)


@pytest.fixture(scope="session")
def day(tmp_path_factory):
    """Played once. A test that changes it takes `copy`."""
    return _played(tmp_path_factory)


@pytest.fixture
def copy(day, tmp_path):
    return shutil.copytree(day.folder, tmp_path / "copy")


@pytest.fixture
def journal(copy):
    return copy / "table-1.journal.sqlite"


@pytest.fixture
def ledger(copy):
    return copy / "floor.ledger.sqlite"

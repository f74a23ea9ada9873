import pytest

from tests.release.releases import Release1
from tests.support.once import once


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    return once(tmp_path_factory, "release-1", Release1)

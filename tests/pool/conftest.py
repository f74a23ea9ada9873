import pytest

from tests.pool.floor import Floor


@pytest.fixture
def floor(tmp_path):
    return Floor(tmp_path)

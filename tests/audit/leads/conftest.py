from functools import cache

import pytest
from structlog.testing import capture_logs

from tests.support import cheats


@pytest.fixture(scope="session")
def cheated(tmp_path_factory):
    """The folder, and each round's deal."""
    return _played(tmp_path_factory.getbasetemp() / "cheated")


@cache
def _played(folder):
    """Each module that imports a fixture gets one of its own."""
    with capture_logs():
        return folder, cheats.play(folder)

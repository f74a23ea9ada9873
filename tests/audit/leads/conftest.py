import pytest
from structlog.testing import capture_logs

from tests.support import cheats
from tests.support.once import once, own_copy


@pytest.fixture(scope="session")
def cheated(tmp_path_factory):
    """The folder, and each round's deal."""
    folder, deals = once(tmp_path_factory, "cheated", _played)
    return own_copy(tmp_path_factory, folder), deals


def _played(folder):
    with capture_logs():
        return folder, cheats.play(folder)

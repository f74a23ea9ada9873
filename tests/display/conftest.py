import pytest

from tests.display.browsers import Screens, chromium
from tests.display.stage import Stage, in_thread


# Not for the whole session: while Playwright runs, no other test in this thread can start a loop.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def stage(tmp_path):
    with in_thread(Stage(tmp_path).running()) as running:
        yield running


@pytest.fixture(scope="module")
def profile(browser):
    return Screens(browser)


@pytest.fixture
def screens(profile, stage):
    yield profile
    profile.clear()


@pytest.fixture
def clocked(browser, stage):
    """Screens whose clock the test can stop and wind on."""
    screens = Screens(browser)
    screens.context.clock.install()
    yield screens
    screens.clear()
    screens.context.close()

import shutil

import pytest

from tests.audit.conftest import copy, day, journal
from tests.audit.day import GAMING_DAY
from tests.support.couriers import deliver, link_floor
from tests.support.office_staff import hire
from tests.support.offices import running_office, write_office
from upcard.office.viewings import viewings

__all__ = ["copy", "day", "journal"]


@pytest.fixture(scope="session")
def delivered(day, tmp_path_factory):
    folder = tmp_path_factory.mktemp("floor")
    path = write_office(folder)
    with path.open("a") as file:
        file.write(f'[gaming_day]\ntime_zone = "{GAMING_DAY["gaming_day"]["time_zone"]}"\n')
    with running_office(path) as office:
        hire(office)
        deliver(*link_floor(office, shutil.copytree(day.folder, folder / "pcs")))
    return path


@pytest.fixture(scope="module")
def floor(delivered):
    """An office that has the whole simulated day, for tests that add nothing but viewings."""
    with running_office(delivered) as office:
        yield office


@pytest.fixture
def new_viewings(floor):
    """Called, it gives who was given what since the test began."""

    def recorded():
        with floor.database.reading() as connection:
            return [(act.by, act.words) for act in reversed(viewings(connection, None, 1000))]

    before = len(recorded())
    return lambda: recorded()[before:]

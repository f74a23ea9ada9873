from tests.display.conftest import browser, profile
from tests.support.offices import either_office, office

__all__ = ["browser", "either_office", "office", "profile"]

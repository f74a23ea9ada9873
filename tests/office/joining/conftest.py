from tests.audit.conftest import copy, day, journal
from tests.support.joining import floor

__all__ = ["copy", "day", "floor", "journal"]

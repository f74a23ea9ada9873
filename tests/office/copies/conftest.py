from tests.audit.conftest import copy, day, journal

__all__ = ["copy", "day", "journal"]

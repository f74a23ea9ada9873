from tests.audit.conftest import copy, day
from tests.support.joining import floor

__all__ = ["copy", "day", "floor"]

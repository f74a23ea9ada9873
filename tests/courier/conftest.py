from tests.support.offices import office

__all__ = ["office"]

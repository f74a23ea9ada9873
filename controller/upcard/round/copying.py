"""`dataclasses.replace`, for a state that is copied at every event.

The library's goes through each field twice, which was half of the time of any replay. This copies
them at once, so a class with no slots must have no `__post_init__` or cached property.
"""

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # Only under this name does mypy check each call's fields.
    from dataclasses import replace as replace
else:

    def replace(value: object, /, **changes: object) -> object:
        if not hasattr(value, "__dict__"):
            return dataclasses.replace(value, **changes)
        copy = object.__new__(type(value))
        copy.__dict__.update(value.__dict__, **changes)
        return copy

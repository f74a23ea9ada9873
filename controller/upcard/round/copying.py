"""`dataclasses.replace` without its call of `__init__`, which was a fifth of a restart's time.

It is only for the plain frozen classes of `state.py`. Type checkers see the real one, and so still
check each field's name and type.
"""

from typing import TYPE_CHECKING, Any

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace
else:

    def replace(old: Any, /, **changes: Any) -> Any:
        new = object.__new__(type(old))
        new.__dict__.update(old.__dict__, **changes)
        return new

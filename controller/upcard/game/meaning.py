"""What a file of settings means, in a form that later releases do not move.

A lab approves a digest of it. So a setting that is at its default is left out, and a release can
add settings freely. Only the first release wrote its defaults out, and those must stay.
"""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel, RootModel


def meaning(settings: BaseModel, always: Collection[str]) -> dict[str, Any]:
    """`always` are the first release's optional keys, such as "deal.method". Never add one."""
    return settings.model_dump(mode="json", exclude=_left_out(settings, always, ""))


def _left_out(value: object, always: Collection[str], within: str) -> dict[Any, Any]:
    if isinstance(value, dict):
        return {key: _left_out(each, always, within) for key, each in value.items()}
    if not isinstance(value, BaseModel) or isinstance(value, RootModel):
        return {}
    left_out: dict[str, Any] = {}
    for name, field in type(value).model_fields.items():
        key, given = within + name, getattr(value, name)
        unused = given == field.get_default(call_default_factory=True) and key not in always
        left_out[name] = unused or _left_out(given, always, f"{key}.")
    return left_out

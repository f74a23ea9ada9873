"""Respells what people type as the model spells it, before pydantic sees it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, RootModel, TypeAdapter

from upcard_config.problems import Key, clip, fold, match, nearest, suggest

# Converting a number such as 1e999999999 to an integer would take minutes.
MAX_DIGITS = 18

# Many sections have these, so one that is out of place says nothing of where it belongs.
_COMMON_KEYS = ("host", "id", "name", "port")

TWICE = "it is given twice, in two spellings. Keep one."


class Speller:
    """Walks a document beside its model, mending keys, choices and relative paths."""

    def __init__(self, folder: Path, complain: Callable[[Key, str], None]) -> None:
        self._folder = folder
        self._complain = complain
        self.meant: set[Key] = set()  # Keys that are absent only because they were misspelt.
        self.sections: dict[str, type[BaseModel]] = {}

    def respell(self, value: Any, annotation: Any, key: Key) -> Any:
        kinds = list(_kinds(annotation))
        if isinstance(value, dict):
            return self._table(value, kinds, key)
        if isinstance(value, list):
            return [self.respell(v, _item(kinds, i), (*key, i)) for i, v in enumerate(value)]
        if isinstance(value, str):
            return self._text(value, kinds, key)
        if isinstance(value, bool) and kinds and set(kinds) <= {int, float, Decimal}:
            self._complain(key, "true or false is not a number. Write a number.")
        elif isinstance(value, int | Decimal) and not _is_sane(Decimal(value)):
            self._complain(key, f"it is not a usable number. Write at most {MAX_DIGITS} digits.")
            return 0
        return value

    def _table(self, table: dict[str, Any], kinds: list[Any], key: Key) -> dict[str, Any]:
        models = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]
        if models:
            return self._section(table, max(models, key=lambda m: _likeness(table, m)), key)
        mapping = next((kind for kind in kinds if _is_mapping(kind)), None)
        names, values = get_args(mapping) or (str, Any)
        entries = _flattened(table) if _is_plain(values) else iter(table.items())
        choices = _choices(list(_kinds(names)))
        spelt: dict[str, Any] = {}
        for typed, value in entries:
            self._put(spelt, match(typed, choices) or _free_name(typed), value, values, key)
        return spelt

    def _section(self, table: dict[str, Any], model: type[BaseModel], key: Key) -> dict[str, Any]:
        fields = fields_of(model)
        spelt: dict[str, Any] = {}
        for typed, value in table.items():
            if name := match(typed, fields):
                self._put(spelt, name, value, fields[name], key)
            elif _takes_other_keys(model):
                self._put(spelt, typed.lower(), value, Any, key)
            else:
                self.unknown(typed, value, fields, key)
        return spelt

    def _put(self, table: dict[str, Any], name: str, value: Any, kind: Any, key: Key) -> None:
        if name in table:
            self._complain((*key, name), TWICE)
        else:
            table[name] = self.respell(value, kind, (*key, name))

    def unknown(self, typed: str, value: Any, known: Collection[str], key: Key) -> None:
        if isinstance(value, dict):
            message = f"unknown section. {suggest(typed, known)}"
        elif home := self._home_of(typed):
            message = f"this key is in the wrong place. Move it under [{home}]."
        else:
            message = f"unknown key. {suggest(typed, known)}"
        if close := nearest(typed, known):
            self.meant.add((*key, close))
        self._complain((*key, typed), message)

    def _home_of(self, typed: str) -> str | None:
        homes = (name for name, model in self.sections.items() if match(typed, fields_of(model)))
        return None if fold(typed) in _COMMON_KEYS else next(homes, None)

    def _text(self, text: str, kinds: list[Any], key: Key) -> Any:
        if choice := match(text, _choices(kinds)):
            return choice
        if Path not in kinds or str in kinds:
            return text
        if not text.strip() or not text.isprintable():
            self._complain(key, f'"{clip(text)}" is not a path. Name a file or a folder.')
            return self._folder
        try:
            return self._folder / Path(text.strip()).expanduser()
        except RuntimeError:
            return self._folder / text.strip()


def fields_of(model: type[BaseModel]) -> dict[str, Any]:
    """Each key as a file spells it, with its type."""
    model.model_rebuild(raise_errors=False)
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _takes_other_keys(model: type[BaseModel]) -> bool:
    extra = model.model_config.get("extra")
    return extra == "allow" or (extra == "forbid" and _reshapes(TypeAdapter(model).core_schema))


def _reshapes(schema: Mapping[str, Any]) -> bool:
    """A plug-in's model may have a validator that turns keys of its own into fields."""
    first = schema["type"] in ("function-before", "function-wrap")
    return first or ("schema" in schema and _reshapes(schema["schema"]))


def _likeness(table: dict[str, Any], model: type[BaseModel]) -> int:
    return len({fold(name) for name in table} & {fold(name) for name in fields_of(model)})


def _kinds(annotation: Any) -> Iterator[Any]:
    """The alternatives of a type, without `Annotated` and `None`."""
    origin = get_origin(annotation)
    if origin is Annotated:
        yield from _kinds(get_args(annotation)[0])
    elif origin in (Union, UnionType):
        for member in get_args(annotation):
            yield from _kinds(member)
    elif origin is None and isinstance(annotation, type) and issubclass(annotation, RootModel):
        yield from _kinds(annotation.model_fields["root"].annotation)
    elif annotation is not NoneType:
        yield annotation


def _choices(kinds: list[Any]) -> list[str]:
    values: list[object] = []
    for kind in kinds:
        if get_origin(kind) is Literal:
            values += get_args(kind)
        elif isinstance(kind, type) and issubclass(kind, Enum):
            values += [member.value for member in kind]
    return [value for value in values if isinstance(value, str)]


def _item(kinds: list[Any], index: int) -> Any:
    for kind in kinds:
        if get_origin(kind) is not Literal and not _is_mapping(kind) and (args := get_args(kind)):
            return args[0] if args[-1] is ... else args[min(index, len(args) - 1)]
    return Any


def _free_name(typed: str) -> str:
    """A dotted name is a spot, whose words _ joins. Any other keeps its own - and _."""
    return fold(typed) if "." in typed else typed.strip().lower()


def _is_mapping(kind: Any) -> bool:
    origin = get_origin(kind)
    return isinstance(origin, type) and issubclass(origin, Mapping)


def _is_plain(annotation: Any) -> bool:
    return all(kind in (int, str, bool) for kind in _kinds(annotation))


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted `seat3.ante = 5` as a table in a table."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _is_sane(number: Decimal) -> bool:
    return number.is_finite() and abs(number.adjusted()) <= MAX_DIGITS

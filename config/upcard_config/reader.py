"""Reads a TOML settings file into a pydantic model, and reports all of its problems at once.

`read_settings` serves a file that one model describes. Where a section's model depends on one of
its keys, or where sections must agree with each other, work through a `SettingsFile`:

    file = SettingsFile(path)
    limits = file.validate(Limits, "limits")
    if limits and limits.minimum > limits.maximum:
        file.complain(("limits", "minimum"), "it is above the maximum. Lower it.")
    file.raise_problems()

Validators get the context `{"typed": True, "folder": <the file's folder>, "loaded": {}}`. The last
is where they keep the files that this one names, and its copies share it. A field of type `Path`
arrives already joined to the folder, and the keys of a `dict` field arrive in lower case.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from upcard_config.explain import MISSING, explain
from upcard_config.problems import MAX_PROBLEMS_SHOWN, Key, Problem, SettingsError, fold, match
from upcard_config.spelling import TWICE, Speller
from upcard_config.syntax import parse
from upcard_config.text_files import MAX_SETTINGS_BYTES, read_text, text_of

__all__ = ["Key", "SettingsError", "SettingsFile", "read_settings"]

M = TypeVar("M", bound=BaseModel)


class SettingsFile:
    """One parsed file, and the problems found in it so far. Given `text`, `path` only names it."""

    def __init__(
        self,
        path: Path,
        context: Mapping[str, Any] | None = None,
        *,
        text: str | None = None,
        max_bytes: int = MAX_SETTINGS_BYTES,
    ) -> None:
        self.path = path
        self.folder = path.absolute().parent
        if text is None:
            text = read_text(path, max_bytes)
        else:
            text = text_of(text.encode(errors="surrogatepass"), path, max_bytes)
        self._text, self._document = text, parse(text, str(path))
        self._data = self._document.data
        self._elsewhere: dict[tuple[str, ...], SettingsFile] = {}
        self._context = {"typed": True, "folder": self.folder, "loaded": {}, **(context or {})}
        self._problems = list(self._document.problems)
        self._blamed = {_folded(problem.key) for problem in self._problems}
        self._speller = Speller(self.folder, self.complain)

    def copy(self) -> "SettingsFile":
        """For trying something whose problems should not count against this one."""
        other = SettingsFile(self.path, self._context, text=self._text)
        other.include(self.error())
        return other

    def take_from(self, other: "SettingsFile", keys: Iterable[Sequence[str]]) -> None:
        """These keys become as `other` has or lacks them, and are blamed on its lines."""
        self.include(other.error())
        for key in map(_folded, keys):
            self._elsewhere[key] = other
            self._data = _with(self._data, key, other.get(*key))

    @property
    def sound(self) -> bool:
        """No problem has been found yet."""
        return not self._problems

    def get(self, *key: str) -> Any:
        """The value at a key in any spelling, as typed; None if it is absent."""
        value: Any = self._data
        for part in key:
            name = match(part, value) if isinstance(value, dict) else None
            if name is None:
                return None
            value = value[name]
        return value

    def has(self, *key: str) -> bool:
        return self.get(*key) is not None

    def names(self, *key: str) -> list[str]:
        """The names, as typed, of the sections within a section such as `[devices.NAME]`."""
        sections = self.get(*key)
        if sections is None:
            return []
        form = f"Write each as [{'.'.join(key)}.NAME], with its keys below."
        if not isinstance(sections, dict):
            self.complain(key, f"it should hold named sections. {form}")
            return []
        names: dict[str, str] = {}
        for name, section in sections.items():
            if not isinstance(section, dict):
                self.complain((*key, name), f"it should be a section, not a value. {form}")
            elif names.setdefault(fold(name), name) != name:
                self.complain((*key, name), TWICE)
        return list(names.values())

    def expect_sections(self, sections: Mapping[str, type[BaseModel] | None]) -> None:
        """Refuse anything else at the top of the file. The models show where a stray key goes."""
        self._speller.sections = {name: model for name, model in sections.items() if model}
        seen = set()
        for typed, value in self._data.items():
            name = match(typed, sections)
            if name is None:
                self._speller.unknown(typed, value, sections, ())
            elif name in seen:
                self.complain((typed,), TWICE)
            seen.add(name)

    def validate(
        self, model: type[M], *key: str, given: Mapping[str, Any] | None = None
    ) -> M | None:
        """The section at `key` (absent is empty), or None with its problems recorded."""
        section = self.get(*key)
        if section is None and key in self._speller.meant:
            return None
        data = self._speller.respell({} if section is None else section, model, key)
        try:
            return model.model_validate({**data, **given} if given else data, context=self._context)
        except ValidationError as error:
            for below, message in explain(error, data):
                self._report((*key, *below), message)
            return None

    def optional(self, model: type[M], *key: str) -> M | None:
        return self.validate(model, *key) if self.has(*key) else None

    def _report(self, key: Key, message: str) -> None:
        """Leave out what only follows from a problem that is already known."""
        if message == MISSING and key in self._speller.meant:
            return
        if _folded(key) not in self._blamed:
            self.complain(key, message)

    def complain(self, key: Key, message: str) -> None:
        """Record a problem. The message gives the cause, in lower case, and then the remedy."""
        self._blamed.add(_folded(key))
        self._problems.append(self.problem(key, message))
        if len(self._problems) > MAX_PROBLEMS_SHOWN:
            raise self.error()  # Finding a remedy for each of thousands would take minutes.

    def complain_of(self, problems: Iterable[tuple[Key, str]]) -> None:
        for key, message in problems:
            self.complain(key, message)

    def problem(self, key: Key, message: str) -> Problem:
        folded = _folded(key)
        for section, other in self._elsewhere.items():
            if folded[: len(section)] == section:
                return other.problem(key, message)
        return Problem(str(self.path), self._document.lines.of(key), key, message)

    def include(self, error: SettingsError) -> None:
        """Record the problems of another file that this one names."""
        self._problems += error.problems

    def blames(self, *key: str) -> bool:
        """Whether a problem has been found at this key or below it."""
        folded = _folded(key)
        misspelt = key in self._speller.meant
        return misspelt or any(blamed[: len(folded)] == folded for blamed in self._blamed)

    def error(self) -> SettingsError:
        def order(problem: Problem) -> tuple[bool, int]:
            return problem.file != str(self.path), problem.line or 0

        return SettingsError(sorted(self._problems, key=order))

    def raise_problems(self) -> None:
        if self._problems:
            raise self.error()


def read_settings(
    path: Path,
    model: type[M],
    *,
    check: Callable[[M], Iterable[tuple[Key, str]]] | None = None,
    text: str | None = None,
    max_bytes: int = MAX_SETTINGS_BYTES,
) -> M:
    """`check` yields a key and a message for each way in which the sections disagree."""
    file = SettingsFile(path, text=text, max_bytes=max_bytes)
    settings = file.validate(model)
    if settings is None:
        raise file.error()
    file.complain_of(check(settings) if check else ())
    file.raise_problems()
    return settings


def _with(table: Any, key: tuple[str, ...], value: Any) -> Any:
    """A copy with `value` at `key`, or with nothing there if it is None."""
    if not isinstance(table, dict):
        return table
    first, *rest = key
    if rest:
        name = match(first, table) or first
        return {**table, name: _with(table.get(name, {}), tuple(rest), value)}
    others = {name: each for name, each in table.items() if fold(name) != first}
    return others if value is None else {**others, first: value}


def _folded(key: Sequence[str | int]) -> tuple[str, ...]:
    return tuple(fold(str(part)) for part in key)

"""Finds the line on which each key stands, which `tomllib` does not keep."""

import re
from collections import Counter
from collections.abc import Iterator

from upcard_config.problems import Key, fold

_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | (?P<token>
          "{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5}
        | "(?:\\[^\n]|[^"\\\n])*" | '[^'\n]*'
        | [\[\]{}=,\n]
        | [^\s\[\]{}=,\#"']+
      )
    """,
    re.VERBOSE | re.DOTALL,
)


class Lines:
    """An index of a document that `tomllib` accepts. Keys may be asked for in any spelling."""

    def __init__(self, text: str) -> None:
        self._first: dict[tuple[str, ...], int] = {}
        self._repeats: Counter[tuple[str, ...]] = Counter()
        self._tokens = list(_tokens(text))[::-1]
        self._read_document()

    def of(self, key: Key) -> int:
        """The key's line; for a key that is absent, that of the nearest section around it."""
        path = _path(key)
        while path and path not in self._first:
            path = path[:-1]
        return self._first.get(path, 1)

    def section_at(self, line: int) -> Key:
        section = next((path for start, path in reversed(self._sections) if start <= line), ())
        return tuple(int(name) if name.isdecimal() else name for name in section)

    def _read_document(self) -> None:
        section: tuple[str, ...] = ()
        self._sections: list[tuple[int, tuple[str, ...]]] = []
        while self._tokens:
            token, line = self._tokens[-1]
            if token == "\n":
                self._tokens.pop()
            elif token == "[":
                section = self._read_header(line)
                self._sections.append((line, section))
            else:
                self._read_pair(section)

    def _read_header(self, line: int) -> tuple[str, ...]:
        words = self._take_until("\n")
        names = _names([word for word in words if word not in "[]"])
        path: tuple[str, ...] = ()
        for depth, name in enumerate(names, start=1):
            path += (name,)
            if depth == len(names) and words[:2] == ["[", "["]:
                self._repeats[path] += 1
            if self._repeats[path]:
                path += (str(self._repeats[path] - 1),)
        self._note(path, line)
        return path

    def _read_pair(self, section: tuple[str, ...]) -> None:
        line = self._tokens[-1][1]
        path = section + _names(self._take_until("="))
        self._note(path, line)
        self._read_value(path)

    def _read_value(self, path: tuple[str, ...]) -> None:
        opener = self._tokens[-1][0] if self._tokens else ""
        if opener not in ("[", "{"):
            while self._tokens and self._tokens[-1][0] not in (",", "]", "}", "\n"):
                self._tokens.pop()
            return
        self._tokens.pop()
        index = 0
        while self._tokens and self._tokens[-1][0] not in ("]", "}"):
            token, line = self._tokens[-1]
            if token in (",", "\n"):
                self._tokens.pop()
            elif opener == "{":
                self._read_pair(path)
            else:
                self._note((*path, str(index)), line)
                self._read_value((*path, str(index)))
                index += 1
        del self._tokens[-1:]

    def _take_until(self, end: str) -> list[str]:
        words = []
        while self._tokens and (word := self._tokens.pop()[0]) != end:
            words.append(word)
        return words

    def _note(self, path: tuple[str, ...], line: int) -> None:
        for length in range(1, len(path) + 1):
            self._first.setdefault(path[:length], line)


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for found in _TOKEN.finditer(text):
        if token := found["token"]:
            yield token, line
            line += token.count("\n")


def _names(words: list[str]) -> tuple[str, ...]:
    return _path(("".join(word.strip("\"'") for word in words),))


def _path(key: Key) -> tuple[str, ...]:
    """Split at every dot, so that `"seat3.ante"` and `seat3.ante` are found alike."""
    return tuple(fold(name) for part in key for name in str(part).split("."))

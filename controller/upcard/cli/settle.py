import io
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

from upcard.game.library import load_game
from upcard.game.offline.cases import Case, CaseReader, ImpossibleRound
from upcard.game.offline.statement import as_document, as_lines
from upcard.game.results import Settlement
from upcard.game.settlement import settle
from upcard_config.problems import printable
from upcard_config.text import decode_stream

MAX_LINE_CHARACTERS = 65_536


@click.command()
@click.option(
    "--game", "game_name", required=True, metavar="GAME", help="A shipped name or a game file."
)
@click.option("--json", "as_json", is_flag=True, help="Write one line of JSON for each round.")
@click.option("--as-ruled", is_flag=True, help="Reduce too large a Play, as the table would.")
@click.argument("file", type=click.File("rb"), default="-")
def command(game_name: str, as_json: bool, as_ruled: bool, file: Any) -> None:
    """Settle rounds from FILE or standard input, with the table's own code.

    Each line is one round in JSON. Amounts are cents, and an Ante with no Play is a fold:

    \b
      {"id": "round 12", "dealer": "Qh 8c 6d 4s 2c Qs", "seats": [{"seat": 1,
       "cards": "Js Jd 9c 5h 3d", "bets": {"ante": 1000, "play": 3000}}]}

    An impossible round is reported on standard error, the rest are settled, and the exit status
    is 1.
    """
    game = load_game(game_name)
    reader = CaseReader(game, as_ruled=as_ruled)
    text = _json_line if as_json else _statement
    refused, number = False, 0
    for number, line in _numbered_lines(_Input(file, before_reading=sys.stdout.flush)):
        try:
            case = reader.read(_checked(line))
        except ImpossibleRound as error:
            sys.stdout.flush()
            click.echo(f"line {number}: {error}.", err=True)
            refused = True
        else:
            print(text(number, case, settle(game, case.dealer, case.hands)))
    sys.stdout.flush()
    if not number:
        click.echo("There are no rounds in the input.", err=True)
    if refused:
        raise SystemExit(1)


class _Input(io.RawIOBase):
    """No result waits for more input, so a program can feed in one round and wait for it."""

    def __init__(self, file: io.BufferedIOBase, before_reading: Callable[[], None]) -> None:
        self._file = file
        self._before_reading = before_reading

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._before_reading()
        data = self._file.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _numbered_lines(file: _Input) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Of one that is too long, only enough to show that is kept."""
    text = decode_stream(io.BufferedReader(file))
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line.rstrip("\n")) > MAX_LINE_CHARACTERS:
            yield number, line
            while line and not line.endswith("\n"):
                line = text.readline(MAX_LINE_CHARACTERS)
        # Files that were joined together have a byte order mark at each seam.
        elif content := line.lstrip("\ufeff").strip().removesuffix("\x1a"):
            yield number, content


def _checked(line: str) -> str:
    if len(line) > MAX_LINE_CHARACTERS:
        raise ImpossibleRound(
            f"it is longer than {MAX_LINE_CHARACTERS:,} characters. Put one round on each line"
        )
    if "\0" in line or (not line.isascii() and any("\udc80" <= c <= "\udcff" for c in line)):
        raise ImpossibleRound("it is not UTF-8 text. Save the file as UTF-8")
    return line


def _json_line(_number: int, case: Case, settlement: Settlement) -> str:
    return json.dumps(case.echo | as_document(settlement))


def _statement(number: int, case: Case, settlement: Settlement) -> str:
    heading = f"Line {number}"
    if case.echo:
        name = case.echo["id"]
        heading += f": {_printable(name if isinstance(name, str) else json.dumps(name))}"
    return "\n".join((heading, *as_lines(settlement), ""))


def _printable(text: str) -> str:
    """Escapes whatever would steer the terminal, or cannot be written to it."""
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)

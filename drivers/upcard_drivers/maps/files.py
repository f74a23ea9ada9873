"""Maps of barcodes or tags to cards, and of tags to chip values, kept as CSV files."""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Generic, TypeVar

from pydantic import PlainSerializer, PlainValidator, ValidationInfo

from upcard_drivers.maps.sheets import SheetError, SheetRow, read_rows

V = TypeVar("V", str, int)

RANKS = "A23456789TJQK"
SUITS = "shcd"
# The order of the built-in codes, and of enrolment.
DECK = tuple(rank + suit for suit in SUITS for rank in RANKS)
TAG_DIGITS = 16
LONGEST_CODE = 128
LARGEST_CHIP_CENTS = 10**11 - 1

_SUIT_SIGNS = str.maketrans("♠♥♣♦♤♡♧♢", SUITS * 2, " \ufe0f")
_TAG = re.compile(rf"[0-9A-F]{{{TAG_DIGITS}}}")
_AS_TEXT = "Format the column as text and type the codes again, or run `upcard enrol`."


def suit_rank_codes() -> dict[str, str]:
    """A suit digit, two rank digits and a zero: the map used when a scanner is given none."""
    return {f"{SUITS.index(card[1]) + 1}{RANKS.index(card[0]) + 1:02}0": card for card in DECK}


def read_barcodes(path: Path) -> dict[str, str]:
    """Codes are in upper case. Several may mean one card, as decks of two colours can differ."""
    columns = {"code": "code", "barcode": "code", "card": "card", "length": "length"}
    rows = partial(read_rows, path, columns, ("code", "card"))
    codes = _collect(path, rows, _code, _card)
    _refuse_uneven_numbers(path, rows())
    return codes


def read_card_tags(path: Path) -> dict[str, str]:
    columns = {"tag": "tag", "uid": "tag", "card": "card"}
    return _collect(path, partial(read_rows, path, columns, ("tag", "card")), _tag, _card)


def read_chip_tags(path: Path) -> dict[str, int]:
    """The file gives whole units of currency, and the result is in cents."""
    columns = {"tag": "tag", "uid": "tag", "value": "value"}
    return _collect(path, partial(read_rows, path, columns, ("tag", "value")), _tag, _value)


def barcodes_csv(codes: Mapping[str, str]) -> str:
    """Each code's length is written beside it, so that a lost leading zero is noticed."""
    rows = [(_as_text(code), card, len(code)) for code, card in codes.items()]
    return _csv([("code", "card", "length"), *rows])


def card_tags_csv(tags: Mapping[str, str]) -> str:
    return _csv([("tag", "card"), *tags.items()])


def chip_tags_csv(tags: Mapping[str, int]) -> str:
    rows = [(tag, f"{cents // 100}.{cents % 100:02}") for tag, cents in tags.items()]
    return _csv([("tag", "value"), *rows])


def is_storable(code: str) -> bool:
    """Whether a map would give this code back. One such as 1.000 passes for a damaged number."""
    try:
        return _code(SheetRow(0, {"code": _as_text(code)}, ",")) == code
    except ValueError:
        return False


def _csv(rows: list[tuple[object, ...]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _as_text(code: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    return "'" + code if code.startswith(tuple("=+-@'")) else code


def _collect(
    path: Path,
    rows: Callable[[], Iterable[SheetRow]],
    key_of: Callable[[SheetRow], str],
    value_of: Callable[[SheetRow], V],
) -> dict[str, V]:
    entries: dict[str, V] = {}
    for row in rows():
        try:
            key, value = key_of(row), value_of(row)
        except ValueError as error:
            raise SheetError(f"{path}:{row.line}: {error}") from None
        if key in entries:
            first = next(each.line for each in rows() if key_of(each) == key)
            raise SheetError(
                f"{path}:{row.line}: {key} is also on line {first}. Remove one of the two."
            )
        entries[key] = value
    if not entries:
        raise SheetError(f"{path}: the map has no entries. Add some with `upcard enrol`.")
    return entries


def _cell(row: SheetRow, column: str) -> str:
    text = row.cells.get(column, "")
    if not text:
        raise ValueError(f"the {column} is blank. Fill it in, or remove the row.")
    if len(text) > LONGEST_CODE:
        raise ValueError(f"the {column} is over {LONGEST_CODE} characters. Look for a stray quote.")
    return text


def _unwrapped(text: str) -> str:
    """People keep a number as text by typing '0123 or ="0123"."""
    formula = re.fullmatch(r'="(.*)"', text)
    bare = (formula[1] if formula else text.removeprefix("'")).upper()
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+|\d+[.,]0+|[1-9]\d{0,2}([,. ]\d{3})+", bare):
        raise ValueError(f"a spreadsheet has rewritten {text!r} as a number. {_AS_TEXT}")
    return bare


def _code(row: SheetRow) -> str:
    code = _unwrapped(_cell(row, "code"))
    if not (code.isascii() and code.isprintable()):
        raise ValueError(f"no scanner sends {code!r}. Use plain letters, digits and signs.")
    length = row.cells.get("length", "")
    if length and re.sub(r"[.,]0+$", "", length) != str(len(code)):
        lost = code.isdigit() and length.isdecimal() and int(length) > len(code)
        cause = "has lost its leading zeros" if lost else "has been changed"
        raise ValueError(f"{code} {cause}: its length should be {length!r}. {_AS_TEXT}")
    return code


def _refuse_uneven_numbers(path: Path, rows: Iterable[SheetRow]) -> None:
    numbers = [(row.line, _code(row)) for row in rows if not row.cells.get("length")]
    if not numbers or not all(code.isdigit() for _, code in numbers):
        return
    longest = max(len(code) for _, code in numbers)
    for line, code in numbers:
        if len(code) < longest:
            raise SheetError(
                f"{path}:{line}: {code} is shorter than the other codes, so it has probably "
                f"lost its leading zeros. {_AS_TEXT} If it is right, add a column headed length."
            )


def _tag(row: SheetRow) -> str:
    # Most are just as a reader gives them, and tidying 100,000 would hold up a restart.
    if _TAG.fullmatch(tag := _cell(row, "tag")):
        return tag
    if _TAG.fullmatch(tag := re.sub(r"[\s:-]", "", _unwrapped(tag))):
        return tag
    if tag.isdecimal() and len(tag) < TAG_DIGITS:
        raise ValueError(f"{tag} is too short, so has probably lost its leading zeros. {_AS_TEXT}")
    raise ValueError(f"{tag!r} is not a tag. Give {TAG_DIGITS} hex digits, beginning with E0.")


def _card(row: SheetRow) -> str:
    text = _cell(row, "card")
    card = text.translate(_SUIT_SIGNS).replace("10", "T").capitalize()
    if card not in DECK:
        raise ValueError(f"{text!r} is not a card. Give its rank and suit, as in As or 10h.")
    return card


def _value(row: SheetRow) -> int:
    return _cents(_cell(row, "value"), row.delimiter)


@lru_cache
def _cents(text: str, delimiter: str) -> int:
    """A casino has many chips of a few values."""
    number = re.sub(r"^[$€£¥]|[$€£¥]$|[\s'’]", "", text)
    # Only where commas separate the cells is it sure that they do not mark decimals.
    if re.fullmatch(r"\d{1,3}\.\d{3}" if delimiter == "," else r"\d{1,3}[.,]\d{3}", number):
        raise ValueError(f"{text!r} may be thousands or decimals. Write it as 1000 or 1.00.")
    parts = re.fullmatch(r"(\d{1,9}|[1-9]\d{0,2}(?:[.,]\d{3}){1,2})(?:[.,](\d{1,2}))?", number)
    cents = int(re.sub(r"\D", "", parts[1]) + (parts[2] or "").ljust(2, "0")) if parts else 0
    if not cents:
        raise ValueError(f"{text!r} is not a chip's value. Give an amount such as 25 or 2.50.")
    return cents


@dataclass(frozen=True)
class MapFile(Generic[V]):
    """A map named in the settings, and read with them so that a bad one stops the start."""

    path: Path
    entries: Mapping[str, V] = field(repr=False, hash=False)

    @cached_property
    def digest(self) -> str:
        """Stands for the file in dumped settings, so that their digest covers its content."""
        in_order = sorted(self.entries.items(), key=itemgetter(0))
        return hashlib.sha256(repr(in_order).encode()).hexdigest()


def _from_file(read: Callable[[Path], Mapping[str, V]]) -> PlainValidator:
    def load(name: object, info: ValidationInfo) -> MapFile[V]:
        if isinstance(name, MapFile):
            return name
        if not isinstance(name, str | Path):
            raise ValueError("this is not a file's name. Give the name of a CSV file, in quotes.")
        context = info.context or {}
        path = Path(context.get("folder", "")) / name
        # Enrolment reads the settings in order to make the maps that they name.
        if context.get("without_maps"):
            return MapFile(path, {})
        # Every reader at a table names the same maps, and a casino has 100,000 chips.
        loaded: dict[Path, MapFile[V] | str] = context.get("loaded", {}).setdefault(read, {})
        if path not in loaded:
            try:
                loaded[path] = MapFile(path, read(path))
            except SheetError as error:
                loaded[path] = str(error)
        if isinstance(found := loaded[path], str):
            raise SheetError(found)
        return found

    return PlainValidator(load, json_schema_input_type=str)


_DUMPED = PlainSerializer(lambda map_file: map_file.digest, return_type=str)
BarcodeMap = Annotated[MapFile[str], _from_file(read_barcodes), _DUMPED]
CardTagMap = Annotated[MapFile[str], _from_file(read_card_tags), _DUMPED]
ChipTagMap = Annotated[MapFile[int], _from_file(read_chip_tags), _DUMPED]

"""A dispute file: one closed round as a printable page, with its records inside the same file.

The records have a hash chain of their own. The journal's hashes stay behind, because they also
cover cards that are left out, and would let a reader test guesses at them. The chain begins with
the page's digest and ends in the seal. In format 1, the page was outside it. Before format 3,
the page was laid out otherwise, and the file held nothing that the floor did after the close.
Format 4 is format 3 with its round veiled, which an older release must not take for a whole one.
"""

import hashlib
import re
import secrets
from dataclasses import dataclass, replace
from datetime import time
from pathlib import Path
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError

from upcard.audit.output.page import TEMPLATES, as_html
from upcard.audit.recall.early_pages import early_figures
from upcard.audit.recall.extract import Excerpt, Extract
from upcard.audit.recall.story import VEILED, story
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.replay import Unsound
from upcard.audit.sources.shelf import DISPUTE_SUFFIX
from upcard.contract.base import Model
from upcard.journal.chain import link
from upcard.journal.records import NewRecord
from upcard.round.events.table import Checkpoint, Started
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.digests import code_digest, software_version
from upcard_config.errors import UserError
from upcard_config.text_files import count_values, read_text

FORMAT, VEILED_FORMAT = 3, 4
MAX_DISPUTE_BYTES = 32 * 2**20
MAX_DISPUTE_VALUES = 1_000_000

_OPENS, _CLOSES = '<script type="application/json" id="upcard-dispute">\n', "\n</script>"
_FORMAT = re.compile(r'\{"format":(\d{1,9}),')
# A card, or a cell that holds only an amount, as every release's page has marked them.
_FIGURE = re.compile(r'class="card[^"]*">([^<]*)<|class="figure">([+-]?[\d,]+\.\d\d)<')
_REMEDY = "Export the round again from its journal."
_WHOLE = "This page shows folded hands."
_NOTICE = "The command “upcard verify” checks this file."


class _Record(NamedTuple):
    seq: int
    at_ms: int
    kind: str
    body: str
    hash: str


class _Heading(Model):
    """`page` is a digest of the page, and `writer` of the code and templates that wrote it."""

    table: str
    journal: str
    round: int
    version: str
    writer: str
    day_starts: time
    time_zone: str
    opening: str
    page: str = ""
    simulated: bool | None = None


class _Contents(Model):
    """`page` is format 1's digest of the page, which anyone can make again."""

    format: int
    heading: _Heading
    records: tuple[_Record, ...] = Field(fail_fast=True)
    page: str = Field("", exclude=True)


@dataclass(frozen=True, slots=True)
class Dispute:
    """`page` says what vouches for the page's words: the records give them, or they are sealed."""

    extract: Extract
    calendar: Calendar
    seal: str
    page: Literal["records", "seal", "nothing"] = "records"
    format: int = FORMAT


def dispute_name(table: str, number: int, *, viewing: bool) -> str:
    """An office gives two files of one round, and the wrong one must not be handed on."""
    return f"{table}.round-{number}{'.hidden-cards' * viewing}{DISPUTE_SUFFIX}"


def write_dispute(found: Extract, calendar: Calendar) -> tuple[str, str]:
    """The file's text, and its seal."""
    stand_in, format = secrets.token_hex(32), VEILED_FORMAT if found.veiled else FORMAT
    draft = _page(Dispute(found, calendar, stand_in))
    heading = _Heading(
        table=found.table,
        journal=found.journal,
        round=found.number,
        version=software_version(),
        writer=_writer(),
        day_starts=calendar.starts,
        time_zone=calendar.zone.key,
        opening=Checkpoint(state=found.opening).dump(),
        page=_sha_around(stand_in, draft),
        simulated=found.simulated,
    )
    digest, records = _genesis(heading, format), []
    for seq, at_ms, event in (*found.lines, *found.sequels):
        entry = NewRecord(at_ms, found.number, event.kind, event.dump())
        digest = link(digest, seq, entry)
        records.append(_Record(seq, at_ms, entry.kind, entry.body, digest.hex()))
    page = draft.replace(stand_in, digest.hex())
    contents = _Contents(format=format, heading=heading, records=tuple(records))
    # No typed text can end the element, and each record gets a line of its own.
    data = contents.model_dump_json().replace("<", "\\u003c")
    data = re.sub(r'(?<=[0-9a-f]{64}"\],)(?=\[)', "\n", data)
    return page.replace(_OPENS, _OPENS + data), digest.hex()


def read_dispute(path: Path) -> Dispute:
    """Checks the chain, settles the round again, and compares the page. Raises UserError."""
    text = read_text(path, MAX_DISPUTE_BYTES)
    before, opens, rest = text.partition(_OPENS)
    data, closes, after = rest.partition(_CLOSES)
    contents = _contents(path, data if opens and closes else "")
    page = before + opens + closes + after
    try:
        dispute = _replayed(contents)
        expected = _page(dispute)
        figures = early_figures(dispute.extract) if contents.format < 3 else _figures(expected)
    except Unsound as error:
        raise UserError(f"{path}: {error}. {_REMEDY}") from None
    except (ValueError, LookupError):
        raise UserError(f"{path}: its records describe no possible round. {_REMEDY}") from None
    if page.rstrip() == expected.rstrip():
        return dispute
    sealed = contents.heading.page
    intact = _sha_around(dispute.seal, page) == sealed if sealed else _sha(page) == contents.page
    alike = dispute.seal in page and _figures(page) == figures
    if not (intact and alike) or contents.heading.writer == _writer():
        raise UserError(f"{path}: its page does not say what its records say. {_REMEDY}")
    return replace(dispute, page="seal" if sealed else "nothing")


def _figures(page: str) -> list[str]:
    """What no release tells differently. The last section, the timeline, is all words."""
    sections = page.split("<section")[:-1]
    evidence = "".join(each for each in sections if not each.startswith(" data-advice"))
    return [card or amount for card, amount in _FIGURE.findall(evidence)]


def _contents(path: Path, data: str) -> _Contents:
    version = _FORMAT.match(data)
    if version is None:
        raise UserError(f"{path}: this is not a whole dispute file, as `upcard export` writes it.")
    if int(version[1]) > VEILED_FORMAT:
        raise UserError(
            f"{path}: this dispute file has format {version[1]}, from a newer Upcard; this one "
            f"reads up to {VEILED_FORMAT}. Upgrade Upcard."
        )
    if count_values(data) > MAX_DISPUTE_VALUES:
        raise UserError(f"{path}: it holds far more than one round's records. {_REMEDY}")
    try:
        return _Contents.model_validate_json(data)
    except ValidationError:
        raise UserError(f"{path}: its records are damaged. {_REMEDY}") from None


def _replayed(contents: _Contents) -> Dispute:
    heading, lines = contents.heading, []
    digest = _genesis(heading, contents.format)
    for seq, at_ms, kind, body, stated in contents.records:
        if max(abs(seq), abs(at_ms), abs(heading.round)) < 2**63:
            digest = link(digest, seq, NewRecord(at_ms, heading.round, kind, body))
        if digest.hex() != stated:
            raise Unsound(
                f"record {seq} does not match its hash: it, or what is before it, changed"
            )
        try:
            lines.append(Excerpt(seq, at_ms, load_event(kind, body)))
        except ValueError:
            raise Unsound(f"record {seq} is not one that this release knows") from None
    kinds = [line.event.kind for line in lines]
    if "round-closed" not in kinds:
        raise Unsound("its records end before the round closes")
    try:
        opening = load_event(Checkpoint.kind, heading.opening).apply(State())
        calendar = Calendar(heading.day_starts.replace(tzinfo=None), ZoneInfo(heading.time_zone))
    except (ValueError, LookupError, OSError):
        raise Unsound("its heading cannot be read") from None
    end = kinds.index("round-closed") + 1
    found = Extract(
        heading.table, heading.journal, heading.round, opening, (*lines[:end],), (*lines[end:],)
    )
    # An earlier format says so only if the table started in this round.
    starts = [line.event.simulated for line in found.lines if isinstance(line.event, Started)]
    simulated = heading.simulated if contents.format >= 3 else any(starts)
    found = replace(found, simulated=simulated, veiled=contents.format == VEILED_FORMAT)
    return Dispute(found, calendar, digest.hex(), format=contents.format)


def _page(dispute: Dispute) -> str:
    told = story(dispute.extract, dispute.calendar)
    notice = f"{VEILED if dispute.extract.veiled else _WHOLE} {_NOTICE}"
    told = replace(told, facts=(*told.facts, ("Seal", dispute.seal)), warnings=(notice,))
    return as_html(told, _OPENS + _CLOSES)


def _genesis(heading: _Heading, format: int) -> bytes:
    """Fields are named, so that a later one cannot change the seals of older files."""
    named = heading.table, heading.journal, heading.round, heading.version, heading.writer
    parts = (*named, heading.day_starts, heading.time_zone, heading.opening)
    lines: tuple[str, ...] = (
        ("upcard dispute 2", heading.page) if heading.page else ("upcard dispute 1",)
    )
    if format >= 3:
        lines = (f"upcard dispute {format}", heading.page, str(heading.simulated))
    return hashlib.sha256("\n".join(map(str, (*lines, *parts))).encode()).digest()


def _writer() -> str:
    templates = (path.read_text("utf-8") for path in sorted(TEMPLATES.iterdir()))
    return _sha(code_digest() + "".join(templates))


def _sha_around(seal: str, page: str) -> str:
    """A page shows its seal, so that is left out. No page holds the NUL that marks its place."""
    return _sha(page.replace(seal, "\0"))


def _sha(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode()).hexdigest()

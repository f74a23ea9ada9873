"""Today's code reads from release 1's files the figures that release 1 read. Words may differ."""

import csv
import re

import pytest

from tests.release.stored import FLOORS, JOURNAL, as_read, bodies, printed, query, restarted, unpack

# Wherever these stand, even in a sentence.
FIGURE = re.compile(
    r"""
      \b[0-9a-f]{64}\b                       # a digest
    | \d{4}-\d\d-\d\d | \d\d:\d\d[:.\d]*\d | \d\d:\d\d
    | \b\d[\d,]*\ (?:to|for)\ \d+\b          # odds
    | [-+]?\d[\d,]*\.\d\d+ | [\d.]+%
    | \b(?!As\ [a-z]{2})[2-9TJQKA][cdhs]\b   # a card
    """,
    re.VERBOSE,
)
# Only where one fills a cell: a count, a grade, a ruling, a deviation's level or a stake's source.
CELL = re.compile(
    r"""
      [\d,.]+
    | verified | attested | assumed | inconclusive | mismatch | unverified
    | void | play-as-dealt | bets-stand | kill-hand | reduce-play | retire-deck | resume
    | note | warn | hold | read | entered | fixed | unknown
    """,
    re.VERBOSE,
)
WORDING = {"title", "message", "details", "line", "pays"}
DIGEST = re.compile(r"\b[0-9a-f]{64}\b")
# Sections that release 1 did not have.
ADDED = {
    *("Chips", "Stakes entered", "Showdown that the void cancelled"),
    *("Payments that the void cancelled", "Chips returned or taken back", "Closed spots"),
    *("Disputes over closed rounds", "Changes", "Overrides", "Leads", "Wagered and won"),
}
# Release 1 left the meter out of a jackpot's net, which read "wins, -1.00". By floor and round:
JACKPOTS = {
    ("closed", "2"): "+9,999.60",
    ("closed", "16"): "+1,209.00",
    ("checkpoints", "15"): "unknown",
    ("archived", "15"): "unknown",
}


def corrected(floor, command, output):
    net = JACKPOTS.get((floor, command.split()[1]))
    return re.sub(r"(?<=wins)\s+-1\.00", f"  {net}", output, count=1) if net else output


def figures(command, output):
    sections = re.split(r"\r?\n\r?\n", output.removeprefix("\ufeff"))
    released = (each for each in sections if re.split("[,\n]", each)[0] not in ADDED)
    lines = [line for section in released for line in section.splitlines()]
    if command.startswith("rounds"):
        return [row[:8] for row in csv.reader(lines[1:])]
    rows = csv.reader(lines) if "csv" in command else (re.split(r"\s\s+", x) for x in lines)
    cells = (cell.strip() for row in rows for cell in row)
    return [x for cell in cells for x in ([cell] if CELL.fullmatch(cell) else FIGURE.findall(cell))]


def facts(message, like):
    """A message without its wording, and without any field that `like` did not have."""
    if isinstance(like, dict) and isinstance(message, dict):
        return {key: facts(message[key], like[key]) for key in like if key not in WORDING}
    if isinstance(like, list) and isinstance(message, list):
        return [facts(*pair) for pair in zip(message, like, strict=True)]
    return message


def counts(output):
    return set(re.findall(r"(?<![\w-])\d[\d,]*\b", output))


@pytest.fixture(params=FLOORS)
def folder(request, tmp_path, monkeypatch):
    unpacked = unpack(request.param, tmp_path)
    monkeypatch.chdir(unpacked)
    monkeypatch.setenv("COLUMNS", "80")  # A narrower screen would fold cells, and so reorder them.
    return unpacked


def test_it_verifies_whole(folder):
    before, now = as_read(folder.name)["printed"]["verify"], printed("verify")

    assert counts(before) <= counts(now)


def test_rounds_reports_and_meters_give_the_same_figures(folder):
    for command, before in as_read(folder.name)["printed"].items():
        if not command.startswith("verify"):
            expected = figures(command, corrected(folder.name, command, before))
            assert expected
            assert figures(command, printed(*command.split())) == expected, command


@pytest.mark.parametrize("name", [name for name in FLOORS if name != "archived"])
def test_the_stored_settings_keep_the_digests_that_were_journalled(name, tmp_path):
    folder = unpack(name, tmp_path)
    journalled = bodies(folder, "started")[-1]["digests"]
    # With no journal to quote, it can only print what a start would record today.
    (folder / JOURNAL).unlink()
    now = DIGEST.findall(printed("digest", folder / "table-1.toml"))

    assert journalled["rules"] in now
    assert journalled["settings"] in now


async def test_a_restarted_table_recalls_the_same_rounds(folder, logs):
    before = as_read(folder.name)["recall"]["rounds"]
    old = query(folder / JOURNAL, "SELECT * FROM records ORDER BY seq")
    async with restarted(folder) as table:
        assert before
        assert facts(table.recall["rounds"], before) == facts(before, before)

    assert query(folder / JOURNAL, "SELECT * FROM records ORDER BY seq LIMIT ?", len(old)) == old


@pytest.mark.parametrize(
    ("name", "path"),
    [
        (name, command.split()[1])
        for name in FLOORS
        for command in as_read(name)["printed"]
        if command.startswith("verify ")
    ],
)
def test_a_dispute_file_verifies_by_itself_under_the_same_seal(name, path, tmp_path):
    (seal,) = DIGEST.findall(as_read(name)["printed"][f"verify {path}"])

    assert seal in printed("verify", unpack(name, tmp_path) / path)


def test_a_round_that_is_exported_again_tells_the_same(tmp_path):
    again = tmp_path / "again.dispute.html"
    folder = unpack("archived", tmp_path)
    printed("export", 17, folder, "-o", again)
    printed("verify", again, folder)
    before = as_read("checkpoints")["printed"]["show 17 disputes/table-1.round-17.dispute.html"]

    assert figures("show", printed("show", 17, again)) == figures("show", before)

"""How each PC stands, set beside the others and beside what the office has laid down."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from upcard.contract.office import CHECK_IN_MS, CheckIn
from upcard.game.bets import Bet
from upcard.game.wording import bet_title
from upcard.office import pcs
from upcard.office.floor import staff
from upcard.office.floor.checks import some_of
from upcard.office.floor.editions import Editions
from upcard.office.floor.keys import GAME
from upcard.office.floor.state import LIMITS, Floor
from upcard.office.pcs import Known, Pc
from upcard.table.digests import code_digest, software_version

AWAY_MS = 5 * CHECK_IN_MS
# A check-in's own delay counts as its clock's.
CLOCK_MS = 5000
# More than a few rounds' worth.
BACKLOG = 500

# Each concern, as the summary puts it.
CONCERNS = {
    "no-pc": "No PC has joined for",
    "away": "Away, and so behind:",
    "behind": "Behind, with an edition that is not yet in force:",
    "rules": "Not playing the approved game:",
    "software": "Other software than most:",
    "code": "Other code than most:",
    "clock": "The clock is wrong at",
    "backlog": "Records are piling up at",
    "trouble": "Trouble is reported by",
    "undefined": "Not defined here, and so playing by a file of its own:",
}


class Standing(NamedTuple):
    """`known` is None until a PC joins. `edition` is the one that it should have in force."""

    pc: Pc
    name: str
    known: Known | None
    edition: int
    concerns: frozenset[str]

    @property
    def said(self) -> CheckIn | None:
        return self.known.said if self.known else None

    @property
    def clock_ms(self) -> int:
        return _clock_ms(self.known) if self.known else 0


def standings(
    connection: Connection, floor: Floor, editions: Editions, now_ms: int
) -> list[Standing]:
    joined = {each.pc: each for each in pcs.known(connection)}
    said = [each.said for each in joined.values() if each.said and not each.revoked]
    usual = {
        "software": _commonest(software_version(), (each.software for each in said)),
        "code": _commonest(code_digest(), (each.digests.get("code") for each in said)),
    }
    found = []
    for pc in floor.pcs(joined):
        known, edition = joined.get(pc), editions.of(connection, pc)
        number = edition.number if edition else 0
        name = floor.tables.get(pc.id, {}).get("table.name", "") if pc.kind == "table" else ""
        concerns = _concerns(known, floor, number, usual, now_ms) if known else ("no-pc",)
        found.append(Standing(pc, name, known, number, frozenset(concerns)))
    return found


def _concerns(
    known: Known, floor: Floor, edition: int, usual: dict[str, str], now_ms: int
) -> Iterator[str]:
    if known.revoked:
        return
    if known.heard_ms is None or now_ms - known.heard_ms > AWAY_MS:
        yield "away"
    elif known.said and edition and known.said.in_force != edition:
        yield "behind"
    table = floor.tables.get(known.pc.id) if known.pc.kind == "table" else None
    if known.pc.kind == "table" and table is None:
        yield "undefined"
    if said := known.said:
        approved = floor.game(table[GAME]).digest() if table else None
        found = {
            "rules": approved and said.digests.get("rules", approved) != approved,
            "software": said.software != usual["software"],
            "code": said.digests.get("code", usual["code"]) != usual["code"],
            "clock": abs(_clock_ms(known)) > CLOCK_MS,
            "backlog": (said.backlog or 0) > BACKLOG,
            "trouble": said.trouble,
        }
        yield from (concern for concern, holds in found.items() if holds)


def _clock_ms(known: Known) -> int:
    """How far it is ahead of the office's."""
    return known.said.clock_ms - known.heard_ms if known.said and known.heard_ms else 0


def _commonest(own: str, values: Iterable[str | None]) -> str:
    """In a tie, the office's own."""
    counts = Counter(filter(None, values))
    return max((own, *counts), key=counts.__getitem__)


def attention(connection: Connection, floor: Floor, standings: list[Standing]) -> list[str]:
    """A sentence for each thing that is amiss, however many PCs it is amiss at."""
    lines = []
    for concern, words in CONCERNS.items():
        # Pools first, or they would be lost among forty tables.
        amiss = sorted(
            (each.pc for each in standings if concern in each.concerns),
            key=lambda pc: pc.kind == "table",
        )
        if ids := [pc.id if pc.kind == "table" else str(pc) for pc in amiss]:
            lines.append(f"{words} {some_of(ids)}.")
    if not any(each.role == "dealer" and each.means for each in staff.members(connection).values()):
        lines.append("No dealer can sign in. A connected table has only this office's staff.")
    return [*lines, *(_unlimited(floor) if floor[LIMITS] else ["The floor has no limits yet."])]


def _unlimited(floor: Floor) -> Iterator[str]:
    """Another game may bring a bet that the floor has never had."""
    found: dict[Bet, list[str]] = {}
    for id, table in floor.tables.items():
        values = floor.laid_over(table)
        for bet in floor.game(table[GAME]).bets:
            if bet.has_limits and f"limits.{bet}.maximum" not in values:
                found.setdefault(bet, []).append(id)
    for bet, ids in found.items():
        yield f"{bet_title(bet)} has no limits at {some_of(ids)}."

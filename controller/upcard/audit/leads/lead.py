"""A lead says where to look. It accuses nobody."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from upcard.audit.leads.clues import Played
from upcard.contract.base import Person
from upcard.game.wording import listed

Kind = Literal["seat", "player", "dealer", "deck", "voids", "rulings", "shuffler"]

# The most that the chance can be of any lead at all, in one search of honest play.
FALSE_ALARMS = 0.001
ROUNDS_TO_PULL = 12

_LONGEST_ODDS = 2**30


class Subject(NamedTuple):
    """What was looked at. `name` is a card number, a deck's name or an id on the staff.

    `spell` tells one session of a seat from the next, and a deck from the next of its name.
    """

    kind: Kind
    table: str | None = None
    seat: int | None = None
    name: str = ""
    spell: str | int | None = None


@dataclass(frozen=True, slots=True)
class Lead:
    """`p` allows for all that was `looked_at`. `pull` are the rounds that tell most, oldest first.

    `growth` has the evidence after each of the subject's rounds. A lead is one that reached `bar`.
    `sat` has a player's seats in each round to pull.
    """

    subject: Subject
    person: Person | None
    seat: int | None
    seen: str
    p: float
    looked_at: int
    pull: tuple[Played, ...]
    growth: tuple[tuple[Played, float], ...]
    bar: float
    sat: dict[Played, list[int]] = field(default_factory=dict)

    def where(self, played: Played) -> str:
        """A card number does not show on video, so its seat must be given."""
        if not (seats := self.sat.get(played)):
            return played.table
        return f"{played.table}, seat{'s' * (len(seats) > 1)} {listed(map(str, seats))}"

    @property
    def title(self) -> str:
        kind, table, seat, name, spell = self.subject
        who = f"{self.person.name} ({name})" if self.person else name
        titles: dict[Kind, str] = {
            "seat": f"Seat {seat} at {table}, in {'one session' if spell else 'several sessions'}",
            "player": f"The player with card {name}",
            "dealer": f"Hands dealt by {who}",
            "deck": f"The deck {name} at {table}",
            "voids": f"Voids and rulings in rounds dealt by {who}",
            "rulings": f"Rulings by {who} on seat {seat} at {table}"
            if seat
            else f"Voids and rulings by {who}",
            "shuffler": f"The shuffle at {table}",
        }
        return titles[kind] + (f", at seat {self.seat}" if self.seat and not seat else "")

    @property
    def chance(self) -> str:
        # Rounded down to one figure, since `p` is a bound and no estimate.
        odds = int(1 / max(self.p, 1 / _LONGEST_ODDS))
        power = 10 ** (len(str(odds)) - 1)
        return (
            f"Chance alone would give this at most once in {odds // power * power:,} searches, "
            f"allowing for all {self.looked_at:,} seats, people and things that were looked at."
        )

    @property
    def rounds(self) -> dict[str, list[int]]:
        """Those to pull, by table."""
        tables = sorted({each.table for each in self.pull})
        return {at: [each.number for each in self.pull if each.table == at] for at in tables}

    def as_data(self) -> list[dict[str, object]]:
        """One for each table, since a round's number means nothing without it."""
        kind, _, _, name, _ = self.subject
        key = {"player": "player", "deck": "deck", "rulings": "supervisor"}.get(kind)
        return [
            {
                "kind": kind,
                "table": table,
                "seat": self.seat,
                "dealer": name if kind in ("dealer", "voids") else None,
                "p": self.p,
                "rounds": rounds,
                **({key: name} if key else {}),
            }
            for table, rounds in self.rounds.items()
        ]

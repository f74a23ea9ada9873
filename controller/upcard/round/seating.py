"""Sessions: each is an unbroken stay at one seat.

They follow from events that every release has recorded, so an audit finds them in an old journal
too. These two limits therefore decide which session a recorded hand was in, and must not change.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

ROUNDS_SAT_OUT = 2
AWAY_MS = 15 * 60_000

# Days of a table's sessions. It bounds the state at a table whose ratings nobody answers.
_UNANSWERED_KEPT = 300


class Player(NamedTuple):
    """What a supervisor has said. Sessions that are one player's have the same `joined`."""

    card: str | None = None
    average_bet: int | None = None
    joined: str | None = None


class Session(NamedTuple):
    """It began in round `first`. The seat was last `seen` in a round, at `seen_ms`."""

    id: str
    first: int
    seen: int
    seen_ms: int
    played: bool = False
    player: Player = Player()

    @property
    def lapses_ms(self) -> int:
        return self.seen_ms + AWAY_MS


@dataclass(frozen=True, slots=True)
class Seating:
    """`unanswered` are the ids and first rounds of ended sessions whose ratings have no receipt.

    It is `kept` from the first start of a release that has it. No earlier checkpoint holds it.
    """

    sessions: dict[int, Session] = field(default_factory=dict)
    unanswered: tuple[tuple[str, int], ...] = ()
    kept: bool = False

    def at(self, seat: int, boot: str, round: int, at_ms: int) -> Session:
        """The seat's session, or else the one that would begin there now."""
        return self.sessions.get(seat) or Session(f"{boot}-{round}-{seat}", round, round - 1, at_ms)

    def joined_with(self, seat: int) -> tuple[int, ...]:
        """The other seats of its player."""
        joined = {number: each.player.joined for number, each in sorted(self.sessions.items())}
        ours = joined.pop(seat, None)
        return tuple(number for number, theirs in joined.items() if ours and theirs == ours)

    def seated(self, seat: int, session: Session) -> Self:
        return replace(self, sessions={**self.sessions, seat: session})

    def without(self, seats: Iterable[int]) -> Self:
        if not (
            gone := {seat: self.sessions[seat] for seat in sorted(self.sessions.keys() & seats)}
        ):
            return self
        ended = ((each.id, each.first) for each in gone.values() if each.played and self.kept)
        return replace(
            self,
            sessions={seat: each for seat, each in self.sessions.items() if seat not in gone},
            unanswered=(*self.unanswered, *ended)[-_UNANSWERED_KEPT:],
        )

    def at_lock(self, at_ms: int) -> Self:
        return self.without(seat for seat, each in self.sessions.items() if at_ms >= each.lapses_ms)

    def after_round(self, seats: Iterable[int], boot: str, round: int, at_ms: int) -> Self:
        """`seats` had a bet in it, even if it was void."""
        sessions = dict(self.sessions)
        for seat in seats:
            id, first, *_, player = self.at(seat, boot, round, at_ms)
            sessions[seat] = Session(id, first, round, at_ms, True, player)
        left = (seat for seat, each in sessions.items() if round - each.seen > ROUNDS_SAT_OUT)
        return replace(self, sessions=sessions).without(left)


def session_id(table: str, at_the_table: str) -> str:
    return f"{table}.{at_the_table}"

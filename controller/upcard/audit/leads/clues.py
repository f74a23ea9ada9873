"""Clues, one for each hand, and how those of one subject are put together."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from upcard.audit.leads.evidence import Growth, Theories, grow
from upcard.game.rules import MAX_SEATS
from upcard.odds.unseen import Floats, Longs

_ROUNDS_AT_ONCE = 256


class Played(NamedTuple):
    """One round. They sort by time."""

    locked_ms: int
    table: str
    number: int


class Clues:
    """Packed, since a floor makes 200,000 a day. A clue is known by its number."""

    def __init__(self, factors: Callable[[Floats], Floats], theories: Theories) -> None:
        self._factors, self._theories = factors, theories
        self._values, self._rounds, self._seats = array("f"), array("q"), array("b")
        self._played: list[Played] = []

    def add(self, played: Played, seats: Sequence[int], rows: Floats) -> range:
        """All of one round's, and before any is read."""
        first = len(self._seats)
        self._values.frombytes(rows.astype(np.float32).tobytes())
        self._rounds.extend([len(self._played)] * len(seats))
        self._seats.extend(seats)
        self._played.append(played)
        return range(first, len(self._seats))

    def rows(self, numbers: Longs) -> Floats:
        rows = np.asarray(self._values).reshape(len(self._seats), -1)
        return rows[numbers].astype(np.float64)

    def seats(self, numbers: Longs) -> Longs:
        return np.asarray(self._seats)[numbers].astype(np.int64)

    def played(self, number: int) -> Played:
        return self._played[self._rounds[number]]

    def in_order(self, numbers: Longs) -> Longs:
        """A player may learn from one table for the next, so evidence must follow the clock."""
        return numbers[self._turns[numbers].argsort(kind="stable")]

    def starts(self, numbers: Longs) -> Longs:
        """The place at which each round begins among clues that are in order, and their end."""
        return np.flatnonzero(np.diff(self._turns[numbers], prepend=-1, append=-1))

    def weigh(self, numbers: Longs, *, by_seat: bool) -> Growth:
        """`by_seat` adds each theory again for each seat, in case only that seat is in on it."""
        theories = self._theories
        if by_seat:
            shares = [0.3, *[0.7 / MAX_SEATS] * MAX_SEATS]
            theories = Theories(*(np.outer(shares, each).ravel() for each in theories))
        return grow(self._by_round(numbers, by_seat), theories)

    def split(self, theory: int) -> tuple[int, int]:
        """Its seat, with 0 for all of them, and the theory as `factors` numbers it."""
        return divmod(theory, len(self._theories.shares))

    def factors_of(self, numbers: Longs, theory: int) -> Floats:
        """One for each round."""
        return np.array([each[theory] for each in self._by_round(numbers, by_seat=True)])

    def _by_round(self, numbers: Longs, by_seat: bool) -> Iterator[Floats]:
        starts = self.starts(numbers)
        for first, stop in pairwise((*starts[:-1:_ROUNDS_AT_ONCE], len(numbers))):
            some = numbers[first:stop]
            factors, edges = self._factors(self.rows(some)), self.starts(some)
            hands = np.diff(edges)
            # The hands of a round share one dealer's hand, so their factors cannot be multiplied.
            means = np.add.reduceat(factors, edges[:-1]) / hands[:, None]
            if not by_seat:
                yield from means
                continue
            spread = np.ones((len(means), 1 + MAX_SEATS, means.shape[1]))
            spread[:, 0] = means
            spread[np.arange(len(means)).repeat(hands), self.seats(some)] = factors
            yield from spread.reshape(len(means), -1)

    @cached_property
    def _turns(self) -> Longs:
        """For each clue, its round's place in time."""
        order = sorted(range(len(self._played)), key=self._played.__getitem__)
        turns: Longs = np.argsort(order)[np.asarray(self._rounds)]
        return turns


class Decks(Clues):
    """One clue for each round, whose factors rest on the clues before it."""

    def __init__(self, factors: Callable[[Floats], Iterator[Floats]], theories: Theories) -> None:
        super().__init__(lambda rows: rows, theories)
        self._in_turn = factors

    def _by_round(self, numbers: Longs, by_seat: bool) -> Iterator[Floats]:
        return self._in_turn(self.rows(numbers))

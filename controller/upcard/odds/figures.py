"""A bet's outcomes, and the figures that follow from them. All but the deviation are exact."""

from dataclasses import dataclass
from fractions import Fraction
from math import sqrt

from upcard.game.paytables import Line


@dataclass(frozen=True)
class Chance:
    """`net` is the player's gain for each unit staked."""

    key: str
    title: str
    pays: str
    net: Fraction
    combinations: int
    hit: bool


@dataclass(frozen=True)
class Figures:
    rows: tuple[Chance, ...]

    @property
    def combinations(self) -> int:
        return sum(row.combinations for row in self.rows)

    def probability(self, row: Chance) -> Fraction:
        return Fraction(row.combinations, self.combinations)

    def contribution(self, row: Chance) -> Fraction:
        return row.net * self.probability(row)

    @property
    def house_edge(self) -> Fraction:
        return -sum(map(self.contribution, self.rows), Fraction(0))

    @property
    def hit_rate(self) -> Fraction:
        return sum((self.probability(row) for row in self.rows if row.hit), Fraction(0))

    @property
    def standard_deviation(self) -> float:
        squares = sum(row.net * self.contribution(row) for row in self.rows)
        return sqrt(squares - self.house_edge**2)


def net(line: Line) -> Fraction:
    if line.odds:
        return Fraction(*line.odds)
    return Fraction(0 if line.result == "push" else -1)


def row_of(line: Line, combinations: int, gain: Fraction | None = None) -> Chance:
    key, title = line.key or line.result, line.title or line.result.capitalize()
    gain = net(line) if gain is None else gain
    return Chance(key, title, line.pays, gain, combinations, line.result == "win")

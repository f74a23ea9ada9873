"""The play itself: rounds and their evidence, side bets, and the hands that were dealt."""

from collections import Counter, defaultdict
from datetime import date
from math import exp, lgamma, log

from upcard.audit.output.document import Bars, Exhibit, Figure, Marked, Row, share
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources import evidence
from upcard.audit.sources.summaries import Summary
from upcard.game.hands import HAND_SIZE, title_of
from upcard.game.wording import bet_title
from upcard.odds.frequencies import class_counts
from upcard.round.places import Place

_STANDINGS = (*evidence.GRADES, "unverified", "void")
# With sixteen rows to a report, chance alone marks one in about sixty reports.
_RARE = 0.001
_ONLY_SHOWN = (
    ". Players' hands, and a dealer's that the sensors left in doubt, are counted only for "
    "surveillance"
)


class Rounds(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._tables: dict[str, Counter[str]] = defaultdict(Counter)
        self._checks: dict[str, Counter[str]] = defaultdict(Counter)
        self.all: Counter[str] = Counter()

    def count(self, summary: Summary) -> None:
        self._tables[summary.table][summary.standing] += 1
        self.all[summary.standing] += 1
        for check, grade in summary.grades.items():
            self._checks[check][grade] += 1

    def exhibits(self) -> list[Exhibit]:
        tables = sorted(self._tables.items())
        rounds = Exhibit(
            "Rounds verified",
            ("Table", "Rounds", "% verified", *_STANDINGS),
            [
                (name, of.total(), share(of["verified"], of.total()), *(of[s] for s in _STANDINGS))
                for name, of in (*tables, *[("All", self.all)] * (len(tables) > 1))
            ],
            "A round takes the weakest grade of its deck, order, sixth card and bets, and is a "
            "mismatch if any check was. An unverified round gave no full results.",
            strong=frozenset({len(tables)}),
        )
        rows = [
            (
                check,
                of.total(),
                share(of["verified"], of.total()),
                *(of[g] for g in evidence.GRADES),
            )
            for check in evidence.CHECKS
            if (of := self._checks.get(check))
        ]
        heads = ("Check", "Rounds", "% verified", *evidence.GRADES)
        return [rounds, Exhibit("Checks", heads, rows)]


class SideBets(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._offered: Counter[tuple[str, str]] = Counter()
        self._placed: Counter[tuple[str, str]] = Counter()

    def count(self, summary: Summary) -> None:
        rules = summary.rules
        if rules is None or summary.locked is None or summary.void:
            return
        offered = rules.offered
        for seat, bets in summary.locked.bets.items():
            for bet in rules.bet_spots.get(seat, ()):
                if bet.side and bet in offered:
                    self._offered[rules.game.title, bet] += 1
                    self._placed[rules.game.title, bet] += bet in bets

    def exhibits(self) -> list[Exhibit]:
        rows: list[Row] = []
        bars = []
        several = len({game for game, _ in self._offered}) > 1
        for (game, bet), hands in sorted(self._offered.items()):
            placed, title = self._placed[game, bet], bet_title(bet)
            rows.append((game, title, hands, placed, share(placed, hands)))
            label = f"{title}, {game}" if several else title
            bars.append((label, placed / hands, f"{placed / hands:.1%}", None))
        heads = ("Game", "Bet", "Hands offered it", "Placed", "Take-up")
        chart = Bars(bars, "The share of hands with each side bet, void rounds aside.")
        return [Exhibit("Side-bet take-up", heads, rows, chart=chart)]


class Hands(Part):
    """Folded hands count too, so that how people play has no bearing on it.

    No count of them is too large to give one away: two reports a round apart differ by just that
    round's. So a veiled report counts the dealers' hands, which are shown whatever they are.
    """

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._dealt: dict[int, Counter[str]] = defaultdict(Counter)

    def count(self, summary: Summary) -> None:
        # With no deal on record, the hands that are shown are the good ones.
        settlement, closed, rules = summary.settlement, summary.closed, summary.rules
        if not (settlement and closed and rules and rules.rig.deals):
            return
        if not (self.scope.veiled and Place.DEALER in closed.deal.doubted):
            self._dealt[rules.game.dealer_cards][settlement.dealer.name] += 1
        if not self.scope.veiled:
            self._dealt[HAND_SIZE].update(seat.hand.name for seat in settlement.seats)

    def exhibits(self) -> list[Exhibit]:
        return [
            _hands(size, dealt, self.scope.veiled) for size, dealt in sorted(self._dealt.items())
        ]


def counted_in_a_report(table: str | None, days: tuple[date, date]) -> str:
    """For the record of a viewing."""
    when = f"on {days[0]}" if days[0] == days[1] else f"from {days[0]} to {days[1]}"
    return f"{table or 'the floor'} {when}, as counts in a report"


def _hands(size: int, dealt: Counter[str], veiled: bool) -> Exhibit:
    counts, hands = class_counts(size), dealt.total()
    rows: list[Row] = []
    bars = []
    for name, ways in counts.items():
        chance = ways / sum(counts.values())
        luck = tail_chance(dealt[name], hands, chance)
        mark = Marked("unusual", "bad") if luck < _RARE else None
        figures = Figure(hands * chance, 2), Figure(100 * chance, 4, "%"), Figure(luck, 3)
        rows.append((title_of(name), dealt[name], *figures, mark))
        bars.append((title_of(name), dealt[name], f"{dealt[name]:,}", hands * chance))
    five = "Dealers' five-card hands dealt" if veiled else "Five-card hands dealt"
    whose = _ONLY_SHOWN if veiled else ", folded ones included"
    return Exhibit(
        five if size == HAND_SIZE else "Dealers' six-card hands dealt",
        ("Best four", "Dealt", "Expected", "Exact frequency", "p", "Remark"),
        rows,
        f"Of {hands:,} hands in settled rounds{whose}. p is the chance, with a fair deal, "
        f"of a count at least this far out; under {_RARE} it is marked.",
        chart=Bars(bars, "Hands dealt. The upright line is the number expected."),
    )


def tail_chance(seen: int, trials: int, chance: float) -> float:
    """The exact two-sided binomial test: twice the tail in which `seen` lies."""

    def exactly(count: int) -> float:
        ways = lgamma(trials + 1) - lgamma(count + 1) - lgamma(trials - count + 1)
        return exp(ways + count * log(chance) + (trials - count) * log(1 - chance))

    tail = range(seen, trials + 1) if seen > trials * chance else range(seen, -1, -1)
    total = 0.0
    for term in map(exactly, tail):
        total += term
        if term <= total * 1e-12:
            break
    return min(1.0, 2 * total)

"""What was wagered, what the house won, and what it should have."""

from collections import defaultdict

from upcard.audit.output.document import Cents, Exhibit, Row, share
from upcard.audit.ratings.takings import BASES, Takings, total
from upcard.audit.report.part import Part, Scope
from upcard.audit.sources.hands import Dealing
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import Summary
from upcard.contract.ratings import Worth

_HEADS = (
    *("Table", "Stakes", "Bets", "Wagered", "% of wagered"),
    *("With no result", "Win", "Theoretical win"),
)
_NOTE = (
    "The house's, without the progressive and void rounds. An antenna read a stake, a person "
    "entered it, or it is estimated from a supervisor's average bet. Unknown stakes are in no "
    "figure. Stakes are mostly entered for large wins, so their win leans to the player. "
    "Theoretical win is by the exact edges, with best play."
)


class Win(Part):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._tables: dict[str, Takings] = defaultdict(Takings)

    def begin(self, history: History) -> None:
        super().begin(history)
        # An average bet that is given later must not change a day that has closed.
        self._dealing = Dealing(history, self.seqs.start, until=self.seqs.stop)

    def count(self, summary: Summary) -> None:
        for hand in self._dealing.of(summary):
            self._tables[summary.table].add(hand)

    def exhibits(self) -> list[Exhibit]:
        groups = [
            (table, list(takings.by_stake().items()), takings.unknown)
            for table, takings in sorted(self._tables.items())
        ]
        if len(groups) > 1:
            parts = [part for _, each, _ in groups for part in each]
            sums = ((b, total(worth for basis, worth in parts if basis == b)) for b in BASES)
            known = [(basis, worth) for basis, worth in sums if worth]
            groups.append(("All", known, sum(unknown for *_, unknown in groups)))
        rows: list[Row] = []
        strong = set()
        for table, known, unknown in groups:
            if whole := total(worth for _, worth in known):
                rows += [_row(table, basis, worth, whole) for basis, worth in known]
                strong.add(len(rows))
                rows.append(_row(table, "all known", whole, whole))
            if unknown:
                rows.append((table, "unknown", unknown, *[None] * 5))
        return [Exhibit("Wagered and won", _HEADS, rows, _NOTE, strong=frozenset(strong))]


def _row(table: str, basis: str, worth: Worth, whole: Worth) -> Row:
    settled = worth.unsettled < worth.wagered
    return (
        *(table, basis, worth.bets, Cents(worth.wagered), share(worth.wagered, whole.wagered)),
        Cents(worth.unsettled),
        Cents(worth.win) if settled else None,
        Cents(worth.theoretical_win),
    )

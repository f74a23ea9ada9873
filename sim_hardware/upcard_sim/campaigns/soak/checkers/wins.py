"""Each must-hit-by win goes to a chip that was on the felt, and is paid once or rejected."""

from collections import Counter
from typing import TypeVar

from upcard.contract.pool import Contribute
from upcard.round.events.play import Locked
from upcard.round.events.progressive import PrizePaid, PrizeRejected
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker
from upcard_sim.campaigns.soak.ids import Won, won_by
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.campaigns.soak.report import Checker
from upcard_sim.truth.levels import Levels
from upcard_sim.truth.rounds import Round

T = TypeVar("T")


class WinChecker:
    """For the rounds that a lost history wrote off, the `history` checker answers instead."""

    def __init__(self, table: SoakTable, history: HistoryChecker, notebook: Notebook) -> None:
        self._table, self._history, self._notebook = table, history, notebook
        self._chips: dict[int, tuple[int, ...]] = {}

    def add(self, round_: Round) -> None:
        seats = (seat for seat, bets in round_.stakes.items() if "progressive" in bets)
        self._chips[round_.number or 0] = tuple(sorted(seats))

    def check(self, levels: Levels) -> None:
        """Once the floor has come to rest."""
        table, history = self._table, self._history.tables[self._table.id]
        wins = {
            won_by(win.claim, win.seat): win
            for win in levels.wins
            if win.table == table.id and not history.is_written_off(win.claim)
        }
        paid = {won: win for won, win in wins.items() if won not in table.supervisor.refused_wins}
        self._notebook.report.faults["must-hit-by"] += len(wins)
        self._notebook.report.endings.update(
            {"win-paid": len(paid), "win-rejected": len(wins) - len(paid)}
        )
        self._check_chips()
        ends: Counter[tuple[Won, int | None]] = Counter()
        lost_numbers = set()
        for event, _ in history.records:
            match event:
                case Locked() if history.is_written_off(event.id):
                    lost_numbers.add(int(event.id.rpartition("-")[2]))
                case PrizePaid() | PrizeRejected() if not history.is_written_off(event.prize):
                    if (won := won_by(event.prize, event.seat)).level:
                        ends[won, event.cents if isinstance(event, PrizePaid) else None] += 1
        due = Counter((won, win.cents if won in paid else None) for won, win in wins.items())
        self._same("awards", "ended at the table", ends, due)
        slips = table.purses.wins.items()
        self._same(
            "purses",
            "in a player's hands",
            Counter((n, seat, cents) for (n, seat, _), cents in slips if n not in lost_numbers),
            Counter((win.round, win.seat, win.cents) for win in paid.values()),
        )
        self._same(
            "awards",
            "awarded by the pool",
            Counter(won for won in self._history.awarded(table.id) if won in wins),
            Counter(paid.keys()),
        )

    def _check_chips(self) -> None:
        name = self._table.id
        for request in (each.request for each in self._history.served(name)):
            wager, lost = request.body, self._history.tables[name].is_written_off(request.id)
            if lost or not (isinstance(wager, Contribute) and wager.seats):
                continue
            if wager.seats != (felt := self._chips.get(wager.round)):
                what = f"the pool was told of chips at {wager.seats}, and the felt had {felt}"
                self._notebook.complain("awards", f"{name}, round {wager.round}", what)

    def _same(self, checker: Checker, how: str, found: Counter[T], due: Counter[T]) -> None:
        for win in {**found, **due}:
            if found[win] != due[win]:
                what = f"the win {win} is {how} {found[win]} times, where {due[win]} is due"
                self._notebook.complain(checker, self._table.id, what)

"""However a round ends, a dealer who follows the screen leaves each player with what is due.

What is due comes from the felt, the rulings and the oracle, and a share of the meter from the pool.
A chip that is no bet and is merely left lying is not looked at, since it is still its player's.
"""

from collections.abc import Callable, Iterator

from upcard.contract.pool import Award
from upcard.pool.book.entries import MUST_HIT_BY
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.settings.file import PoolSettings
from upcard_sim.campaigns.soak.checkers.history import TableHistory
from upcard_sim.campaigns.soak.checkers.rounds import ruled_on_innocent_chips
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.campaigns.soak.report import Ending, RoundEnding
from upcard_sim.truth.catches import caught, mistake_of
from upcard_sim.truth.oracle import Owed
from upcard_sim.truth.rounds import POOLED, Round, paid_on_wrong_cards
from upcard_sim.world.mistakes import MISTAKES, OF_ONE_SEAT

_BY_RULING: dict[str, Ending] = {"reduce-play": "reduced", "reinstate-hand": "reinstated"}
_BY_HOLD: dict[str, Ending] = {
    "late-bet": "late-chip",
    "late-play": "late-chip",
    "pulled-bet": "pulled-bet",
}


class PurseChecker:
    def __init__(self, table: SoakTable, notebook: Notebook) -> None:
        self._table, self._notebook = table, notebook
        self._game = table.settings.rules.game
        # A prize from the meter may end rounds later, and only the pool knows its amount.
        self._jackpots: list[tuple[Round, int, Owed]] = []

    def judge(self, round_: Round, outcome: RoundEnding) -> None:
        endings = self._notebook.report.endings
        mistake = mistake_of(round_)
        if unchecked := self._why_unchecked(round_, mistake):
            endings[unchecked] += 1
            return
        excused = _excused_seats(round_, mistake, outcome)
        endings["seat-excused"] += bool(excused)
        endings.update(set(self._endings(round_)))
        owed = {} if round_.void else round_.owed(self._game.name, but=excused)
        if round_.shown and round_.shown.dealer is None:
            owed = {seat: _without_reading(round_, seat, due) for seat, due in owed.items()}
        for seat in sorted({*round_.gained, *owed} - excused):
            due = owed.get(seat, Owed("none"))
            if due.meter_percent:
                self._jackpots.append((round_, seat, due))
            else:
                self._compare(round_, seat, sum(due.net.values()))

    def write_off(self, rounds: Callable[[int], bool]) -> None:
        self._jackpots = [each for each in self._jackpots if not rounds(each[0].number or 0)]

    def judge_jackpots(self, pool: PoolSettings, history: TableHistory) -> None:
        """Once the floor has come to rest."""
        with LedgerReader(pool.ledger) as ledger:
            awards = {
                (prize.ruling.round, prize.ruling.seat): prize.cents
                for prize in ledger.prizes()
                if prize.table == self._table.id and isinstance(prize.ruling, Award)
                if not history.is_written_off(prize.ruling.claim) and prize.line != MUST_HIT_BY
            }
        endings, supervisor = self._notebook.report.endings, self._table.supervisor
        for round_, seat, owed in self._jackpots:
            won = round_.number or 0, seat
            if won in supervisor.rejected_late:
                endings["prize-rejected-late"] += 1
                self._compare(round_, seat, _without_the_prize(round_, seat, owed))
            else:
                endings["prize-paid-late"] += won in supervisor.approved_late
                self._compare(round_, seat, sum(owed.net.values()) + awards.get(won, 0))

    def _compare(self, round_: Round, seat: int, due: int) -> None:
        held = round_.gained.get(seat, 0) + self._table.purses.slips[round_.number or 0, seat]
        if held != due:
            how = ", ".join(dict.fromkeys(self._endings(round_)))
            where = f"{self._table.id}, round {round_.number} ({how})"
            what = f"seat {seat} is left with {held:+} cents, where {due:+} is due"
            self._notebook.complain("purses", where, what)

    def _why_unchecked(self, round_: Round, mistake: str | None) -> Ending | None:
        if round_.void:
            return None
        retrofit = self._table.settings.rules.rig.deals is None
        if round_.shown is None or (round_.shown.dealer is None and not retrofit):
            return "no-results"
        if retrofit:
            return None if round_.hands_are_whole else "round-excused"
        of_cards = mistake and (
            mistake == "card-swap" or MISTAKES[mistake].family in ("order", "sixth-card")
        )
        if of_cards and (
            self._table.differences(round_) or paid_on_wrong_cards(round_, self._game)
        ):
            return "round-excused"
        return None

    def _endings(self, round_: Round) -> Iterator[Ending]:
        if round_.void:
            yield "void-after-results" if round_.results else "void-before-results"
        else:
            yield "settled"
        if round_.dead:
            yield "killed"
        for code, _, ruling in (given.partition(": ") for given in round_.rulings):
            yield from filter(None, (_BY_HOLD.get(code), _BY_RULING.get(ruling)))
        for seat, stakes in round_.stakes.items():
            for bet in round_.plan.seats[seat].bets.keys() - stakes.keys():
                closed = round_.plan.bets_on_closed_spots and round_.shown
                if closed and f"seat{seat}.{bet}" in closed.closed_spots:
                    yield "closed-spot"
                elif bet == "progressive":
                    yield "refused-progressive"
        if round_.barred:
            yield "prize-rejected"
        if any((round_.number, seat) in self._table.purses.slips for seat in round_.stakes):
            yield "prize-paid"


def _excused_seats(round_: Round, mistake: str | None, outcome: RoundEnding) -> set[int | None]:
    """No screen can put right what no sensor saw. A void does, unless too much was handed over."""
    excused = ruled_on_innocent_chips(round_, mistake)
    if outcome != "ruled":
        # A retrofit with no results has nothing to differ in, so only the felt shows a lost Play.
        unread = not round_.void and round_.shown and round_.shown.dealer is None
        late = {each.seat for each in round_.deviations if unread and each.code == "late-play"}
        excused &= {seat for seat, bets in round_.stakes.items() if seat in late and "play" in bets}
    unseen = mistake in OF_ONE_SEAT and not caught(round_)
    if unseen and (mistake == "overpay" or not round_.void):
        excused.add(round_.plan.mistake_seat)
    return excused


def _without_reading(round_: Round, seat: int, owed: Owed) -> Owed:
    """The simulated dealer leaves alone the bets that a retrofit gives no result for."""
    out = round_.folded(seat) or seat in round_.dead
    stands = () if seat in round_.dead else ("queens_up",)
    net = {
        bet: cents
        for bet, cents in owed.net.items()
        if bet in POOLED or (out and bet not in stands)
    }
    return Owed(owed.outcome, net, owed.meter_percent, owed.level)


def _without_the_prize(round_: Round, seat: int, owed: Owed) -> int:
    """The bets that were left waiting win nothing. Only the racked stake is still the house's."""
    seats = round_.shown.seats if round_.shown else ()
    payments = (payment for each in seats if each.seat == seat for payment in each.payments)
    waiting = {payment.bet for payment in payments if payment.waiting} - {"progressive"}
    return sum(cents for bet, cents in owed.net.items() if bet not in waiting)

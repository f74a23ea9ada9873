"""No award is made twice or lost, and the pool's books agree with the tables' and with the felt.

Fixed prizes and envy are the felt's. Each request was served once and in order, nothing stays set
aside, and the sign agrees. A round that a loss touched has its money taken as the pool has it.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from upcard.contract.pool import Anchor, Award, FixedPrizes, Meter, Request
from upcard.journal.reader import JournalReader
from upcard.pool.book.accounts import UNITS_PER_CENT
from upcard.pool.book.entries import MUST_HIT_BY
from upcard.pool.book.state import OpenAlarm
from upcard.pool.ledger.reader import LedgerReader, MeterPrize
from upcard.pool.settings.file import PoolSettings
from upcard.records.errors import StoreRefused
from upcard.round.events.progressive import PrizePaid, Requested
from upcard.round.stored import load_event
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker, TableHistory
from upcard_sim.campaigns.soak.checkers.lost_money import LostMoney
from upcard_sim.campaigns.soak.checkers.undercuts import ends_in_an_undercut, prizes_in
from upcard_sim.campaigns.soak.ids import won_by
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.report import Checker, RoundEnding
from upcard_sim.table import Table
from upcard_sim.truth.rounds import Round

RoundAndSeat = tuple[int, int]


@dataclass
class Takings:
    """One table's truth. `misled` are the rounds whose hands the controller could not know.

    `winners` have the level that each hand won. For the rounds that a lost history wrote off, the
    `history` checker answers instead.
    """

    table: Table
    history: TableHistory
    wagered_cents: Counter[int] = field(default_factory=Counter)
    winners: dict[RoundAndSeat, str] = field(default_factory=dict)
    fixed_cents: dict[int, int] = field(default_factory=dict)
    misled: set[int] = field(default_factory=set)

    def add(self, round_: Round, outcome: RoundEnding) -> None:
        number = round_.number or 0
        if round_.void:
            return
        self.wagered_cents[number] += sum(b.get("progressive", 0) for b in round_.stakes.values())
        if outcome != "settled" or self.table.differences(round_):
            self.misled.add(number)
            return
        fixed = 0
        for seat, owed in round_.owed(self.table.settings.rules.game.name).items():
            stake = round_.stakes[seat].get("progressive", 0)
            fixed += owed.net.get("progressive", 0) + stake + owed.net.get("envy", 0)
            if owed.meter_percent:
                self.winners[number, seat] = owed.level
        if fixed:
            self.fixed_cents[number] = fixed

    def write_off(self, rounds: Callable[[int], bool]) -> None:
        self.winners = {won: level for won, level in self.winners.items() if not rounds(won[0])}
        self.misled = {number for number in self.misled if not rounds(number)}
        for cents in (self.wagered_cents, self.fixed_cents):
            for number in [*filter(rounds, cents)]:
                del cents[number]


class Books:
    """Read from the files, once the floor has come to rest."""

    def __init__(self, pool: PoolSettings, history: HistoryChecker, notebook: Notebook) -> None:
        self._pool, self._history, self._notebook = pool, history, notebook

    def check(self, floor: list[Takings], sign: Meter | None) -> None:
        try:
            with LedgerReader(self._pool.ledger) as ledger:
                ledger.verify()
                paid_cents = sum(self._check_table(ledger, takings) for takings in floor)
                self._check_balances(ledger, floor, paid_cents, sign)
        except StoreRefused as error:
            self._notebook.complain("money", "the pool", str(error))

    def _check_table(self, ledger: LedgerReader, takings: Takings) -> int:
        """Returns what the table says has been paid from the meter."""
        name, history = takings.table.id, takings.history
        with JournalReader(takings.table.settings.journal_path) as journal:
            records = journal.records(kinds=(Requested.kind, PrizePaid.kind))
            events = [load_event(record.kind, record.body) for record in records]
            for anchor in ledger.anchors(name):
                held = journal.anchor_at(anchor.seq) == anchor.head or anchor.head in history.gone
                self._equal("money", name, f"anchor {anchor.seq} holds", held, True)
        requests = [event.request for event in events if isinstance(event, Requested)]
        requests = [request for request in requests if not history.is_written_off(request.id)]
        prizes = [event for event in events if isinstance(event, PrizePaid)]
        prizes = [prize for prize in prizes if not history.is_written_off(prize.prize)]
        of_hands = [each for each in prizes if not won_by(each.prize, each.seat).level]
        self._check_awards(ledger, takings, of_hands)
        self._check_requests(ledger, takings, requests)
        return sum(prize.meter_cents for prize in prizes) + self._check_fixed(takings, requests)

    def _check_awards(self, ledger: LedgerReader, takings: Takings, paid: list[PrizePaid]) -> None:
        name = takings.table.id
        times = Counter((prize.round, prize.seat) for prize in paid)
        at_table = {(each.round, each.seat): each.meter_cents for each in paid if each.meter_cents}
        in_pool: dict[RoundAndSeat, list[MeterPrize]] = {}
        for prize in ledger.prizes():
            ours = prize.table == name and not takings.history.is_written_off(prize.ruling.claim)
            if ours and isinstance(prize.ruling, Award) and prize.line != MUST_HIT_BY:
                in_pool.setdefault((prize.ruling.round, prize.ruling.seat), []).append(prize)
        for seat in sorted({*times, *in_pool, *takings.winners}):
            where = f"{name}, round {seat[0]}, seat {seat[1]}"
            if times[seat] > 1:
                self._notebook.complain("awards", where, f"its prize was paid {times[seat]} times")
            if seat[0] not in takings.misled:
                won = seat in takings.winners
                self._equal("awards", where, "paid from the meter", seat in at_table, won)
                for prize in in_pool.get(seat, []) if won else ():
                    self._equal("awards", where, "the level", prize.level, takings.winners[seat])
            due = [at_table[seat]] if seat in at_table else []
            awards = [prize.cents for prize in in_pool.get(seat, [])]
            self._equal("awards", where, "the pool's awards", awards, due)

    def _check_requests(self, ledger: LedgerReader, takings: Takings, made: list[Request]) -> None:
        name = takings.table.id
        served = [
            exchange.request
            for exchange in ledger.requests(name)
            if exchange.answer.ok and not isinstance(exchange.request.body, Anchor)
            if not takings.history.is_written_off(exchange.request.id)
        ]
        if served != made:
            odd = [each.id for each in (*made, *served) if made.count(each) != served.count(each)]
            what = f"requests were not each served once, in order: {', '.join(odd[:3])}"
            self._notebook.complain("money", name, what)

    def _check_fixed(self, takings: Takings, requests: list[Request]) -> int:
        told = [each.body for each in requests if isinstance(each.body, FixedPrizes)]
        by_round: Counter[int] = Counter()
        for body in told:
            by_round[body.round] += body.prizes + body.envy
        for number in sorted({*by_round, *takings.fixed_cents} - takings.misled):
            where, due = f"{takings.table.id}, round {number}", takings.fixed_cents.get(number, 0)
            self._equal("awards", where, "fixed prizes and envy", by_round[number], due)
        return sum(self._from_the_meter(body.prizes, body.envy) for body in told)

    def _from_the_meter(self, prizes: int, envy: int) -> int:
        terms = self._pool.terms
        return prizes * (terms.fixed_prizes == "meter") + envy * (terms.envy == "meter")

    def _check_balances(
        self, ledger: LedgerReader, floor: list[Takings], paid_cents: int, sign: Meter | None
    ) -> None:
        state = ledger.state()
        wagered_cents = sum(takings.wagered_cents.total() for takings in floor)
        for lost in (LostMoney(self._history, each.table.id).written_off() for each in floor):
            wagered_cents += lost.bets
            paid_cents += lost.awards + self._from_the_meter(lost.prizes, lost.envy)
        shown = {level.name: level.cents for level in sign.levels} if sign else {}
        for terms in self._pool.terms.levels:
            balances = state.levels[terms.name].balances
            contributed = wagered_cents * (terms.rate_ppm + terms.reserve_ppm)
            for what, cents, due_cents in (
                ("the sum of the accounts", sum(balances), 0),
                ("millionths of a cent contributed", -balances.players, contributed),
                ("millionths of a cent still set aside", balances.held, 0),
                ("the level on the sign", shown.get(terms.name), balances.cents("meter")),
            ):
                self._equal("money", f"the pool's {terms.name}", what, cents, due_cents)
        paid = sum(level.balances.paid for level in state.levels.values())
        alarms = [alarm.code for alarm in state.alarms if not self._is_expected(alarm)]
        for what, found, due in (
            ("millionths of a cent paid", paid, paid_cents * UNITS_PER_CENT),
            ("the meter on the sign", sign and sign.cents, state.balances.cents("meter")),
            ("alarms", alarms, []),
        ):
            self._equal("money", "the pool", what, found, due)

    def _is_expected(self, alarm: OpenAlarm) -> bool:
        """The `history` checker answers for a twin, and for what a table has ended in two ways."""
        if alarm.code == "prize-undercut":
            return ends_in_an_undercut(prizes_in(self._history.entries[: alarm.seq]))
        table = self._history.tables[alarm.table] if alarm.table else TableHistory()
        twice = table.blind | table.closed_otherwise
        # A refusal's words may name no request.
        refused = (each.request_id or "" for each in self._history.entries if each.seq == alarm.seq)
        about = " ".join((alarm.message, *refused))
        of_those = any(re.search(rf"\b{name}\b", about) for name in twice)
        return alarm.code == "twin" or of_those

    def _equal(self, checker: Checker, where: str, what: str, found: object, due: object) -> None:
        if found != due:
            self._notebook.complain(checker, where, f"{what}: {found}, where {due} is due")

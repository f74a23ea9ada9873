"""The money that lost history has left on one side only, or written off, for one table."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from upcard.contract.pool import Award, Contribute, FixedPrizes, Request, Reverse
from upcard.pool.book.entries import Changed, SettlePrize
from upcard.round.events.progressive import PrizePaid, Requested
from upcard_sim.campaigns.soak.checkers.history import HistoryChecker
from upcard_sim.campaigns.soak.ids import request_of


@dataclass
class Money:
    """In cents. `prizes` are the fixed ones, and `awards` the shares of the meter."""

    bets: int = 0
    awards: int = 0
    prizes: int = 0
    envy: int = 0


class LostMoney:
    def __init__(self, history: HistoryChecker, name: str) -> None:
        self._name, self._table, self._entries = name, history.tables[name], history.entries
        self._served = {each.request.id: each for each in history.served(name)}
        self._requests = [each.request for each in self._served.values()]

    def only_at_the_pool(self) -> Money:
        records = self._table.records
        asked = {_sum_of(each.request) for each, _ in records if isinstance(each, Requested)}
        return self._money(each for each in self._requests if _sum_of(each) not in asked)

    def only_at_the_table(self) -> Money:
        """Prizes whose claim both sides lost, and rounds that were closed again otherwise."""
        table, money = self._table, Money()
        served = set(map(_sum_of, self._requests))
        for (before, _), (asked, _) in pairwise(table.records):
            if not isinstance(asked, Requested) or _sum_of(asked.request) in served:
                continue
            match before, asked.request.body:
                case PrizePaid(meter_cents=cents), Award() if table.is_written_off(before.prize):
                    money.awards += cents
                case _, FixedPrizes() as fixed if asked.request.id in table.closed_otherwise:
                    money.prizes, money.envy = money.prizes + fixed.prizes, money.envy + fixed.envy
        return money

    def written_off(self) -> Money:
        """As the pool has it."""
        money = self._money(each for each in self._requests if self._table.is_written_off(each.id))
        for entry in self._entries:
            match entry.event:
                case Changed(change=SettlePrize(paid=True) as prize) if prize.table == self._name:
                    money.awards += self._set_aside(prize.claim, prize.seat)
        return money

    def _money(self, requests: Iterable[Request]) -> Money:
        money = Money()
        for request in requests:
            match request.body:
                case Contribute(bets=bets, stake=stake):
                    money.bets += bets * stake
                case Reverse(contribution=undone):
                    money.bets -= self._money([self._served[undone].request]).bets
                case FixedPrizes(prizes=prizes, envy=envy):
                    money.prizes, money.envy = money.prizes + prizes, money.envy + envy
                case Award(claim=claim, seat=seat):
                    money.awards += self._set_aside(claim, seat)
        return money

    def _set_aside(self, claim: str, seat: int) -> int:
        holds = self._served[request_of(claim)].holds or ()
        return sum(each.seats.get(seat, 0) for each in holds if each.claim in (None, claim))


def _sum_of(request: Request) -> tuple[str, int]:
    """Only a round's fixed prizes can be asked for again at another amount."""
    body = request.body
    return request.id, body.prizes + body.envy if isinstance(body, FixedPrizes) else 0

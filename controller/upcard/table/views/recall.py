"""Rounds that have closed, as their accounts now stand."""

from collections.abc import Sequence

from upcard.contract.views import Recall, RecalledRound, RoundView
from upcard.table.views.account import Account
from upcard.table.views.moves import moves_of
from upcard.table.views.rounds import finished_round, results_of
from upcard.table.views.staff import checks, deviation_view


def recalled(account: Account) -> RecalledRound:
    closed = account.round
    if closed is None or account.closed_ms is None:
        raise ValueError(f"round {account.number} has not closed")
    taken_back = closed.refunds is not None and closed.showdown.settlement
    return RecalledRound(
        round=finished_round(closed, account.prizes, account),
        dealer=closed.dealer.name,
        checks=checks(closed),
        deviations=tuple(map(deviation_view, account.deviations)),
        rulings=tuple(account.rulings),
        closed_ms=account.closed_ms,
        moves=moves_of(account),
        prizes=tuple(account.prize_steps),
        stakes=tuple(account.stakes),
        showdown=results_of(closed, (), account) if taken_back else None,
    )


class RecentRounds:
    """Newest first. They are kept as JSON, which takes an eighth of the memory that models do."""

    def __init__(self) -> None:
        self.newest: RoundView | None = None
        self._told: dict[tuple[int, int], bytes] = {}

    @property
    def told(self) -> tuple[bytes, ...]:
        return tuple(self._told.values())

    def follow(self, recent: Sequence[Account]) -> None:
        """Each is told again only when its account has changed."""
        before, self._told = self._told, {}
        for account in recent:
            key = account.number, account.edition
            if key not in before:
                told = recalled(account)
                before[key] = told.model_dump_json().encode()
                if account is recent[0]:
                    self.newest = told.round
            self._told[key] = before[key]

    def within(self, empty: Recall) -> bytes:
        """That message, with these as its rounds."""
        opening, closing = empty.model_dump_json().encode().rsplit(b"[]", 1)
        return b"%s[%s]%s" % (opening, b",".join(self.told), closing)


def rounds_per_hour(recent: Sequence[Account]) -> int | None:
    """Over the recalled rounds, newest first."""
    locks_ms = [each.round.locked_ms for each in recent if each.round]
    elapsed_ms = locks_ms[0] - locks_ms[-1] if locks_ms else 0
    return round((len(locks_ms) - 1) * 3_600_000 / elapsed_ms) if elapsed_ms > 0 else None

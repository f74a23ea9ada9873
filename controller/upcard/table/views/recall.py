"""A round that has closed, as its account now stands."""

from collections.abc import Sequence

from upcard.contract.views import RecalledRound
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


def rounds_per_hour(recent: Sequence[RecalledRound]) -> int | None:
    """Over the recalled rounds, newest first."""
    elapsed_ms = recent[0].round.locked_ms - recent[-1].round.locked_ms if recent else 0
    return round((len(recent) - 1) * 3_600_000 / elapsed_ms) if elapsed_ms > 0 else None

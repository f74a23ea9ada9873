"""A prize that the pool has on one slip, and its table on another."""

from upcard.contract.pool import Award, Request
from upcard.game.slips import slip_number


def paid_twice(at_pool: Request, at_table: Request) -> tuple[str, str] | None:
    """Both slips, if these are one prize's award, made again after the table stepped back."""
    match at_pool.body, at_table.body:
        case Award(slip=first), Award(slip=second) if slip_number(first) != slip_number(second):
            return first, second
    return None

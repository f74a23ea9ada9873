"""What a change would do, in words, for the two people who are to agree to it."""

from collections.abc import Iterator

from upcard.game.currencies import format_in, restated, with_code
from upcard.pool.book.changes import effect
from upcard.pool.book.entries import Adjust, Amendment, ClearAlarms, GiveUp, SetTerms, SettlePrize
from upcard.pool.book.moves import Funds
from upcard.pool.book.state import PoolState
from upcard.pool.book.terms import differences


def foretold(state: PoolState, change: Amendment) -> list[str]:
    """Empty if it changes nothing. Raises Refused as the pool would, before anyone gives a PIN."""
    if not (lines := list(_asked(state, change))):
        return []
    funds, _ = effect(state, change)
    return [*lines, *_consequences(state, change, funds)]


def _asked(state: PoolState, change: Amendment) -> Iterator[str]:
    currency = state.opened.currency
    match change:
        case Adjust(account=account, cents=cents, level=level):
            amount, of = with_code(abs(cents), currency), f" of {level}" if level else ""
            there = state.levels[level or state.terms.name].balances.cents(account)
            now = f"the {account}{of}, now {format_in(there, currency)}"
            yield f"Add {amount} to {now}." if cents > 0 else f"Take {amount} off {now}."
        case SetTerms(terms=terms, heir=heir):
            for name, old, new in differences(
                state.terms.in_words(currency), terms.in_words(currency)
            ):
                yield f"Change {name} from {old} to {new}."
            for gone in state.terms.levels_not_in(terms):
                held = state.levels[gone.name].balances.cents
                meter, reserve = held("meter", "overflow"), held("reserve")
                yield (
                    f"Retire {gone.name}, and move its {with_code(meter, currency)} and its "
                    f"reserve of {format_in(reserve, currency)} to {heir}."
                )
        case SettlePrize(table=table, claim=claim, seat=seat, paid=paid):
            if earmark := state.earmark(table, claim, seat):
                amount = with_code(earmark.seats[seat], currency)
                prize = f"{amount}, set aside for seat {seat} of {table}"
                yield f"Record {prize}, as paid." if paid else f"Return {prize}, to the meter."
                yield (
                    "Do this only if that table has lost the prize, and so cannot settle it itself."
                )
        case GiveUp(table=table, request=request):
            yield f"Refuse {table}'s request {request}, so that its later ones can go through."
            yield (
                "Do this only if the archive is lost for good. The pool cannot tell if it had "
                "carried the request out, and moves no money for it now."
            )
        case ClearAlarms(through=through):
            for alarm in state.alarms:
                if alarm.seq <= through:
                    what = restated(alarm.message, currency)
                    yield f"Clear {alarm.code} at {alarm.table or 'the pool'}: {what}"


def _consequences(state: PoolState, change: Amendment, funds: Funds) -> Iterator[str]:
    currency = state.opened.currency
    for name, moves in funds.items():
        if name not in state.levels:
            funded = with_code(-moves.balances.cents("house"), currency)
            yield f"Add {name}. The house funds {funded} of its seed."
        if moves.transfers and moves.balances.cents("meter") == moves.terms.must_hit_by:
            yield f"That leaves {name} at its ceiling, so the next chip wins it."
    if isinstance(change, SetTerms) and change.terms.paytable != state.terms.paytable:
        yield "No table takes a progressive bet until it is restarted with this paytable."

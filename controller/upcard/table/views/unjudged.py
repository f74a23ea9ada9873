"""A retrofit's round with no full results: the chips whose fate is known without any card."""

from collections.abc import Iterator

from upcard.contract.views import MoveView
from upcard.round.checks.shown import left_standing
from upcard.round.rules import Rules
from upcard.round.state import Round, State
from upcard.table.views.undoing import of_killed_hands
from upcard.table.views.whereabouts import from_the_player, where_is


def lost_unseen(rules: Rules | None, live: Round, seen: State) -> Iterator[MoveView]:
    yield from of_killed_hands(live, seen)
    if rules is None or not live.deal.unrecorded or live.showdown.revealed_ms is None:
        return
    for number, seat in live.seats.items():
        for bet, stake in seat.bets.items() if seat.decision == "fold" and not seat.dead else ():
            where = where_is(live, seen, number, bet)
            if where in ("felt", "pulled") and bet not in left_standing(rules, live, number):
                yield MoveView(
                    round=live.number,
                    seat=number,
                    bet=bet,
                    do="take",
                    cents=stake.cents,
                    text="Take",
                    remarks=("folded", *from_the_player(live, seen, number, bet)),
                )

"""One round for a program: what `story` tells, under names that will not change."""

from typing import Any

from upcard.audit.output.document import Moment, in_words
from upcard.audit.recall import hand_rows
from upcard.audit.recall.extract import Extract
from upcard.audit.recall.story import account_of, timeline_of
from upcard.audit.sources import evidence
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.hands import hands_in
from upcard.round.events.play import Locked, RoundClosed
from upcard.table.views.recall import recalled
from upcard.table.views.staff import deviation_view

# One round's records do not say when its sessions began.
_NOT_ITS_OWN = ("session", "player_card")


def as_data(found: Extract, calendar: Calendar) -> dict[str, Any]:
    """It has no card while it is open, and no hidden one if it is veiled. Raises Unsound."""
    replayed = list(found.replayed())
    account = account_of(found, replayed)
    locked_ms = next((line.at_ms for line in found.lines if isinstance(line.event, Locked)), None)
    dealt, rules = account.round, account.rules
    told = recalled(account) if found.closed and dealt else None
    hands = []
    if told and dealt and rules and locked_ms is not None:
        seating = next(at.seating for line, at in replayed if isinstance(line.event, RoundClosed))
        for hand in hands_in(found.table, dealt, rules.game, locked_ms, seating.sessions, {}):
            fields = hand_rows.as_object(
                hand_rows.told(hand, told.round, calendar, with_folded=not found.veiled)
            )
            hands.append({key: each for key, each in fields.items() if key not in _NOT_ITS_OWN})
    return {
        "table": found.table,
        "round": found.number,
        "journal": found.journal,
        "simulated": found.simulated,
        "game": rules and rules.game.name,
        "time": None if locked_ms is None else _time(Moment(calendar.local(locked_ms))),
        "dealer": dealt and dealt.dealer.id,
        "closed": found.closed,
        "veiled": found.veiled,
        "evidence": evidence.standing(dealt) if told and dealt else "open",
        "hands": hands,
        "deviations": [deviation_view(each).model_dump() for each in account.deviations],
        "rulings": [each.model_dump() for each in account.rulings],
        "recall": told and told.model_dump(),
        "timeline": [
            {"time": _time(at), "window_ms": window_ms, "record": seq, "text": in_words(text)}
            for at, window_ms, seq, text in timeline_of(found, replayed, calendar).rows
            if isinstance(at, Moment)
        ],
    }


def _time(moment: Moment) -> str:
    return moment.at.isoformat(timespec="milliseconds")

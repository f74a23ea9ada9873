"""What two authorised people can change."""

from upcard.contract.base import Person, Refused
from upcard.game.money import format_money
from upcard.pool.book import claims
from upcard.pool.book.accounts import UNITS_PER_CENT, Account, Balances, Reason
from upcard.pool.book.entries import (
    ARCHIVE_AWAY,
    Adjust,
    Amendment,
    Changed,
    ClearAlarms,
    GiveUp,
    PoolAlarm,
    Reopen,
    SetTerms,
    SettlePrize,
)
from upcard.pool.book.moves import Funds, Moves
from upcard.pool.book.state import PoolState


def carry_out(state: PoolState, changed: Changed) -> tuple[Funds, PoolAlarm | None]:
    authorise(changed.asked_by, changed.approved_by)
    return effect(state, changed.change)


def effect(state: PoolState, change: Amendment | Reopen) -> tuple[Funds, PoolAlarm | None]:
    """It alters nothing, so people can be shown it before they agree."""
    funds, alarm = state.funds(), None
    match change:
        case Adjust() as adjustment:
            if (moves := funds.get(adjustment.level or state.terms.name)) is None:
                raise Refused("no-such-level", f"The levels are {', '.join(funds)}.")
            _adjust(moves, adjustment)
        case SetTerms() as new:
            funds = _set_terms(state, funds, new)
        case ClearAlarms(through=through):
            if not any(alarm.seq <= through for alarm in state.alarms):
                raise Refused("no-change", "There is no alarm to clear.")
        case SettlePrize() as prize:
            if state.breaks:
                raise Refused("stopped", "Recover the ledger first: that may settle this prize.")
            settle = claims.award if prize.paid else claims.reject
            alarm = settle(state, funds, prize.table, prize)
        case GiveUp(table=table, request=request):
            waits = (each for each in state.alarms if each.code == ARCHIVE_AWAY)
            if not any(each.table == table and request in each.message.split() for each in waits):
                raise Refused("no-change", "No alarm says that this request waits for an archive.")
        case Reopen(era=era):
            if not state.breaks or era <= state.era:
                raise Refused("no-change", "The ledger needs no recovery.")
    for moves in funds.values():
        moves.apply_cap()
    return funds, alarm


def _set_terms(state: PoolState, old: Funds, change: SetTerms) -> Funds:
    """The new levels, then any that retire. A new one is seeded with what it does not inherit."""
    if change.terms == state.terms:
        raise Refused("no-change", "Those terms are already in force.")
    funds = {
        level.name: Moves(old[level.name].balances if level.name in old else Balances(), level)
        for level in change.terms.levels
    }
    retiring = {name: moves for name, moves in old.items() if name not in funds}
    for name, moves in retiring.items():
        if change.heir not in funds:
            raise Refused(
                "no-heir",
                f"The money of {name} is the players'. Move it to one of {', '.join(funds)}.",
            )
        if any(earmark.level == name for earmark in state.earmarks):
            raise Refused("prize-open", f"A prize is set aside on {name}. Settle that first.")
        _bequeath(moves, funds[change.heir])
    for name in funds.keys() - old.keys():
        funds[name].keep_meter_at(funds[name].terms.seed)
    return funds | retiring


def _bequeath(retiring: Moves, heir: Moves) -> None:
    """A fraction of a cent goes as a contribution, the only thing that a roll-forward carries."""
    heirs: dict[Account, Account] = {"meter": "meter", "overflow": "meter", "reserve": "reserve"}
    for source, target in heirs.items():
        units = retiring.balances.units(source)
        fraction = units % UNITS_PER_CENT
        parts: dict[Reason, int] = {"transfer": units - fraction, "contribution": fraction}
        for reason, part in parts.items():
            retiring.units(reason, source, "players", part)
            heir.units(reason, "players", target, part)


def authorise(asked_by: Person, approved_by: Person) -> None:
    if asked_by.id == approved_by.id:
        raise Refused(
            "same-person", f"{asked_by.name} cannot both ask and approve. Call a second person."
        )
    for person in (asked_by, approved_by):
        if person.role == "dealer":
            raise Refused(
                "not-authorised", f"{person.name} is a dealer. Call a supervisor or a manager."
            )
    if "manager" not in (asked_by.role, approved_by.role):
        raise Refused("not-authorised", "One of the two people must be a manager.")


def _adjust(moves: Moves, adjustment: Adjust) -> None:
    account, cents = adjustment.account, adjustment.cents
    if cents == 0:
        raise Refused("no-change", "An adjustment of nothing changes nothing.")
    balances = moves.balances
    there = balances.cents("meter", "overflow") if account == "meter" else balances.cents("reserve")
    if cents < 0 and -cents > there:
        raise Refused(
            "overdrawn",
            f"The {account} holds only {format_money(there)}. Take off no more than that.",
        )
    moves.cents("adjustment", "house", account, cents)

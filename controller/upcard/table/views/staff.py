"""What the dealer and the pit see and players do not: holds, grades and devices. Never a card."""

from collections.abc import Iterator
from typing import TypedDict, get_args

from upcard.contract import views
from upcard.contract.base import FirstRuling, Phase
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.wording import bet_title, sentence_case
from upcard.round.places import Spot, spot_of
from upcard.round.rules import Rules
from upcard.round.setup import Override
from upcard.round.state import Round, State
from upcard.round.steps import lock, losses
from upcard.round.steps.reveal import to_declare, undecided
from upcard.round.steps.rulings import permitted
from upcard.round.values import Deviation, Device, QueryCode
from upcard.table.views.prizes import prize_view

_WARNINGS_SHOWN = 8
# The first is over with its round, and the second is raised again in the next if it lasts.
_OF_ITS_ROUND = ("bet-returned", "spot-fault")
_QUERIED: dict[QueryCode, tuple[str, str]] = {
    "late-bet": ("covered-spot", "{} spot is covered, and has no bet. Clear it."),
    "late-play": ("covered-spot", "{} spot is covered, and that seat has folded."),
    "pulled-bet": ("lifted-bet", "{} is off its spot. Have it put back."),
}


class StaffFields(TypedDict):
    table: str
    phase: Phase
    dealer: str | None
    holds: tuple[views.DeviationView, ...]
    warnings: tuple[views.DeviationView, ...]
    prizes: tuple[views.PrizeView, ...]
    devices: tuple[views.DeviceView, ...]
    closed_spots: tuple[str, ...]
    by_hand: bool
    fault: str | None


def staff_fields(table: str, rules: Rules, state: State, fault: str | None) -> StaffFields:
    return StaffFields(
        table=table,
        phase=state.phase,
        dealer=state.dealer.name if state.dealer else None,
        holds=tuple(_hold(rules, state, hold) for hold in state.holds),
        warnings=(*map(deviation_view, _warnings(state)), *_queries(state), *_unaccepted(state)),
        prizes=tuple(prize_view(rules, state, prize) for prize in state.prizes_in_turn),
        devices=tuple(_device(rules, *each) for each in state.devices.items()),
        closed_spots=state.closed_spots,
        by_hand=state.by_hand,
        fault=fault,
    )


def _device(rules: Rules, name: str, device: Device) -> views.DeviceView:
    known = {"deals": "shoe" if rules.rig.deals == "cards" else "shuffler", "scans": "scanner"}
    title = "The " + known.get(device.role, f'device "{name}"')
    return views.DeviceView(name=name, online=device.online, why=device.why, title=title)


def notice(rules: Rules, state: State) -> str | None:
    """A refusal goes with its cause."""
    if not state.notice or state.notice_code not in (*lock.CURABLE, "undecided"):
        return state.notice
    if state.round is None:
        return state.notice if lock.still_refuses(rules, state, state.notice_code) else None
    return state.notice if state.phase != "deciding" or undecided(state, state.round) else None


def _warnings(state: State) -> list[Deviation]:
    """Those of the last round stay up until the next lock, unless they have been cured."""
    last = state.previous.deviations if state.previous and state.round is None else ()
    earlier = (each for each in last if each.code not in _OF_ITS_ROUND)
    warnings = [each for each in (*earlier, *state.deviations) if each.level == "warn"]
    return [each for each in warnings if not _cured(state, each)][-_WARNINGS_SHOWN:]


def _cured(state: State, warning: Deviation) -> bool:
    if warning.withdrawn:
        return True
    if warning.code == "device-fault":
        return warning.about not in state.devices or state.devices[warning.about].online
    if warning.code == "prize-mismatch":
        return all(prize.id != warning.about or prize.verified_by for prize in state.prizes)
    if warning.code == "spot-fault":
        return warning.about not in state.faulty or state.is_closed(Spot.named(warning.about))
    if warning.code == "bet-returned" and state.round and warning.seat:
        return state.round.seats[warning.seat].decision == "fold"
    return False


def _queries(state: State) -> Iterator[views.DeviationView]:
    """Each is shown for as long as it lasts. It is no deviation until it has gone, or held."""
    for spot, query in state.round.queries.items() if state.round else ():
        if query.shown:
            code, what = _QUERIED[query.code]
            yield views.DeviationView(
                id=query.id,
                code=code,
                level="warn",
                message=what.format(sentence_case(spot.words)),
                at_ms=query.since_ms,
                seat=spot.seat,
            )


def _unaccepted(state: State) -> Iterator[views.DeviationView]:
    if (loss := losses.awaits_second(state)) and loss.hold is not None:
        yield views.DeviationView(
            id=loss.hold,
            code=losses.CODE,
            level="warn",
            message=(
                f"The journal has lost history. No progressive bet is taken and no prize approved "
                f"until {losses.second_person(loss)} accepts that too."
            ),
            at_ms=loss.at_ms,
            rulings=("resume",),
            details=loss.found,
        )


def deviation_view(raised: Deviation) -> views.DeviationView:
    return views.DeviationView(
        id=raised.id,
        code=raised.code,
        level=raised.level,
        message=raised.message,
        at_ms=raised.at_ms,
        seat=raised.seat,
        withdrawn=raised.withdrawn,
    )


def _hold(rules: Rules, state: State, hold: Deviation) -> views.DeviationView:
    restart = hold.code == "restart" and state.round
    details = _differences(rules, state, restart) if restart else ()
    if hold.code == losses.CODE and state.loss:
        details = tuple(each for each in state.loss.found if each not in hold.message)
    elif restart and state.replays_lost_round:
        details = (_played_before(state, restart), *details)
    offered = permitted(state, hold)
    first = tuple(each for each in offered if each in get_args(FirstRuling))
    whole = None if first == offered else offered
    update = {"rulings": first, "all_rulings": whole, "details": details}
    return deviation_view(hold).model_copy(update=update)


def _played_before(state: State, live: Round) -> str:
    known = state.loss is not None and state.loss.finished == live.id
    return f"This round {'was' if known else 'may have been'} finished in the lost history."


def _differences(rules: Rules, state: State, live: Round) -> tuple[str, ...]:
    """How the felt now differs from the locked bets."""
    found = []
    for number, spots in rules.bet_spots.items():
        seat = live.seats.get(number)
        for bet, spot in spots.items():
            locked = seat.bets.get(bet) if seat and seat.decision != "fold" else None
            if (bet.racked and locked) or (bet == Bet.PLAY and seat and Bet.ANTE in seat.bets):
                continue
            name = f"Seat {number}'s {bet_title(bet)}"
            covered, chips = state.sight(spot).covered, state.chips.get(spot)
            if locked and not covered:
                found.append(f"{name} {'cannot be seen' if covered is None else 'is gone'}.")
            elif covered and not (seat and bet in seat.bets) and spot not in live.no_bets:
                found.append(f"{name} was not there at the lock.")
            elif locked and chips and chips.cents and locked.cents not in (None, chips.cents):
                found.append(f"{name} is now {format_money(chips.cents)}.")
    return tuple(found) or ("The bets on the felt match the locked bets.",)


def limits(rules: Rules, state: State) -> tuple[views.LimitView, ...]:
    overrides, found = state.overrides | state.limits_due, []
    for bet in rules.offered:
        if limit := rules.limits.get(bet):
            chosen = overrides.get(bet) or Override(limit.minimum, limit.maximum, limit)
            lowest, highest = chosen.usual.approved
            view = views.LimitView(
                bet=bet,
                minimum=chosen.minimum,
                maximum=chosen.maximum,
                usual_minimum=chosen.usual.minimum,
                usual_maximum=chosen.usual.maximum,
                lowest=lowest,
                highest=highest,
            )
            found.append(view)
    return tuple(found)


def checks(live: Round | None) -> tuple[views.CheckView, ...]:
    grades = live.grades if live else {}
    return tuple(views.CheckView(check=check, grade=grade) for check, grade in grades.items())


def blind_seats(state: State) -> tuple[int, ...]:
    """The seats whose decisions the dealer must declare."""
    return (
        tuple(to_declare(state, state.round)) if state.round and state.phase == "deciding" else ()
    )


def progressive(rules: Rules, state: State) -> views.ProgressiveView | None:
    if rules.pool is None:
        return None
    trouble, live = lock.progressive_trouble(rules, state), state.round
    spots = {number: spot_of(number, Bet.PROGRESSIVE) for number in rules.bet_spots}
    if live:
        chips = live.progressive_bets
        # A refused chip is still to go back until it is seen to have gone.
        lying = (n for n, spot in spots.items() if state.sight(spot).covered is not False)
        refused = [number for number in lying if spots[number] in live.no_bets]
    else:
        down = [number for number, spot in spots.items() if state.sight(spot).covered]
        chips, refused = (0, down) if trouble else (len(down), [])
    return views.ProgressiveView(
        open=trouble is None, why=trouble or "", chips=chips, refused=tuple(refused)
    )


def sessions(state: State) -> tuple[views.SessionView, ...]:
    return tuple(
        views.SessionView(
            seat=seat,
            first=each.first,
            card=each.player.card,
            average_bet=each.player.average_bet,
            joined=state.seating.joined_with(seat),
        )
        for seat, each in sorted(state.seating.sessions.items())
    )

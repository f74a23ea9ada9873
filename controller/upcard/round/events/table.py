"""Events of the table itself: starts, staff, deviations and rulings."""

from pydantic import Field

from upcard.contract.base import Person, Ruling
from upcard.game.bets import Bet
from upcard.round.copying import replace
from upcard.round.events.base import Event, OutOfPlace, round_of, with_seat
from upcard.round.places import Closable, spot_of
from upcard.round.rules import Rules
from upcard.round.seating import Seating
from upcard.round.state import GivenRuling, State
from upcard.round.values import CardEntry, Deviation, Device, Press

# Far more than any round raises; it bounds the state at a table that stands idle for weeks.
_DEVIATIONS_KEPT = 200


class Checkpoint(Event, kind="checkpoint"):
    """The whole state between two rounds, so that a restart need not replay from the first.

    It is a cache. An audit holds it to the facts of the records before it, and to nothing else.
    """

    format: int = Field(2, ge=2, le=2)
    state: State

    def apply(self, state: State) -> State:
        return self.state


class Started(Event, kind="started"):
    """`own` are the settings that only the PC's file gives, in words. Release 1 recorded none."""

    boot: str
    version: str
    digests: dict[str, str]
    simulated: bool
    devices: dict[str, Device]
    blind_ms: int
    at_ms: int
    witnessed: bool = False
    keeps_sessions: bool = False
    own: dict[str, str] | None = None

    def apply(self, state: State) -> State:
        live = state.round
        if live and state.rules:
            live = replace(live, gaps=tuple(sorted(state.rules.rig.sensed)))
        # Cards scanned meanwhile are lost, but a winner who was picked must not be forgotten.
        picked = state.picked if state.unrecorded else None
        identities = {name: device.identity for name, device in state.devices.items()}
        # An older release's checkpoints hold no sessions, so the table and an audit start afresh.
        upgraded = self.keeps_sessions and not state.seating.kept
        return replace(
            state,
            seating=Seating(kept=True) if upgraded else state.seating,
            boot=self.boot,
            simulated=self.simulated,
            # A simulated pool and a live one may have one id, and never one ledger.
            served=state.served if state.simulated in (None, self.simulated) else None,
            round=live,
            # This start raises its own, so a table that keeps restarting needs one ruling.
            holds=tuple(hold for hold in state.holds if hold.code != "restart"),
            press=None,
            entry=CardEntry(picked) if picked else None,
            notice=None,
            felt={},
            past={},
            chips={},
            tags={},
            devices={
                name: replace(device, identity=identities.get(name, ""), since_ms=self.at_ms)
                for name, device in self.devices.items()
            },
            ready=(),
            witnessed=self.witnessed,
            pool_trouble=State().pool_trouble,
            clock_ms=self.at_ms,
        )


class Restored(Event, kind="restored"):
    """Written by `upcard restore`: what followed the backup on the old PC is not here."""

    backup_at_ms: int


class RulesAdopted(Event, kind="rules-adopted"):
    """As the settings give them. A supervisor's limits stand until they lapse."""

    rules: Rules

    def apply(self, state: State) -> State:
        same_pool = state.rules and state.rules.pool == self.rules.pool
        rules = self.rules.with_limits({bet: each.limit for bet, each in state.overrides.items()})
        return replace(state, rules=rules, served=state.served if same_pool else None)


class TableOpened(Event, kind="table-opened"):
    by: Person

    def apply(self, state: State) -> State:
        return replace(state, notice=None)


class TableClosed(Event, kind="table-closed"):
    by: Person

    def apply(self, state: State) -> State:
        seating = state.seating.without(state.seating.sessions)
        return replace(state, dealer=None, seating=seating, press=None, notice=None)


class DealerChanged(Event, kind="dealer-changed"):
    dealer: Person | None

    def apply(self, state: State) -> State:
        return replace(state, dealer=self.dealer, dismissed=False, press=None, notice=None)


class SpotSet(Event, kind="spot-set"):
    spot: Closable
    closed: bool
    by: Person

    def apply(self, state: State) -> State:
        others = tuple(spot for spot in state.closed_spots if spot != self.spot)
        live = state.round and replace(state.round, gaps=(*state.round.gaps, self.spot))
        closed = (*others, self.spot) if self.closed else others
        return replace(state, closed_spots=closed, round=live, notice=None)


class ByHandSet(Event, kind="by-hand-set"):
    on: bool
    by: Person

    def apply(self, state: State) -> State:
        return replace(state, by_hand=self.on, notice=None)


class MovedOn(Event, kind="moved-on"):
    """The dealer has dealt with the chips of the rounds that have closed."""

    by: Person


class Pressed(Event, kind="pressed"):
    press: Press

    def apply(self, state: State) -> State:
        if self.press.key == "reveal":
            state = _with_folds_called(state, self.press.at_ms)
        return replace(
            state,
            press=self.press,
            notice=None,
            next_id=state.next_id + 1,
            clock_ms=max(state.clock_ms, self.press.at_ms),
        )


def _with_folds_called(state: State, at_ms: int) -> State:
    """The dealer's cards may be showing from now on, even if this press comes to nothing."""
    for number, seat in round_of(state).seats.items():
        gone = seat.decision == "fold" or state.sight(spot_of(number, Bet.ANTE)).covered is False
        if gone and seat.called_ms is None:
            spots = (spot_of(number, bet) for bet in (Bet.ANTE, Bet.PLAY))
            lying = tuple(spot for spot in spots if state.sight(spot).covered)
            state = with_seat(state, number, replace(seat, called_ms=at_ms, lying=lying))
    return state


class FeltSurveyed(Event, kind="felt-surveyed"):
    def apply(self, state: State) -> State:
        return replace(state, press=state.press and replace(state.press, surveyed=True))


class PressRefused(Event, kind="press-refused"):
    code: str
    message: str

    def apply(self, state: State) -> State:
        return replace(state, press=None, notice=self.message, notice_code=self.code)


class CommandRefused(Event, kind="command-refused"):
    """`command` is only its name, and `by` only someone whose badge or PIN was accepted."""

    code: str
    message: str
    source: str
    unrecorded: int
    command: str = ""
    by: Person | None = None

    def apply(self, state: State) -> State:
        # The keypad has no reply of its own, and a forged message must not write on the terminal.
        if self.source != "keypad":
            return state
        return replace(state, notice=self.message, notice_code=self.code)


class Deviated(Event, kind="deviated"):
    deviation: Deviation

    def apply(self, state: State) -> State:
        raised = self.deviation
        holds = raised.level == "hold" and not raised.observed
        return replace(
            state,
            next_id=state.next_id + 1,
            deviations=(*state.deviations, raised)[-_DEVIATIONS_KEPT:],
            holds=(*state.holds, raised) if holds else state.holds,
        )


class Ruled(Event, kind="ruled"):
    hold: int
    code: str
    ruling: Ruling
    by: Person
    reason: str
    at_ms: int

    def apply(self, state: State) -> State:
        if all(hold.id != self.hold for hold in state.holds):
            raise OutOfPlace(f"hold {self.hold} is not open")
        given = GivenRuling(self.code, self.ruling, self.by, self.reason)
        return replace(
            state,
            holds=tuple(hold for hold in state.holds if hold.id != self.hold),
            rulings=(*state.rulings, given)[-_DEVIATIONS_KEPT:],
            round=state.round and replace(state.round, ruled_ms=self.at_ms),
            notice=None,
            clock_ms=max(state.clock_ms, self.at_ms),
        )

"""Events of what a table runs under: its settings, its staff, and a supervisor's limits."""

from upcard.contract.base import Person
from upcard.game.bets import Bet
from upcard.round.copying import replace
from upcard.round.events.base import Event, OutOfPlace
from upcard.round.rules import Limit
from upcard.round.setup import Declined, Override, Setup, StaffChange, StaffSeen
from upcard.round.state import State


class SetupDue(Event, kind="setup-due"):
    """It waits for the gap between two rounds."""

    setup: Setup

    def apply(self, state: State) -> State:
        return replace(state, setup_due=self.setup)


class SetupAdopted(Event, kind="setup-adopted"):
    """If its rules are new, they are the next record."""

    setup: Setup

    def apply(self, state: State) -> State:
        return replace(state, setup=self.setup, setup_due=None)


class EditionDeclined(Event, kind="edition-declined"):
    """None once the latest edition can be used."""

    declined: Declined | None

    def apply(self, state: State) -> State:
        return replace(state, declined=self.declined)


class StaffChanged(Event, kind="staff-changed"):
    """`changes` are None if the table has lost its note of the earlier staff."""

    staff: StaffSeen
    changes: tuple[StaffChange, ...] | None
    from_office: bool

    def apply(self, state: State) -> State:
        return replace(state, staff=self.staff)


class DealerDismissed(Event, kind="dealer-dismissed"):
    dealer: Person

    def apply(self, state: State) -> State:
        return replace(state, dismissed=True)


class LimitsSet(Event, kind="limits-set"):
    """`old` are those that the next round would have had."""

    bet: Bet
    old: Limit
    new: Override
    by: Person

    def apply(self, state: State) -> State:
        return replace(state, limits_due={**state.limits_due, self.bet: self.new}, notice=None)


class LimitsAdopted(Event, kind="limits-adopted"):
    def apply(self, state: State) -> State:
        if state.rules is None or state.round:
            raise OutOfPlace("limits change only between rounds")
        limits = {bet: due.limit for bet, due in state.limits_due.items()}
        overrides = state.overrides | state.limits_due
        return replace(
            state,
            rules=state.rules.with_limits(limits),
            overrides={bet: each for bet, each in overrides.items() if each.limit != each.usual},
            limits_due={},
        )


class LimitsLapsed(Event, kind="limits-lapsed"):
    """The settings' own limits have changed to `new`, and the supervisor's give way."""

    bet: Bet
    old: Override
    new: Limit | None

    def apply(self, state: State) -> State:
        return replace(
            state,
            rules=state.rules and state.rules.with_limits({self.bet: self.old.usual}),
            overrides={bet: each for bet, each in state.overrides.items() if bet != self.bet},
            limits_due={bet: each for bet, each in state.limits_due.items() if bet != self.bet},
        )


class Announced(Event, kind="announced"):
    """What the dealer must know before the next LOCK."""

    message: str

    def apply(self, state: State) -> State:
        return replace(state, notice=self.message, notice_code=self.kind)

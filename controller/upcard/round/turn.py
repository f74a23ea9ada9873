"""The working-out of one input: the events so far, and the state that they lead to."""

from upcard.contract.base import Grade, Ruling
from upcard.contract.pool import MoneyRequest, Request
from upcard.round.deviations import CATALOGUE
from upcard.round.events.base import Event, round_of
from upcard.round.events.play import CardsInDoubt, Graded
from upcard.round.events.progressive import Requested
from upcard.round.events.table import Deviated
from upcard.round.evolve import evolve
from upcard.round.places import Spot
from upcard.round.rules import Handling, Rules
from upcard.round.state import Deal, Round, State
from upcard.round.values import Deviation, Query, Shuffle

_HOUSE_DEFAULT = Handling()


class Turn:
    def __init__(self, configured: Rules, state: State, now_ms: int) -> None:
        self.configured = configured
        self.state = state
        self.now_ms = now_ms
        self.events: list[Event] = []
        self.wake_ms: int | None = None

    @property
    def rules(self) -> Rules:
        """Those in force, which differ from the configured ones until a round has finished."""
        return self.state.rules or self.configured

    @property
    def round(self) -> Round:
        return round_of(self.state)

    @property
    def deal(self) -> Deal:
        return self.round.deal

    def record(self, event: Event) -> None:
        self.state = evolve(self.state, event)
        self.events.append(event)

    def passed(self, deadline_ms: int) -> bool:
        """Whether the time has come. If not, the table is woken when it has.

        This is the only timer, so timers derive from state and a restart recreates them.
        """
        if self.now_ms >= deadline_ms:
            return True
        if self.wake_ms is None or deadline_ms < self.wake_ms:
            self.wake_ms = deadline_ms
        return False

    def covered(self, spot: Spot) -> bool:
        """For longer than a sleeve would."""
        sight = self.state.sight(spot)
        return sight.covered is True and self.passed(sight.at_ms + self.rules.timing.brush_ms)

    def cleared(self, spot: Spot) -> bool:
        """For longer than it takes to restack chips."""
        sight = self.state.sight(spot)
        return sight.covered is False and self.passed(sight.at_ms + self.rules.timing.restack_ms)

    def value(self, spot: Spot) -> int | None:
        """The cents on a spot, if an antenna reads it and the chips have come to rest."""
        cents = self.state.cents_on(spot)
        if cents is None:
            return None
        moved_ms = self.state.chips[spot].at_ms
        return cents if self.passed(moved_ms + self.rules.timing.restack_ms) else None

    def grade(self, check: str, grade: Grade) -> None:
        """A mismatch stays on the record, whatever is ruled or seen later."""
        if self.round.grades.get(check) not in (grade, "mismatch"):
            self.record(Graded(check=check, grade=grade))

    def raised(self, code: str, about: str = "") -> bool:
        return any(seen.code == code and seen.about == about for seen in self.state.deviations)

    def deviate(
        self,
        code: str,
        what: str,
        *,
        about: str = "",
        seat: int | None = None,
        only: tuple[Ruling, ...] | None = None,
        again: bool = False,
        insist: bool = False,
        shuffle: Shuffle | None = None,
        query: Query | None = None,
    ) -> None:
        """Raise a deviation: once a round for each thing that it is `about`, unless `again`.

        `what` must name no hidden card. `only` narrows the rulings to those that fit the facts.
        `insist` makes it a hold, whatever the house's policy, and in a trial too. One that a
        `query` comes to keeps its id, so that screens can tell that it is the same matter.
        """
        shipped = CATALOGUE[code]
        if shipped.check and self.state.round:
            self.grade(shipped.check, "mismatch")
        if any(hold.code == code and hold.about == about for hold in self.state.holds):
            return
        if not again and self.raised(code, about):
            return
        house = self.rules.deviations.get(code, _HOUSE_DEFAULT)
        level = "hold" if insist else house.level or shipped.level
        offered = house.rulings or shipped.rulings
        deviation = Deviation(
            id=query.id if query else self.state.next_id,
            code=code,
            level=level,
            message=f"{what} {shipped.advice}".strip(),
            at_ms=self.now_ms,
            about=about,
            seat=seat,
            rulings=tuple(ruling for ruling in offered if only is None or ruling in only),
            observed=level == "hold" and self.rules.procedure.observe_only and not insist,
            shuffle=shuffle,
        )
        self.record(Deviated(deviation=deviation))

    def spoil(self, code: str, what: str, *, about: str = "", seat: int | None = None) -> None:
        """Raise a deviation after which nobody can say who holds what."""
        self.deviate(code, what, about=about, seat=seat, only=("void",))
        # Results that are out stand unless the round is voided: some may have been paid.
        if not self.deal.in_doubt and self.round.showdown.settlement is None:
            self.record(CardsInDoubt())

    def request(self, request_id: str, body: MoneyRequest) -> None:
        self.record(Requested(request=Request(id=request_id, body=body)))

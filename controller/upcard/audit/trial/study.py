"""Reads a trial twice: to measure it, and to decide it again."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from upcard.audit.output.terminal import Progress
from upcard.audit.recall.moments import person
from upcard.audit.sources.days import Period
from upcard.audit.sources.history import History
from upcard.audit.sources.summaries import reach
from upcard.audit.trial.again import decided_again
from upcard.audit.trial.findings import Finding, Kind, findings
from upcard.audit.trial.handling import Handling, Sensor
from upcard.audit.trial.recordings import recordings
from upcard.audit.trial.sensors import Advice, advise
from upcard.audit.trial.suggestion import Suggestion, suggest
from upcard.game.hands import HAND_SIZE
from upcard.round.places import Area, Spot
from upcard.round.rules import Rules
from upcard.round.steps.trial.unseen_lock import NOBODY
from upcard_config.errors import UserError


@dataclass(frozen=True, slots=True)
class Outcome:
    """One round. A `confirmed` one was seen on video to have had a real mistake."""

    number: int
    locked_ms: int
    dealer: str
    unrevealed: bool
    confirmed: bool
    recorded: tuple[Finding, ...]
    again: tuple[Finding, ...] = ()
    unscanned: bool = False

    def had(self, kind: Kind, *, again: bool = False) -> bool:
        return any(each.kind == kind for each in (self.again if again else self.recorded))


class Count(NamedTuple):
    """Rounds, as they were recorded and as they were decided again."""

    recorded: int
    again: int


class Candidate(NamedTuple):
    name: str
    sections: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Study:
    """`rules` are the last round's. `tried` names the file that stood in for the suggestion."""

    table: str
    simulated: bool
    rules: Rules
    rules_changed: bool
    has_gaps: bool
    rounds: Sequence[Outcome]
    sensors: Mapping[Spot, Sensor]
    advice: Mapping[Spot, Advice]
    suggestion: Suggestion
    tried: str | None

    def count(self, kind: Kind) -> Count:
        recorded = sum(each.had(kind) for each in self.rounds)
        return Count(recorded, sum(each.had(kind, again=True) for each in self.rounds))

    def by(self, key: Callable[[Finding], str | None]) -> list[tuple[Kind, str, Count]]:
        """The commonest first. A round counts once under each key that it has."""
        recorded, again = Counter[tuple[Kind, str]](), Counter[tuple[Kind, str]]()
        for each in self.rounds:
            for counter, found in ((recorded, each.recorded), (again, each.again)):
                counter.update({(one.kind, name) for one in found if (name := key(one))})
        counts = ((*pair, Count(recorded[pair], again[pair])) for pair in recorded | again)
        return sorted(counts, key=lambda row: (-row[2].recorded, -row[2].again, row[:2]))

    @property
    def dealers(self) -> list[tuple[str, int, Count, Count]]:
        """Each one's name, rounds, stops and cards asked for."""
        rows = []
        for name, rounds in sorted(Counter(each.dealer for each in self.rounds).items()):
            own = replace(self, rounds=[each for each in self.rounds if each.dealer == name])
            rows.append((name, rounds, own.count("stop"), own.count("card")))
        return rows

    @property
    def to_check(self) -> list[Outcome]:
        """Those that still stop come first."""
        stopped = (r for r in self.rounds if r.had("stop") or r.had("stop", again=True))
        return sorted(stopped, key=lambda r: not r.had("stop", again=True))


def study(
    histories: Sequence[History],
    period: Period,
    candidate: Candidate | None,
    confirmed: Collection[int],
    progress: Progress,
) -> Study | None:
    """None if no round of the period was on trial."""
    size = sum(len(reach(history, period)) for history in histories)
    handling, rounds = Handling(), list[Outcome]()
    in_force: list[Rules] = []
    tables: dict[str, bool] = {}
    with progress("Measuring", size) as advance:
        for history in histories:
            for each in recordings(history, period, advance):
                handling.measure(each)
                live, found = each.round, findings(event for _, event in each.events)
                flags = "reveal" in live.inferred, live.number in confirmed
                dealer = person(live.dealer) if live.dealer != NOBODY else NOBODY.name
                unscanned = each.rules.game.dealer_cards > HAND_SIZE and live.deal.sixth is None
                rounds.append(
                    Outcome(
                        live.number, each.locked_wall_ms, dealer, *flags, found, unscanned=unscanned
                    )
                )
                if each.rules not in in_force[-1:] or history.table not in tables:
                    in_force.append(each.rules)
                    tables[history.table] = bool(history.simulated(each.locked_seq))
    if not rounds:
        return None
    (table, simulated), *others = tables.items()
    if others:
        raise UserError(
            f"More than one table was on trial: {', '.join(tables)}. Choose one with --table."
        )
    if unknown := sorted({*confirmed} - {each.number for each in rounds}):
        raise UserError(f"--confirmed: round {unknown[0]} is not a round of this trial.")
    rules = in_force[-1]
    sensed = (spot for spot in sorted(rules.rig.sensed) if spot.use != Area.PAYOUT)
    sensors = {spot: handling.sensors[spot] for spot in sensed}
    advice = advise(sensors, len(rounds))
    suggestion = suggest(handling, rules, advice)

    def other(own: Rules) -> Rules:
        if candidate:
            return own.model_copy(update=candidate.sections)
        return suggestion.applied_to(own)

    with progress("Deciding again", size) as advance:
        read = (each for history in histories for each in recordings(history, period, advance))
        rounds = [
            replace(outcome, again=findings(decided_again(each, other(each.rules))))
            for outcome, each in zip(rounds, read, strict=True)
        ]
    return Study(
        table=table,
        simulated=simulated,
        rules=rules,
        rules_changed=any(each != rules for each in in_force),
        has_gaps=any(history.gaps() for history in histories if history.table == table),
        rounds=rounds,
        sensors=sensors,
        advice=advice,
        suggestion=suggestion,
        tried=candidate.name if candidate else None,
    )

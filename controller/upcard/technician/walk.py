"""The walk test: a chip goes on each spot in turn, and the wire that answers is noted."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from upcard.round.places import Spot
from upcard.technician.bench import CONNECT_S, Bench, Say, at_most
from upcard.technician.wiring import Plan, Wire
from upcard_drivers import readings as r
from upcard_drivers.modbus.terminals import KEYS

# A sleeve may cross other spots on the way to this one.
STILL_S = 0.4
# A key has no place, so its wire is named after what it presses.
_KEY = "key."


@dataclass(slots=True)
class WalkResult:
    """`moved` holds the spots that answered on another wire than the settings give.

    `polarity` says of each input whether it is on when clear. New settings would end `mendable`.
    """

    faults: list[str] = field(default_factory=list)
    moved: list[tuple[str, Wire]] = field(default_factory=list)
    polarity: dict[tuple[str, Wire], bool] = field(default_factory=dict)
    mendable: list[str] = field(default_factory=list)


class Walk:
    def __init__(self, bench: Bench, plan: Plan, say: Say, wait_s: float) -> None:
        self._bench = bench
        self._plan = plan
        self._say = say
        self._wait_s = wait_s
        self._on: set[Wire] = set()
        self._on_at_rest: set[Wire] = set()
        self._pressed: set[Wire] = set()
        self._surveyed: set[str] = set()
        self._found: dict[Wire, str] = {}
        self._outcome = WalkResult()

    async def run(self, spots: Sequence[str]) -> WalkResult:
        for device, reading in await self._bench.connect():
            self._note(device, reading)
        await self._survey()
        self._on_at_rest = set(self._on)
        for number, spot in enumerate(spots, start=1):
            await self._visit(spot, f"[{number}/{len(spots)}]")
        self._bench.order(r.Lamps(frozenset()))
        await self._survey()
        return self._outcome

    async def _visit(self, spot: str, progress: str) -> None:
        key = KEYS.get(spot)
        lamp = "hold" if key else spot
        self._bench.order(r.Lamps(frozenset({lamp})))
        action = f"Hold down the {key.upper()} key." if key else f"Put a chip on {spot}."
        lit = f" Only the {lamp} lamp should be lit." if lamp in self._plan.lamps else ""
        self._say(f"{progress} {action}{lit}")
        self._pressed.clear()
        expected = self._plan.wires[spot]
        await self._until_steady(lambda: self._kinds(self._active()) == self._kinds(expected))
        for wire in expected:
            self._judge(spot, wire, expected)
        self._pressed.clear()
        if not await self._until_steady(lambda: not self._active()):
            self._fault(spot, f"{_listed(self._active())} stayed on. Check that it is clear.")
            self._on_at_rest = set(self._on)

    def _judge(self, spot: str, wire: Wire, expected: list[Wire]) -> None:
        others = set(expected) - {wire}
        answers = [each for each in self._active() if each.kind == wire.kind and each not in others]
        if not answers:
            stuck = " It was already on at the start." if wire in self._on_at_rest else ""
            self._fault(spot, f"no {wire.kind} answered. It should be on {wire}.{stuck}")
        elif len(answers) > 1:
            self._fault(spot, f"{_listed(answers)} answered together. Look for a short circuit.")
        elif (first := self._found.setdefault(answers[0], spot)) != spot:
            self._fault(spot, f"{answers[0]} answered, as it did for {first}. Give each its own.")
        elif answers[0] == wire:
            self._say(f"  ok: {wire}")
        elif Spot.named(answers[0].address).place or answers[0].address.startswith(_KEY):
            self._fault(spot, f"{answers[0]} answered. Correct that device's settings.")
        else:
            self._mendable(spot, f"it is on {answers[0]}, but the settings say {wire}.")
            self._outcome.moved.append((spot, answers[0]))
        if len(answers) == 1 and answers[0].kind == "input":
            self._outcome.polarity[spot, answers[0]] = answers[0] in self._on_at_rest
            self._judge_polarity(spot, answers[0] in self._on_at_rest, wire in self._plan.inverted)

    def _judge_polarity(self, spot: str, on_when_clear: bool, inverted: bool) -> None:
        if on_when_clear and not inverted:
            self._mendable(spot, "its input is on when the spot is clear. Add it to `inverted`.")
        elif inverted and not on_when_clear:
            self._mendable(
                spot, "its input is off when the spot is clear. Take it from `inverted`."
            )

    def _fault(self, spot: str, text: str) -> None:
        self._say(f"  WRONG: {text}")
        self._outcome.faults.append(f"{spot}: {text}")

    def _mendable(self, spot: str, text: str) -> None:
        self._fault(spot, text)
        self._outcome.mendable.append(self._outcome.faults[-1])

    def _active(self) -> list[Wire]:
        return sorted(self._on ^ self._on_at_rest | self._pressed)

    @staticmethod
    def _kinds(wires: list[Wire]) -> list[str]:
        return sorted(wire.kind for wire in wires)

    async def _until_steady(self, condition: Callable[[], bool]) -> bool:
        async with at_most(self._wait_s):
            while True:
                try:
                    async with asyncio.timeout(STILL_S if condition() else None):
                        self._note(*await self._bench.next_while_online())
                except TimeoutError:
                    return True
        return False

    async def _survey(self) -> None:
        self._surveyed.clear()
        self._bench.order(r.Survey(0))
        async with at_most(CONNECT_S):
            while not self._surveyed >= self._plan.polled:
                self._note(*await self._bench.next_while_online())

    def _note(self, device: str, reading: r.Reading) -> None:
        match reading:
            case r.SpotsChanged(changes):
                for change in changes:
                    self._set(Wire(device, "input", change.spot), bool(change.covered))
            case r.ChipsRead(address, value) | r.CardsRead(address, value):
                self._set(Wire(device, "antenna", address), bool(value))
            case r.KeyPressed(key) if not key.isdecimal():
                self._pressed = {Wire(device, "input", _KEY + key)}
            case r.Surveyed():
                self._surveyed.add(device)
            case r.Alarm(_, text):
                self._say(f"  {device}: {text}")

    def _set(self, wire: Wire, on: bool) -> None:
        (self._on.add if on else self._on.discard)(wire)


def _listed(wires: list[Wire]) -> str:
    return " and ".join(map(str, wires))

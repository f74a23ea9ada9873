"""The `[timing]` and `[habits]` that fit what was measured.

Nothing here looks at which rounds stopped, so no setting is fitted to excuse a real mistake.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from upcard.audit.trial.handling import Handling, Share
from upcard.round.places import Area, Spot
from upcard.round.rules import Habits, Rules, Timing

_FEWEST_SEEN = 20
_FEWEST_RARE = 3
# A stray that is over sooner was passing, and one that is not was put down.
_PASSING_MS = 2000
_LONGEST_MS, _MOST_PACKETS = 3_600_000, 100_000
_PRESS_WAITS = 4


class Setting(NamedTuple):
    """`measured` is in the setting's own unit, and None where too few were `seen`."""

    key: str
    habit: str
    seen: int
    measured: int | None
    value: int


@dataclass(frozen=True, slots=True)
class Suggestion:
    timing: Sequence[Setting]
    habits: Sequence[Setting]

    @property
    def sections(self) -> dict[str, Sequence[Setting]]:
        return {"timing": self.timing, "habits": self.habits}

    @property
    def toml(self) -> str:
        return "\n\n".join(
            "\n".join((f"[{name}]", *(f"{each.key} = {each.value}" for each in section)))
            for name, section in self.sections.items()
        )

    def applied_to(self, rules: Rules) -> Rules:
        timing, habits = ({each.key: each.value for each in s} for s in (self.timing, self.habits))
        return rules.model_copy(update={"timing": Timing(**timing), "habits": Habits(**habits)})


def suggest(handling: Handling, rules: Rules, faulty: Collection[Spot]) -> Suggestion:
    """Sensors that are `faulty` will be seen to, so the table is not tuned to them."""
    return Suggestion(
        _whole(rules.timing, _timing(handling, rules.timing)),
        _whole(rules.habits, _habits(handling, rules.habits, faulty)),
    )


def _whole(in_force: Timing | Habits, measured: Iterator[Setting]) -> list[Setting]:
    """In the order of the settings file, with any that no trial measures as it is."""
    found = {setting.key: setting for setting in measured}
    return [found.get(key) or Setting(key, "", 0, None, value) for key, value in in_force]


def _timing(seen: Handling, in_force: Timing) -> Iterator[Setting]:
    shipped = Timing()

    def fit(
        key: str, habit: str, times_ms: list[int], share: float, room: float, least: float
    ) -> Setting:
        """`room` times what that `share` are within, and at `least` so much of what is shipped."""
        default = getattr(shipped, key)
        if len(times_ms) < _FEWEST_SEEN:
            return Setting(key, habit, len(times_ms), None, max(default, getattr(in_force, key)))
        within_ms = sorted(times_ms)[ceil(share * len(times_ms)) - 1]
        value = min(_LONGEST_MS, 50 * ceil(max(room * within_ms, least * default) / 50))
        return Setting(key, habit, len(times_ms), within_ms, value)

    # These tell one thing from another, so they follow a quick table down.
    passing = [ms for ms in seen.strays_ms if ms < _PASSING_MS]
    brush = fit("brush_ms", "9 in 10 sleeves pass within", passing, 0.9, 1.1, 0.5)
    restack = fit("restack_ms", "8 in 10 restacks end within", seen.restacks_ms, 0.8, 1.5, 0.5)
    yield from (brush, restack)
    yield fit("carry_ms", "9 in 10 packets land within", seen.carries_ms, 0.9, 1.1, 0.5)
    # These are waits for what is rare, of which a trial sees too little to shorten them.
    yield fit("rest_ms", "19 in 20 strays go within", seen.strays_ms, 0.95, 1.25, 1)
    yield fit("linger_ms", "99 in 100 strays go within", seen.strays_ms, 0.99, 1.5, 1)
    yield fit("landing_ms", "99 in 100 packets land within", seen.carries_ms, 0.99, 1.25, 1)
    yield fit("up_card_ms", "99 in 100 sixth cards come within", seen.up_cards_ms, 0.99, 2, 1)
    yield fit("stall_ms", "999 in 1,000 pauses end within", seen.pauses_ms, 0.999, 3, 1)
    press_ms = max(shipped.press_ms, _PRESS_WAITS * max(brush.value, restack.value))
    yield Setting("press_ms", "Follows from restack_ms", 0, None, min(press_ms, _LONGEST_MS))


def _habits(seen: Handling, in_force: Habits, faulty: Collection[Spot]) -> Iterator[Setting]:
    def percent(key: str, habit: str, share: Share) -> Setting:
        if share.of < _FEWEST_SEEN:
            return Setting(key, habit, share.of, None, getattr(in_force, key))
        # The next dealer or player may have a habit that none of these had, or lack one.
        assumed = getattr(Habits(), key)
        measured = round(100 * share.times / share.of)
        return Setting(key, habit, share.of, measured, round((3 * measured + assumed) / 4))

    def one_in(key: str, habit: str, times: int, within: int, most: int) -> Setting:
        assumed = getattr(Habits(), key)
        if max(times, within / assumed) < _FEWEST_RARE:
            return Setting(key, habit, times, None, getattr(in_force, key))
        # So few are seen that the shipped figure is counted in, as if it had been seen as often.
        value = (within + _FEWEST_RARE * assumed) / (times + _FEWEST_RARE)
        rounded = min(most, int(float(f"{value:.2g}")))
        return Setting(key, habit, times, within // times if times else None, rounded)

    yield percent("two_handed_percent", "Deals with a packet taken early", seen.two_handed)
    yield percent("slide_percent", "Packets slid over a neighbour", seen.slid)
    yield percent("quick_lift_percent", "Hands lifted as they land", seen.lifted_at_once)
    yield percent("put_back_percent", "Lifted hands put back", seen.put_back)
    stay = Share(sum(ms >= _PASSING_MS for ms in seen.strays_ms), len(seen.strays_ms))
    yield percent("linger_percent", "Strays that stay for seconds", stay)
    cards = [s for at, s in seen.sensors.items() if at.use == Area.CARDS and at not in faulty]
    missed, due = sum(s.missed for s in cards), sum(s.due for s in cards)
    yield one_in("miss_one_in", "Packets for each one missed", missed, due, _MOST_PACKETS)
    strays, bare_ms = sum(s.strays for s in cards), sum(s.bare_ms for s in cards)
    yield one_in("stray_every_ms", "Between strays on a card spot", strays, bare_ms, _LONGEST_MS)

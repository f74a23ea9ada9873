"""The order's inference alone, on a full table whose card spots never rest."""

import gc
import random
import time
from collections.abc import Iterator
from itertools import accumulate

from upcard.round.checks.weighing import CLOSE
from upcard.round.places import Place
from upcard.round.rules import Habits, Timing
from upcard.round.state import Sight, Take, Touch
from upcard.round.stories.costs import Scales
from upcard.round.stories.doubt import doubts, first_to_ask
from upcard.round.stories.evidence import Evidence
from upcard.round.stories.search import Search
from upcard_sim.campaigns.bench.gauges import Measurements, percentile

TOUCHES = 200
POLL_MS = 60
PLACES = (*(place for place in Place if place.seat), Place.DEALER)
_HABITS, _TIMING = Habits(), Timing()


def measure(seconds: float) -> Measurements:
    rng, took_ms, cut_short = random.Random(1), list[float](), 0
    gc.freeze()  # As `upcard run` does.
    end_s = time.monotonic() + seconds
    while time.monotonic() < end_s:
        evidence = _restless_deal(rng)
        began_s = time.perf_counter()
        cut_short += not _infer(evidence)
        took_ms.append((time.perf_counter() - began_s) * 1000)
    return {
        "deals": len(took_ms),
        "touches": TOUCHES,
        "p50_ms": percentile(took_ms, 50),
        "p99_ms": percentile(took_ms, 99),
        "cut_short_percent": 100 * cut_short / len(took_ms),
    }


def _infer(evidence: Evidence) -> bool:
    """From the evidence to the hand that is asked for. False if the search met its bound."""
    search = Search(evidence, Scales(evidence, _HABITS, _TIMING))
    planned, close = search.story_of(PLACES), search.within(CLOSE)
    first_to_ask(doubts(planned or close.found[0], close, evidence), PLACES)
    return close.whole


def _restless_deal(rng: random.Random) -> Evidence:
    """Half are dealt in a random order. The other touches fall in 10 s to 10 minutes."""
    taken = list(accumulate(rng.randint(500, 2000) for _ in range(len(PLACES) + 2)))
    takes = tuple(Take(ms, ms, stub=ms == taken[-1]) for ms in taken)
    served = rng.sample(PLACES, len(PLACES)) if rng.random() < 0.5 else PLACES
    now_ms = taken[-1] + round(10_000 * 60 ** rng.random())
    touches = [
        touch
        for place, taken_ms in zip(served, taken, strict=False)
        for touch in _touches(place, taken_ms + rng.randint(300, 1500), now_ms, rng)
    ]
    touches.sort(key=lambda touch: touch.began.at_ms)
    return Evidence(PLACES, 2, takes, len(PLACES) + 1, tuple(touches), frozenset(), {}, now_ms)


def _touches(place: Place, landed_ms: int, now_ms: int, rng: random.Random) -> Iterator[Touch]:
    others = rng.sample(range(0, now_ms, POLL_MS * 2), TOUCHES // len(PLACES) - 1)
    begins = sorted([landed_ms, *others])
    for began_ms, next_ms in zip(begins, [*begins[1:], now_ms], strict=True):
        ended_ms = min(next_ms, began_ms + POLL_MS + round(rng.expovariate(1 / 1500)))
        began = Sight(True, began_ms - POLL_MS, began_ms)
        yield Touch(place, began, Sight(False, ended_ms - POLL_MS, ended_ms))

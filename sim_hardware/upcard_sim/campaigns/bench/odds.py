"""`upcard odds` on both games with an empty cache, and again after a change to a side bet."""

import time
import tomllib
from pathlib import Path
from statistics import median

from upcard.game.library import SHIPPED
from upcard_sim.campaigns.bench.gauges import Measurements, scratch, upcard_s
from upcard_sim.rig.settings_files import merged, write_toml

# Each changes a line's odds, and adds a line.
CHANGES = {
    "four-card-poker": {"bad_beat": {"pays": {"flush": 20, "four_aces": 50_000}}},
    "crazy-4-poker": {"queens_up": {"pays": {"flush": 5, "pair_of_jacks": 1}}},
}


def measure(seconds: float, *, games: tuple[str, ...] = tuple(CHANGES)) -> Measurements:
    cold_s: dict[str, list[float]] = {game: [] for game in games}
    changed_s: dict[str, list[float]] = {game: [] for game in games}
    end_s = time.monotonic() + seconds
    with scratch() as folder:
        for game in games:
            rules = tomllib.loads((SHIPPED / f"{game}.toml").read_text(encoding="utf-8"))
            write_toml(folder / f"{game}.toml", merged(rules, CHANGES[game]))
        # Not timed: it leaves the bytecode that an installation would have.
        _odds_s(games[-1], folder)
        while not cold_s[games[0]] or time.monotonic() < end_s:
            for game in games:
                with scratch() as cache:
                    cold_s[game].append(_odds_s(game, cache))
                    changed_s[game].append(_odds_s(folder / f"{game}.toml", cache))
    each = {f"{game.replace('-', '_')}_s": median(cold_s[game]) for game in games}
    cold, changed = sum(each.values()), [median(times) for times in changed_s.values()]
    return {
        "runs": len(cold_s[games[0]]),
        **each,
        "cold_s": cold,
        "side_bet_s": max(changed),
        "side_bet_ratio": sum(changed) / cold,
    }


def _odds_s(game: str | Path, cache: Path) -> float:
    return upcard_s("odds", game, XDG_CACHE_HOME=str(cache))

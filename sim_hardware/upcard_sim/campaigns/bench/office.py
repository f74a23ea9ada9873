"""Finding a round and opening it, on the pages of a small office and of one ten times as large."""

import asyncio
import contextlib
import html
import itertools
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import aiohttp

from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench.gauges import Measurements, percentile
from upcard_sim.campaigns.bench.histories import long_office
from upcard_sim.campaigns.bench.histories.long_office import (
    STRETCH_MS,
    Recording,
    dealer_at,
    table_id,
)
from upcard_sim.floor import EPOCH_MS
from upcard_sim.rig.office import Office, open_office
from upcard_sim.rig.staff import AUDITOR_1, DEALER_1
from upcard_sim.runtime.processes import is_listening, start_upcard
from upcard_sim.world.mistakes import MISTAKES

ROUNDS = 200_000

_BEGAN = datetime.fromtimestamp(EPOCH_MS / 1000, UTC)
_ROUND_LINK = re.compile(r'<a href="(/rounds/[^"]+)">Round (\d+)</a>')

Query = dict[str, str | int]


@dataclass
class _Store:
    """`times_ms` has each search's samples."""

    office: Office
    rounds_a_table: int
    times_ms: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


def measure(
    seconds: float,
    folder: Path,
    *,
    in_postgres: bool = False,
    rounds: int = ROUNDS,
    tables: Sequence[Recording] = long_office.FORTY_TABLES,
    on_built: Callable[[int, int], None] = lambda done, of: None,
) -> Measurements:
    """Whatever `folder` holds of an earlier build is used."""
    many = rounds // len(tables)
    few = max(many // 10, 4 * CHECKPOINT_ROUNDS)
    # Both end as far past a checkpoint, since that decides what their newest rounds cost.
    many += (few - many) % CHECKPOINT_ROUNDS
    with contextlib.ExitStack() as closing:

        def store(name: str, rounds_a_table: int) -> _Store:
            where = folder / f"{'postgres' if in_postgres else 'sqlite'}-{name}"
            opened = open_office(where, in_postgres=in_postgres, keeps_postgres=True)
            return _Store(closing.enter_context(opened), rounds_a_table)

        small, large = stores = store("small", few), store("large", many)
        sizes = {each.office.path: each.rounds_a_table for each in stores}
        long_office.build(sizes, tables, folder / "recordings", on_built)
        for each in stores:
            closing.enter_context(_served(each.office))
        asyncio.run(_search_in_turn(stores, tables, seconds))
    figures: Measurements = {"rounds": many * len(tables), "small_rounds": few * len(tables)}
    for name, times_ms in large.times_ms.items():
        figures[f"{name}_ms"] = median(times_ms)
        figures[f"{name}_ratio"] = median(times_ms) / median(small.times_ms[name])
    opened = [name for name in large.times_ms if not name.startswith("no_")]
    every = [ms for times_ms in large.times_ms.values() for ms in times_ms]
    return figures | {
        "searches": len(every),
        "p50_ms": percentile(every, 50),
        "p99_ms": percentile(every, 99),
        "worst_ratio": max(figures[f"{name}_ratio"] for name in opened),
    }


def searches(tables: Sequence[Recording], last: int, luck: random.Random) -> dict[str, Query]:
    """By name. One that begins with `no_` finds nothing, though each of its conditions is met.

    `last` is each table's last round. The same `luck` asks two stores for rounds that cost alike.
    """

    def table_with(wanted: Callable[[Recording], object]) -> str:
        return table_id(luck.choice([n for n, each in enumerate(tables, 1) if wanted(each)]))

    def number(share: float) -> int:
        """So far through the repeats."""
        turn = 2 + int(share * (last // CHECKPOINT_ROUNDS - 2))
        return turn * CHECKPOINT_ROUNDS + luck.randint(1, CHECKPOINT_ROUNDS)

    def two_hours(share: float) -> Query:
        until = _BEGAN + number(share) // CHECKPOINT_ROUNDS * timedelta(milliseconds=STRETCH_MS)
        ends = {"since": until - timedelta(hours=2), "until": until}
        return {name: f"{at:%Y-%m-%d %H:%M}" for name, at in ends.items()}

    dealer, usual = dealer_at(len(tables), 1), tables[-1]
    its_table, full = table_id(len(tables)), table_with(lambda each: each.full)
    rare = luck.choice([each.rare_mistake for each in tables if each.rare_mistake])
    tidy = table_with(lambda each: not each.mistake)
    return {
        "newest": {},
        "table": {"table": table_with(lambda each: True)},
        "seat": {"seat": luck.choice(luck.choice(tables).seats)},
        "dealer": {"dealer": luck.choice((dealer.id, dealer.name))},
        "former_dealer": {"dealer": DEALER_1.person.id},
        "old_number": {"table": table_with(lambda each: True), "number": number(0)},
        "any_number": {"number": number(luck.random())},
        "full_table": {"table": full, "number": number(luck.random())},
        "first_day": {"table": its_table, "day": f"{_BEGAN:%Y-%m-%d}"},
        "old_hours": two_hours(0),
        "any_hours": two_hours(luck.random()),
        "any_deviation": {"deviation": "any"},
        "common_deviation": {"deviation": _code_of(usual.mistake)},
        "rare_deviation": {"deviation": _code_of(rare)},
        "void": {"outcome": "void"},
        "any_award": {"award": "1"},
        "jackpot": {"award": "9,000"},
        "all_at_once": {
            "table": its_table,
            "seat": usual.seats[0],
            "dealer": dealer.id,
            "deviation": _code_of(usual.mistake),
            "day": f"{_BEGAN:%Y-%m-%d}",
        },
        "rare_together": {"table": tidy, "deviation": "any"},
        "no_such_dealer": {"dealer": "nobody", "deviation": "any", "seat": 3},
        "no_dealer_there": {"table": its_table, "dealer": dealer_at(len(tables) + 10, 1).id},
        "no_void_there": {"table": tidy, "outcome": "void"},
        "no_bet_there": {"table": its_table, "seat": min({*range(1, 8)} - {*usual.seats})},
    }


def _code_of(mistake: str | None) -> str:
    made = MISTAKES[mistake or ""]
    return (*made.codes, made.name)[0]


@contextlib.contextmanager
def _served(office: Office) -> Iterator[None]:
    with start_upcard("office", office.path, log=office.path.with_suffix(".log")) as server:
        server.wait_until(lambda: is_listening(office.settings.office.port))
        yield


async def _search_in_turn(
    stores: Sequence[_Store], tables: Sequence[Recording], seconds: float
) -> None:
    """Each server's first search loads its templates, and is not counted."""
    jar, headers = aiohttp.CookieJar(unsafe=True), {"Accept": "text/html"}
    async with aiohttp.ClientSession(cookie_jar=jar, headers=headers, raise_for_status=True) as web:
        for url in (store.office.url for store in stores):
            typed = {"staff": AUDITOR_1.id, "pin": AUDITOR_1.pin}
            await web.post(f"{url}/sign-in?next=/rounds", data=typed, headers={"Origin": url})
            await _find_and_open(web, url, "newest", {}, 0)
        end_s = time.monotonic() + seconds
        for turn in itertools.count():
            asked = [searches(tables, s.rounds_a_table, random.Random(turn)) for s in stores]
            for name in asked[0]:
                place = random.Random(f"{turn}/{name}").random()
                for store, queries in zip(stores, asked, strict=True):
                    began_s = time.perf_counter()
                    await _find_and_open(web, store.office.url, name, queries[name], place)
                    store.times_ms[name].append(1000 * (time.perf_counter() - began_s))
            if time.monotonic() > end_s:
                return


async def _find_and_open(
    web: aiohttp.ClientSession, url: str, name: str, query: Query, place: float
) -> None:
    """Opens the round that is so far down the list."""
    async with web.get(f"{url}/rounds", params=query) as answer:
        found = _ROUND_LINK.findall(await answer.text())
    if bool(found) == name.startswith("no_"):
        raise UserError(f"{answer.url} lists {len(found)} rounds, which is wrong.")
    if found:
        link, number = found[int(place * len(found))]
        async with web.get(url + html.unescape(link)) as answer:
            if not re.search(rf"<h1>Round {number}\b", await answer.text()):
                raise UserError(f"{answer.url} does not tell round {number}.")

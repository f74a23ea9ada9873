"""An office of any size: forty tables' journals, which go in by the office's own intake.

Each journal repeats a stretch that was really played, under one dealer after another. What is rare
happens only before the repeats begin, where a search from the newest round reaches it last. All of
it follows from the recordings, so a build that was stopped goes on from where it had come to.
"""

import logging
import random
import shutil
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256
from itertools import count, islice, repeat, takewhile
from multiprocessing import get_context
from pathlib import Path

from upcard.contract.base import Person
from upcard.contract.office import MAX_PARCEL_RECORDS, JournalParcel
from upcard.journal.records import NewRecord
from upcard.logs import configure_logging
from upcard.office.copies.intake import take_in
from upcard.office.copies.store import find_copies
from upcard.office.pcs import Pc
from upcard.office.settings import load_office
from upcard.office.store.database import Database
from upcard.office.store.schema import copies
from upcard.records.recipes import JOURNAL, journal_genesis
from upcard.round.events.table import DealerChanged
from upcard.table.batch import CHECKPOINT_ROUNDS
from upcard_sim import plans
from upcard_sim.campaigns.bench.histories.long_journal import SEATS, PlayedStretch
from upcard_sim.floor import virtual_floor
from upcard_sim.rig.shipped import FASTEST_PACE
from upcard_sim.rig.staff import DEALER_1
from upcard_sim.table import Table
from upcard_sim.virtual_time import run_virtual

# Dealers stay in their own pit of so many tables, and change with each stretch.
PIT_TABLES, PIT_DEALERS = 10, 23
STRETCH_MS = 30 * 60_000
# The tables take turns, so that their rows lie mixed as they would in use.
_ROUNDS_AT_A_TIME = 250

_FIRST_DEALER = DEALER_1.person.model_dump_json()
# The rounds of a recording's opening in which its rare things happen.
_JACKPOT_ROUND, _RARE_MISTAKE_ROUND = 2, 4
_MISTAKE_ROUND = CHECKPOINT_ROUNDS + 5


@dataclass(frozen=True)
class Recording:
    """`seats` have a player all day. Its `mistake` is made once in every stretch."""

    name: str
    rig: str
    seats: tuple[int, ...]
    game: str = "four-card-poker"
    mistake: str | None = None
    rare_mistake: str | None = None
    full: bool = False  # Every seat plays in every round, and people fidget.


# What each table repeats, from table 1.
FORTY_TABLES = (
    *[Recording("full", "standard", tuple(SEATS), mistake="wrong-pay-order", full=True)] * 2,
    *[Recording("voids", "standard", (1, 3, 6), mistake="top-card-as-sixth")] * 6,
    *[Recording("rfid", "rfid", (1, 3), rare_mistake="capped-bet")] * 4,
    *[Recording("crazy", "standard", (2, 4, 5), "crazy-4-poker", rare_mistake="missing-card")] * 8,
    *[Recording("basic", "basic", (2, 3, 4, 7), mistake="late-bet")] * 20,
)


def table_id(number: int) -> str:
    return f"table-{number}"


def dealer_at(table: int, turn: int) -> Person:
    pit, place = divmod(table - 1, PIT_TABLES)
    number = 2 + pit * PIT_DEALERS + (2 * place + turn) % PIT_DEALERS
    return Person(id=str(1000 + number), name=f"Dealer {number}", role="dealer")


def record(recording: Recording, folder: Path) -> Path:
    """Its journal, which is played only if `folder` lacks it."""
    kept, unfinished = folder / recording.name, folder / f"{recording.name}.unfinished"
    if not kept.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        run_virtual(_play(recording, unfinished))
        unfinished.rename(kept)
    return kept / f"{recording.name}.journal.sqlite"


async def _play(recording: Recording, folder: Path) -> None:
    luck, rig = random.Random(recording.name), recording.rig
    async with virtual_floor(folder, keep_log=False) as floor:
        await floor.add_pool(recording.game)
        seats = 3 if rig == "rfid" else 7
        table = await floor.add_table(
            recording.name, game=recording.game, rig=rig, seats=seats, pace=FASTEST_PACE[rig]
        )
        for number in range(1, 2 * CHECKPOINT_ROUNDS + 1):
            await table.play(_plan(recording, table, number, luck))


def _plan(recording: Recording, table: Table, number: int, luck: random.Random) -> plans.RoundPlan:
    rules = table.settings.rules
    mistake = {_RARE_MISTAKE_ROUND: recording.rare_mistake, _MISTAKE_ROUND: recording.mistake}
    plan = plans.RoundPlan(mistake=mistake.get(number), noise=recording.full)
    plan.quick = not (recording.full or plan.mistake)
    # Sitting out only every other round, nobody's session ends.
    seats = recording.seats
    for seat in seats if recording.full or plan.mistake else seats[number % 2 :: 2]:
        ante = luck.choice((5, 10, 25))
        bets = dict.fromkeys(("ante", *rules.game.equal_to_ante), 100 * ante)
        plan.seats[seat] = player = plans.SeatPlan({str(bet): c for bet, c in bets.items()})
        # Nothing may be owed to the pool across a checkpoint.
        if rules.game.progressive and number % CHECKPOINT_ROUNDS and luck.random() < 0.25:
            player.bets["progressive"] = rules.game.progressive.stake
    if number == _JACKPOT_ROUND and rules.game.progressive:
        player.bets["progressive"] = rules.game.progressive.stake
        player.hand, player.play = "royal-flush", 1
    return plan


def build(
    offices: Mapping[Path, int],
    tables: Sequence[Recording],
    folder: Path,
    on_built: Callable[[int, int], None],
) -> None:
    """Gives each office so many rounds of each table, on every core.

    The recordings are kept in `folder`. `on_built` is told how many rounds are in, and of how many.
    """
    folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_begin_worker) as workers:
        try:
            kinds = [*dict.fromkeys(tables)]
            journals = dict(zip(kinds, workers.map(record, kinds, repeat(folder)), strict=True))
            built, due = 0, sum(offices.values()) * len(tables)
            for office, rounds in offices.items():
                for done in range(0, rounds, _ROUNDS_AT_A_TIME):
                    reached = min(done + _ROUNDS_AT_A_TIME, rounds)
                    sends = partial(send, office, reached)
                    for _ in workers.map(sends, [journals[kind] for kind in tables], count(1)):
                        on_built(built := built + reached - done, due)
        finally:
            workers.shutdown(cancel_futures=True)


def _begin_worker() -> None:
    # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging(logging.ERROR)


def send(office: Path, rounds: int, journal: Path, table: int) -> None:
    """Brings the office's copy of this table's journal up to so many rounds."""
    pc = Pc("table", table_id(table))
    log = sha256(pc.id.encode()).hexdigest()[:16]
    base = journal_genesis(pc.id, log)
    with Database(load_office(office)) as database:
        with database.reading() as connection:
            head = next((each.head for each in find_copies(connection, copies.c.log == log)), base)
        records = _records(_stretch_in(journal), table, after=head[0])
        wanted = takewhile(lambda each: each.round <= rounds, records)
        columns = (each.columns(seq) for seq, each in enumerate(wanted, head[0] + 1))
        hashed = JOURNAL.hashed(head, columns)
        while batch := tuple(islice(hashed, MAX_PARCEL_RECORDS)):
            parcel = JournalParcel(
                owner=pc.id, journal=log, salt=log.encode(), base=base, after=head, records=batch
            )
            take_in(database, pc, parcel)
            head = batch[-1][0], batch[-1][-1]


_stretch_in = cache(PlayedStretch)


def _records(stretch: PlayedStretch, table: int, after: int) -> Iterator[NewRecord]:
    """Without end. Each table is a little later than the one before."""
    offset_ms = table * 20_000
    for r in stretch.opening[after:]:
        yield NewRecord(r.at_ms + offset_ms, r.round, r.kind, r.body)
    past = max(0, after - len(stretch.opening))
    turns, skipped = divmod(past, len(_turn(stretch, table, 1, offset_ms)))
    for turn in count(turns + 1):
        yield from _turn(stretch, table, turn, offset_ms)[skipped:]
        skipped = 0


def _turn(stretch: PlayedStretch, table: int, turn: int, offset_ms: int) -> list[NewRecord]:
    dealer = dealer_at(table, turn)
    named, change = dealer.model_dump_json(), DealerChanged(dealer=dealer)
    records = stretch.again(turn, offset_ms + turn * STRETCH_MS)
    return [
        replace(records[0], kind=change.kind, body=change.dump()),
        *(
            replace(r, body=r.body.replace(_FIRST_DEALER, named)) if _FIRST_DEALER in r.body else r
            for r in records
        ),
    ]

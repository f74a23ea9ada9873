"""The measuring, in shares that each give the same result in any process."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from upcard.audit.leads.dealt import Dealt
from upcard.audit.leads.search import Search, bar_for
from upcard.game.library import load_game
from upcard.game.rules import Game
from upcard_sim.campaigns.leads import pit
from upcard_sim.people.strategies import HONEST, Cheat, Deal, Strategy, lucky_deal

GAMES = ("four-card-poker", "crazy-4-poker")
TABLES = 40
TARGET_ROUNDS = 60
LUCKY_ROUNDS = 200
PATIENCE_ROUNDS = 1500
# The sessions that a cheat is looked for among: those of one table, or of a day of 40.
CROWDS = {"table": 7, "floor": 3000}

WHOLE_HAND = "all cards, every hand"
PARTLY: dict[str, Strategy] = {
    "all cards, 1 hand in 2": Cheat(None, 1 / 2),
    "all cards, 1 hand in 4": Cheat(None, 1 / 4),
    "two cards, every hand": Cheat(2),
    "two cards, 1 hand in 2": Cheat(2, 1 / 2),
    "one card, every hand": Cheat(1),
    "one card, 1 hand in 2": Cheat(1, 1 / 2),
}

Trial = Literal["day", "lucky", "whole", "partly"]


class Share(NamedTuple):
    trial: Trial
    game: str
    seed: str


class Session(NamedTuple):
    """`needed` are the rounds until it was a lead in each of CROWDS, if it ever was."""

    sort: str
    rounds: int
    evidence: float
    needed: dict[str, int | None]


@dataclass(frozen=True)
class Outcome:
    """`leads` are those of every kind that the search showed."""

    share: Share
    sessions: list[Session]
    leads: int


def work(share: Share) -> list[Outcome]:
    search = Search()
    for dealt in _rounds(share.trial, load_game(share.game), random.Random(share.seed)):
        search.add(dealt)
    sessions = []
    for session, evidence in search.sessions():
        reached = {
            name: (evidence >= bar_for(crowd)).nonzero()[0] for name, crowd in CROWDS.items()
        }
        needed = {name: int(at[0]) + 1 if len(at) else None for name, at in reached.items()}
        sort = session.rpartition(" ")[0]
        sessions.append(Session(sort, len(evidence), float(evidence.max()), needed))
    return [Outcome(share, sessions, len(search.findings().leads) if share.trial == "day" else 0)]


def _rounds(trial: Trial, game: Game, rng: random.Random) -> Iterable[Dealt]:
    """No stakes are known of a cheat, or of a lucky player."""
    match trial:
        case "day":
            return pit.honest_day(game, TABLES, pit.ROUNDS_A_DAY, rng)
        case "lucky":
            guests = _seated({"lucky": rng.choice([*HONEST.values()])}, rng)
            deals = (
                lucky_deal(game, [*guests], next(iter(guests)), rng) for _ in range(LUCKY_ROUNDS)
            )
            return (pit.played(deal, guests, number, rng) for number, deal in enumerate(deals, 1))
        case "whole":
            return _stay(game, _seated({WHOLE_HAND: Cheat()}, rng), TARGET_ROUNDS, rng)
        case "partly":
            return _stay(game, _seated(PARTLY, rng), PATIENCE_ROUNDS, rng)


def _seated(watched: dict[str, Strategy], rng: random.Random) -> dict[int, pit.Guest]:
    """These first, and then any number of neighbours, whose sessions are not counted."""
    seats = rng.sample(pit.SEATS, rng.randint(len(watched), len(pit.SEATS)))
    people = [*watched.items(), *[("", HONEST["best"])] * len(seats)]
    return {
        seat: pit.Guest(strategy, f"{sort} {seat}")
        for seat, (sort, strategy) in zip(seats, people, strict=False)
    }


def _stay(
    game: Game, guests: dict[int, pit.Guest], rounds: int, rng: random.Random
) -> Iterator[Dealt]:
    for number in range(1, rounds + 1):
        yield pit.played(Deal.shuffled(game, [*guests], rng), guests, number, rng)

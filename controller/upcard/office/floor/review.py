"""What two people are shown of a change to what tables pay."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from upcard.contract.base import Model
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.rules import Game
from upcard.game.wording import bet_title, listed
from upcard.odds.edges import house_edges
from upcard.odds.progressive import ProgressiveOdds
from upcard.office.floor.checks import Fault, Unsound, some_of
from upcard.office.floor.edits import pays_by
from upcard.office.floor.history import differences
from upcard.office.floor.keys import GAME, PLAYER_EDGE, POOL, TEXT
from upcard.office.floor.state import LIMITS, SETTINGS, Floor, game_in
from upcard.office.floor.versions import Subject
from upcard.round.differences import NONE, Difference

# The office knows no pool's seed. Between them, these two show a change to any prize.
_METERS = (0, 100_000_00)


class Swap(NamedTuple):
    """One game's file in place of another's, at these tables. `old` is empty for a new one."""

    old: str
    new: str
    tables: tuple[str, ...]


class Changes(NamedTuple):
    of: str
    differences: tuple[Difference, ...]


class Review(Model):
    """It follows from the floor before and after, so it can be made again to see if it holds."""

    changes: tuple[Changes, ...]
    swaps: tuple[Swap, ...]
    warnings: tuple[str, ...]


class Edges(NamedTuple):
    """The house edge of each bet in one swap."""

    title: str
    tables: tuple[str, ...]
    bets: tuple[Difference, ...]


def review_of(old: Floor, new: Floor) -> Review:
    swaps = _swaps(old, new)
    changes = (*_changes(old, new), *_other_games(swaps))
    return Review(changes=changes, swaps=swaps, warnings=tuple(_pools(old, new)))


def _changes(old: Floor, new: Floor) -> Iterator[Changes]:
    """Tables that change alike are told together."""
    floors = {**old[LIMITS], **old[SETTINGS]}
    games = (Subject("game", name) for name in new.games)
    alike: dict[tuple[Difference, ...], list[str]] = {}
    for subject in (*games, *(Subject("table", id) for id in new.tables)):
        if old[subject] != new[subject]:
            found = tuple(differences(subject, old[subject], new[subject], floors))
            if subject.kind == "table":
                alike.setdefault(found, []).append(subject.name)
            else:
                yield Changes(f"Game {subject.name}", found)
    for found, ids in alike.items():
        yield Changes(f"{'Tables' if ids[1:] else 'Table'} {listed(ids)}", found)


def _swaps(old: Floor, new: Floor) -> tuple[Swap, ...]:
    edited = ((old.games.get(name, ""), text) for name, text in new.games.items())
    found: dict[tuple[str, str], list[str]] = {each: [] for each in edited if each[0] != each[1]}
    for id in new.tables:
        was, now = pays_by(old, id), pays_by(new, id)
        if now and was != now:
            found.setdefault((was[0] if was else "", now[0]), []).append(id)
    return tuple(Swap(*games, tuple(ids)) for games, ids in found.items())


def _other_games(swaps: tuple[Swap, ...]) -> Iterator[Changes]:
    for swap in swaps:
        if swap.old and game_in(swap.old).name != game_in(swap.new).name:
            found = differences(Subject("game"), {TEXT: swap.old}, {TEXT: swap.new}, {})
            yield Changes(_title(swap), tuple(found))


def _pools(old: Floor, new: Floor) -> Iterator[str]:
    def terms(floor: Floor, id: str) -> object:
        table = floor.tables.get(id, {})
        return POOL in table and (table[POOL], floor.game(table[GAME]).progressive_terms())

    moved: dict[str, list[str]] = {}
    for id, table in new.tables.items():
        if POOL in table and terms(old, id) != terms(new, id):
            moved.setdefault(table[POOL], []).append(id)
    for pool, ids in moved.items():
        yield (
            f"Pool {pool} needs the same progressive stake, prizes and envy, or it will refuse the "
            f"bet at {some_of(ids)}. The office does not change a pool. Give the pool this game's "
            "file, and run `upcard meter pool.toml --apply` on its PC."
        )


def edges_of(review: Review, new: Floor, cache: Path) -> tuple[Edges, ...]:
    """Blocks for as long as the odds worker takes. Raises `Unsound` as a table would."""
    found = []
    for swap in review.swaps:
        was = _edges(game_in(swap.old), cache) if swap.old else {}
        now = _edges(game := game_in(swap.new), cache)
        strict = tuple(id for id in swap.tables if new.tables[id].get(PLAYER_EDGE) != "true")
        for bet, edge in now.items():
            if edge < 0 and strict:
                cause = f"the player has an edge of {float(-edge):.4%} on {bet}."
                remedy = "Correct the game, or set allow_player_edge there if that is meant."
                raise Unsound(Fault(GAME, f"{cause} {remedy}", strict))
        was |= _progressive(game_in(swap.old)) if swap.old else {}
        now |= _progressive(game)
        bets = (Difference(bet, _exact(was.get(bet)), _exact(now.get(bet))) for bet in now | was)
        found.append(Edges(_title(swap), swap.tables, tuple(bets)))
    return tuple(found)


def _edges(game: Game, cache: Path) -> dict[str, Fraction]:
    base = listed(map(bet_title, game.required_bets))
    found = house_edges(game, seed_cents=None, cache_dir=cache).items()
    return {base if bet == Bet.ANTE else bet_title(bet): it for bet, it in found if not bet.pooled}


def _progressive(game: Game) -> dict[str, Fraction]:
    if game.progressive is None:
        return {}
    odds = ProgressiveOdds(game.progressive)
    title = "Progressive, for one bettor, with the meter at {}"
    return {title.format(format_money(meter)): odds.house_edge(meter, 1) for meter in _METERS}


def _exact(edge: Fraction | None) -> str:
    return NONE if edge is None else f"{float(edge):.4%} ({edge})"


def _title(swap: Swap) -> str:
    names = dict.fromkeys(game_in(text).name for text in (swap.new, swap.old) if text)
    return " in place of ".join(names)

"""Each bet's house edge, for deciding whether a table may open. This module stays light.

Edges are looked up by a digest of the rules that they depend on: among those shipped, then in a
cache folder. Failing that, a subprocess computes them, so that NumPy never enters this one.
"""

import contextlib
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

from upcard.game.bets import Bet
from upcard.game.rules import Game
from upcard.odds.cache_files import CacheFile, rules_that_count
from upcard.odds.progressive import ProgressiveOdds
from upcard_config.errors import UserError

SHIPPED_EDGES = Path(__file__).parent / "shipped"

_TIMEOUT_S = 900


def house_edges(
    game: Game, *, seed_cents: int | None, cache_dir: Path | None, players: int = 1
) -> dict[Bet, Fraction]:
    """A negative edge favours the player. The Ante's is the base game, per Ante, with best play.

    The progressive is judged at its seed, with the envy that `players` bettors earn each other.
    """
    edges = _read(SHIPPED_EDGES, game) or (cache_dir and _read(cache_dir, game))
    if not edges:
        edges = _compute(game)
        if cache_dir:
            # A cache that cannot be written only costs time at the next start.
            with contextlib.suppress(OSError):
                write_edges(cache_dir, game, edges)
    if game.progressive:
        odds = ProgressiveOdds(game.progressive)
        edges[Bet.PROGRESSIVE] = odds.house_edge(seed_cents or 0, players)
    return edges


def write_edges(folder: Path, game: Game, edges: dict[Bet, Fraction]) -> None:
    _file(folder, game).write({bet: str(edge) for bet, edge in edges.items()})


def _read(folder: Path, game: Game) -> dict[Bet, Fraction] | None:
    stored = _file(folder, game).read()
    return {Bet(bet): Fraction(edge) for bet, edge in stored.items()} if stored else None


def _compute(game: Game) -> dict[Bet, Fraction]:
    try:
        output = subprocess.run(
            [sys.executable, "-P", "-m", "upcard.odds.worker"],
            input=game.model_dump_json().encode(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            check=True,
        ).stdout
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip().splitlines()
        raise _failure(game, said[-1] if said else f"exit status {error.returncode}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _failure(game, str(error)) from None
    return {Bet(bet): Fraction(edge) for bet, edge in json.loads(output).items()}


def _failure(game: Game, cause: str) -> UserError:
    return UserError(
        f"The house edges of {game.name} could not be computed: {cause}. Check that NumPy is "
        "installed and that 400 MiB of memory is free, and try `upcard odds` on the game file."
    )


def _file(folder: Path, game: Game) -> CacheFile:
    return CacheFile(folder, "edges", rules_that_count(game))

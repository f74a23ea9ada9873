"""Keeps a table shut while one of its bets favours the player, or warns of a pool that does."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import structlog

from upcard.cli.pricing import price
from upcard.contract.pool import PoolTerms
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.rules import Game
from upcard.game.wording import bet_title, listed
from upcard.journal.reader import JournalReader
from upcard.odds.edges import house_edges
from upcard.odds.long_run_words import players_edge
from upcard.round.events.progressive import TermsTold
from upcard.round.rules import Rules
from upcard.table.settings import editions
from upcard.table.settings.file import TableSettings
from upcard.table.standing import skimmed
from upcard_config.errors import UserError
from upcard_config.reader import Key, SettingsError

_log = structlog.get_logger()


class Edge(NamedTuple):
    """The house's share of a bet. A negative one favours the player."""

    bet: Bet
    title: str
    share: Fraction

    def as_players(self) -> str:
        return f"an edge of {float(-self.share):.3%} on {self.title}"


def game_edges(
    game: Game, *, seed_cents: int | None = None, players: int = 1, cache_dir: Path | None = None
) -> list[Edge]:
    """Slow only the first time that a changed game is seen."""
    shares = house_edges(game, seed_cents=seed_cents, cache_dir=cache_dir, players=players)
    return [Edge(bet, _title(game, bet, seed_cents, players), each) for bet, each in shares.items()]


def table_edges(settings: TableSettings) -> list[Edge]:
    """The bets on offer. The progressive is judged at a full table, where envy costs the most."""
    rules = settings.rules
    edges = game_edges(
        rules.game,
        seed_cents=settings.pool_seed,
        players=rules.rig.seats,
        cache_dir=settings.data_dir / "odds",
    )
    return [edge for edge in edges if edge.bet in rules.offered]


def vet_edition(settings: TableSettings) -> None:
    """So that a command follows the edition that the running table would."""
    if settings.edition:
        require_house_edge(settings)


def require_house_edge(settings: TableSettings, told: bool | None = None) -> None:
    """Once its pool has `told` its terms, the progressive is judged by them, and only warned of."""
    if settings.allow_player_edge:
        return
    losing = [edge for edge in table_edges(settings) if edge.share < 0]
    if losing and (terms_told(settings) if told is None else told):
        losing = [edge for edge in losing if not edge.bet.pooled]
    refuse_player_edge(settings, losing)


def refuse_player_edge(settings: TableSettings, edges: Iterable[Edge]) -> None:
    faults = [_refusal(edge, settings.pool_seed) for edge in edges if edge.share < 0]
    if faults:
        file = editions.under(settings.edition, settings.source)
        raise SettingsError(file.problem(key, message) for key, message in faults)


def terms_told(settings: TableSettings) -> PoolTerms | None:
    """What the table's pool said as it last joined. A journal's faults are for others to name."""
    if Bet.PROGRESSIVE not in settings.rules.offered:
        return None
    try:
        with JournalReader(settings.journal_path) as journal:
            state = skimmed(journal, TermsTold.kind)
    except (UserError, ValueError, KeyError):
        return None
    return state.terms_of(settings.rules.pool)


def warn_of_edge(table: str, rules: Rules, terms: PoolTerms) -> None:
    """Terms that are in force can only be warned of: a floor that is running must not stop."""
    game = rules.game
    if game.progressive and (run := price(game, terms, rules.rig.seats)).may_favour_player:
        _log.warning("long-run", table=table, why=f"The progressive {players_edge(run)}.")


def _refusal(edge: Edge, seed_cents: int | None) -> tuple[Key, str]:
    cause = f"the player has {edge.as_players()}."
    override = "or set allow_player_edge = true under [table] if that is meant."
    if edge.bet.pooled and seed_cents:
        return ("progressive", "seed"), f"{cause} Lower the seed or the prizes, {override}"
    return ("table", "game"), f"{cause} Correct the game's rules, {override}"


def _title(game: Game, bet: Bet, seed_cents: int | None, players: int) -> str:
    if bet == Bet.ANTE:
        return listed(map(bet_title, (Bet.ANTE, Bet.PLAY, *game.equal_to_ante)))
    if bet.pooled:
        meter = "empty meter" if seed_cents is None else f"meter at {format_money(seed_cents)}"
        envy = "one bettor" if players == 1 else f"envy among {players} seats"
        return f"{bet_title(bet)} ({meter}, {envy})"
    return bet_title(bet)

"""Keeps a table shut while one of its bets favours the player."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from upcard.game.money import format_money
from upcard.game.rules import Game
from upcard.odds.edges import house_edges
from upcard.table.settings import TableSettings
from upcard.table.settings_wiring import offered_bets
from upcard_config.reader import SettingsError, SettingsFile


def table_edges(settings: TableSettings) -> dict[str, Fraction]:
    """The edge of each bet on offer. Slow only the first time that a changed game is seen."""
    edges = house_edges(
        settings.rules.game,
        seed_cents=settings.pool_seed,
        cache_dir=settings.data_dir / "odds",
        players=settings.rules.rig.seats,  # Envy costs the house most at a full table.
    )
    offered = offered_bets(settings.rules)
    return {bet: edge for bet, edge in edges.items() if bet in offered}


def require_house_edge(settings: TableSettings) -> None:
    if not settings.allow_player_edge:
        refuse_player_edge(settings, table_edges(settings))


def refuse_player_edge(settings: TableSettings, edges: Mapping[str, Fraction]) -> None:
    faults = list(_player_edges(settings, edges))
    if faults and not settings.allow_player_edge:
        file = SettingsFile(settings.path)
        raise SettingsError(file.problem(key, message) for key, message in faults)


def _player_edges(
    settings: TableSettings, edges: Mapping[str, Fraction]
) -> Iterator[tuple[tuple[str, str], str]]:
    override = "or set allow_player_edge = true under [table] if that is meant."
    for bet, edge in edges.items():
        if edge >= 0:
            continue
        name = edge_title(settings.rules.game, bet, settings.pool_seed)
        cause = f"the player has an edge of {percent(-edge)} on {name}."
        if bet == "progressive" and settings.pool_seed:
            yield ("progressive", "seed"), f"{cause} Lower the seed or the prizes, {override}"
        else:
            yield ("table", "game"), f"{cause} Correct the game's rules, {override}"


def edge_title(game: Game, bet: str, seed_cents: int | None) -> str:
    if bet == "ante":
        titles = [game.bet_title(each) for each in ("ante", "play", *game.equal_to_ante)]
        return f"{', '.join(titles[:-1])} and {titles[-1]}"
    if bet == "progressive":
        meter = "an empty meter" if seed_cents is None else f"a seed of {format_money(seed_cents)}"
        return f"{game.bet_title(bet)} at {meter}"
    return game.bet_title(bet)


def percent(fraction: Fraction) -> str:
    return f"{float(fraction):.3%}"

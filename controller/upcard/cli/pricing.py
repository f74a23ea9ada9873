"""Judges a progressive by its long-run return, for a pool and for the tables that join it."""

import click
import structlog

from upcard.contract.pool import PoolTerms
from upcard.game.bets import Bet
from upcard.game.rules import MAX_SEATS, Game
from upcard.journal.reader import JournalReader
from upcard.journal.records import CHECKPOINT
from upcard.odds.long_run import LongRun, long_run
from upcard.odds.long_run_words import USUAL_PACE, players_edge
from upcard.odds.progressive import ProgressiveOdds
from upcard.round.events.progressive import TermsTold
from upcard.round.rules import Rules
from upcard.round.state import State
from upcard.round.stored import load_event
from upcard.table.settings.file import TableSettings
from upcard_config.errors import UserError

_log = structlog.get_logger()

pace_option = click.option(
    "--pace",
    type=click.IntRange(1, 10**9),
    default=USUAL_PACE,
    show_default=True,
    metavar="BETS",
    help="Progressive bets an hour on the whole pool, for the time between hits.",
)
players_option = click.option(
    "--players",
    type=click.IntRange(1, MAX_SEATS),
    metavar="N",
    help="Progressive bettors in each round, for the long run.  [default: a full table]",
)


def price(game: Game, terms: PoolTerms, players: int | None = None) -> LongRun:
    if game.progressive is None:
        raise UserError(f"{game.name} has no progressive bet.")
    return long_run(ProgressiveOdds(game.progressive), terms, players or MAX_SEATS)


def terms_told(settings: TableSettings) -> PoolTerms | None:
    """What the table's pool said as it last joined. A journal's faults are for others to name."""
    if Bet.PROGRESSIVE not in settings.rules.offered:
        return None
    state = State()
    try:
        with JournalReader(settings.journal_path) as journal:
            start = journal.last_of(CHECKPOINT)
            kinds = (CHECKPOINT, TermsTold.kind)
            for record in journal.records(start.seq if start else 1, kinds=kinds):
                state = load_event(record.kind, record.body).apply(state)
    except (UserError, ValueError, KeyError):
        return None
    return state.terms_of(settings.rules.pool)


def warn_of_edge(table: str, rules: Rules, terms: PoolTerms) -> None:
    """Terms that are in force can only be warned of: a floor that is running must not stop."""
    game = rules.game
    if game.progressive and (run := price(game, terms, rules.rig.seats)).may_favour_player:
        _log.warning("long-run", table=table, why=f"The progressive {players_edge(run)}.")

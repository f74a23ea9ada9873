"""What `upcard odds` prints for the settings of a pool, or of a table that has joined one."""

import json

from upcard.cli.edges import terms_told
from upcard.cli.pricing import price
from upcard.odds.document import long_run_document
from upcard.odds.printing import long_run_text
from upcard.pool.settings.file import read_pool
from upcard.table.settings.file import read_table
from upcard_config.errors import UserError
from upcard_config.reader import SettingsFile


def long_run_of(file: SettingsFile, pace: int, players: int | None, as_json: bool) -> str:
    if file.has("table"):
        table = read_table(file)
        if (terms := terms_told(table)) is None:
            raise UserError(
                f"{file.path}: no pool has told this table its terms. Give the pool's file, or for "
                "the other bets the game."
            )
        run = price(table.rules.game, terms, players or table.rules.rig.seats)
        pool, currency = table.rules.pool or "", table.currency
    else:
        settings = read_pool(file)
        run = price(settings.game, settings.terms.told, players)
        pool, currency = settings.id, settings.currency
    if as_json:
        return json.dumps(long_run_document(pool, run, pace), indent=2)
    return long_run_text(f"Pool {pool}", run, pace, currency)

"""The commented settings that `upcard init` writes for a table."""

from collections.abc import Iterator

from pydantic import BaseModel

from upcard.game.bets import Bet
from upcard.game.hands import HAND_SIZE
from upcard.game.library import load_game
from upcard.game.rules import Game
from upcard.round.prizes.ceilings import usual_maximum
from upcard.round.rules import Awards, Habits, Procedure, Timing
from upcard.table.settings.template_devices import RIGS, devices_toml, map_files
from upcard_config.syntax import literal

__all__ = ["RIGS", "joined_table_toml", "map_files", "table_toml"]

# Their models hold cents, and a file holds whole units.
_AMOUNTS = ("verify_above", "second_approval_above", "tax_amount")


def table_toml(
    game: str,
    rig: str,
    *,
    table_id: str = "table-1",
    seats: int = 7,
    pool: str | None = None,
    mqtt_port: int | None = 1883,
    simulated: bool = False,
    data_dir: str = "data",
    progressive_only: bool = False,
) -> str:
    """`game` is a shipped name or an absolute path. Write `map_files(rig)` beside the result.

    A retrofit that is `progressive_only` has no other spot wired.
    """
    rules = load_game(game)
    parts = [
        _header(rules, rig, progressive_only=progressive_only),
        _table(game, table_id, seats, simulated, data_dir),
        _mqtt(mqtt_port),
        _progressive(pool) if rules.progressive else "",
        "" if progressive_only else _limits(rules, rig),
        _policy(keyed=rig == "shoe" and rules.dealer_cards > HAND_SIZE),
        *devices_toml(
            rules, rig, seats, has_pool=pool is not None, progressive_only=progressive_only
        ),
    ]
    return "\n".join(filter(None, parts))


def joined_table_toml(
    game: Game, rig: str, table_id: str, seats: int, *, has_pool: bool, progressive_only: bool
) -> str:
    """With only what is the PC's own. It names no game, so it can run only by the office's."""
    own = f"""\
# The {rig} rig: {RIGS[rig]}.
# The game, the limits and the staff come from the office. `upcard commission THIS_FILE --write`
# finds the devices and their wiring. docs/settings.md explains every setting.

[table]
id = {literal(table_id)}
# Seat 1 is at the dealer's left.
seats = {seats}
"""
    devices = devices_toml(game, rig, seats, has_pool=has_pool, progressive_only=progressive_only)
    return "\n".join([own, *devices])


def _header(game: Game, rig: str, *, progressive_only: bool) -> str:
    devices = RIGS[rig].replace("bet spot", "progressive spot") if progressive_only else RIGS[rig]
    return f"""\
# {game.title} on the {rig} rig:
# {devices}.
#
#   upcard probe              lists the ports and USB ids to put in the [devices] sections
#   upcard check THIS_FILE    finds mistakes here, and shows what this table can catch
#   upcard run THIS_FILE      runs the table
#
# Paths start from this file's folder. Amounts are in whole units: 5, 2.50 or "1,000".
# docs/settings.md explains every setting.
"""


def _table(game: str, table_id: str, seats: int, simulated: bool, data_dir: str) -> str:
    return f"""\
[table]
# Names this table in topics and records. Each table on a floor needs its own.
id = {literal(table_id)}
name = {literal(table_id.replace("-", " ").replace("_", " ").capitalize())}
# A shipped game, or the path of your own copy of one.
game = {literal(game)}
# Seat 1 is at the dealer's left.
seats = {seats}
currency = "USD"
locale = "en-US"
# The journal is ID.journal.sqlite in this folder.
data_dir = {literal(data_dir)}
# Who can sign in. `upcard staff` writes it.
staff_file = "staff.toml"
# The table refuses to run with a bet that favours the player, unless this is true.
allow_player_edge = false
# True marks every record as a simulation, and keeps the table off a live pool.
simulated = {literal(simulated)}
# Serves Prometheus metrics.
# metrics_port = 9464
"""


def _mqtt(port: int | None) -> str:
    off = "# " if port is None else ""
    return f"""\
# The broker on this PC, which carries the terminal, the sign and the pool. `upcard broker` writes
# its settings, and a login for this table. Without it, the keypad still runs a round.
{off}[mqtt]
{off}host = "127.0.0.1"
{off}port = {port or 1883}
"""


def _progressive(pool: str | None) -> str:
    off = "" if pool else "# "
    return f"""\
# The progressive bet is offered where a seat has a progressive spot and the table has a pool.
{off}[progressive]
{off}pool = {literal(pool or "floor")}
# The pool's seed, at which the bet is judged until the pool has given its real terms.
{off}seed = 10_000
"""


def _limits(game: Game, rig: str) -> str:
    maximums = {bet: usual_maximum(bet) // 100 for bet in game.bets if bet.has_limits}
    sections = (
        f"[limits.{bet}]\nminimum = {1 if bet == Bet.BAD_BEAT else 5}\nmaximum = {maximum}\n"
        for bet, maximum in maximums.items()
    )
    use = "and enforced at the lock" if rig == "rfid" else "and decide when a stake is asked for"
    return f"# Limits are shown on the sign, {use}.\n" + "\n".join(sections)


def _policy(*, keyed: bool) -> str:
    procedure = _defaults(Procedure(up_card="key") if keyed else Procedure())
    return f"""\
# A key that is commented out shows its default.
[procedure]
{"".join(procedure)}
[timing]
{"".join(_defaults(Timing()))}
[habits]
{"".join(_defaults(Habits()))}
[awards]
{"".join(_defaults(Awards()))}
# The house's own level (note, warn or hold) and rulings, the default first, for any deviation.
# [deviations.late-bet]
# level = "hold"
# rulings = ["kill-hand", "void"]

# Reports divide the journal into gaming days.
[gaming_day]
starts = "06:00"
time_zone = "UTC"
"""


def _defaults(section: BaseModel) -> Iterator[str]:
    """Taken from the model, so that the file cannot drift from the code."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if name in _AMOUNTS:
            value //= 100
        off = "" if name in section.model_fields_set else "# "
        yield f"{off}{name} = {literal(value)}  # {field.description}\n"

"""The commented settings that `upcard init` writes for a pool."""

from upcard_config.syntax import literal


def pool_toml(
    game: str = "four-card-poker",
    *,
    pool_id: str = "floor",
    name: str = "Four Card Progressive",
    simulated: bool = False,
    mqtt_port: int = 1883,
    data_dir: str = "data",
) -> str:
    return f"""\
# A progressive pool. Make its ledger once, then run it:
#   upcard pool THIS_FILE --create
#   upcard pool THIS_FILE
# Paths start from this file's folder.

[pool]
# Tables name this id in their [progressive] section.
id = {literal(pool_id)}
# Shown above the meter.
name = {literal(name)}
# Gives the stake, the paytable and the envy. Tables of any game with the same ones can join.
game = {literal(game)}
locale = "en-US"
# The ledger is ID.ledger.sqlite in this folder.
data_dir = {literal(data_dir)}
# Or keep it in PostgreSQL, so that a second pool can stand by. See docs/postgresql.md.
# database = "postgresql://upcard@db-1,db-2/upcard"
# database_password_file = "database.password"
# The supervisors and managers who may adjust the meter.
staff_file = "staff.toml"
# A ledger keeps these two for ever. Simulated tables join only a simulated pool.
currency = "USD"
simulated = {literal(simulated)}
# Terms that return more than is staked, in the long run, are refused unless this is true.
# `upcard odds THIS_FILE` shows what they return.
allow_player_edge = false

# Once the ledger exists, an edit here or to the game's progressive does nothing until two people
# approve it with `upcard meter THIS_FILE --apply`.
[meter]
# Where the meter starts, and starts again after it is won.
seed = 10_000.00
# The share of each stake that goes to the meter.
rate = "20%"
# The share that is saved for the next seed. The house makes up any shortfall.
reserve_rate = "3%"
# What comes in above a cap waits, and goes onto the meter after a win.
# cap = 250_000.00
# Where fixed prizes and envy are paid from: "tray" or "meter".
fixed_prizes = "tray"
envy = "tray"

# For more levels, or one that must hit by an amount, add sections such as [levels.major]. See
# docs/progressive.md.

# The floor's broker. `upcard broker` writes its settings, and a login for this pool.
[mqtt]
host = "127.0.0.1"
port = {mqtt_port}

# Reports divide the ledger into gaming days.
[gaming_day]
starts = "06:00"
time_zone = "UTC"
"""

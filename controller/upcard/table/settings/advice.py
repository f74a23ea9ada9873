"""Warnings about a table's settings that are valid, but may not be what was meant."""

import re
from collections.abc import Iterator

from upcard.fields import time_zone_warnings
from upcard.game.bets import Bet
from upcard.game.money import format_money
from upcard.game.wording import bet_title, listed, seats_in_words
from upcard.round.prizes.ceilings import usual_maximum
from upcard.table.settings import editions
from upcard.table.settings.file import TableSettings
from upcard.table.settings.wiring import sensed_seats

_NO_SEED = (
    "The progressive is judged on an empty meter, until its pool gives its terms. For the "
    "long-run return, check the pool's file."
)


def table_warnings(settings: TableSettings, *, told: bool = False) -> list[str]:
    """`told` says that the table's pool has given it its terms."""
    unjudged = settings.rules.pool and settings.pool_seed is None and not told
    return [*bet_warnings(settings), *([_NO_SEED] if unjudged else []), *_about_running(settings)]


def edition_warnings(settings: TableSettings) -> Iterator[str]:
    if settings.declined:
        yield str(settings.declined)
    if edition := settings.edition:
        unused = [key for key in editions.laid_down(edition) if settings.source.has(*key)]
        if names := [".".join(key) if key[1:] else f"[{key[0]}]" for key in unused]:
            yield f"Not used, because the office sets them: this file's {listed(names)}."


def bet_warnings(settings: TableSettings) -> Iterator[str]:
    rules = settings.rules
    for bet in rules.game.bets:
        title, seats = bet_title(bet), sensed_seats(rules.rig, bet)
        bare = [seat for seat in range(1, rules.rig.seats + 1) if seat not in seats]
        if seats and bet not in rules.offered:
            yield f"{title} has sensors, but is not offered: there is no [progressive] pool."
        elif seats and bare:
            yield f"{title} is not offered at {seats_in_words(bare)}, where nothing senses it."
        elif not seats and bet in rules.limits:
            yield f"{title} has limits, but is not offered: nothing senses it."
        if bet.has_limits and bet in rules.offered and bet not in rules.limits:
            yield _no_maximum(settings, bet)


def _no_maximum(settings: TableSettings, bet: Bet) -> str:
    is_the_offices = settings.edition and editions.laid_down(settings.edition)
    remedy = "Set its limits at the office" if is_the_offices else f"Add [limits.{bet}]"
    unread = (
        f", so a stake that nothing reads is taken to be at most {format_money(usual_maximum(bet))}"
        ", and a win on a larger one can pass without a supervisor"
    )
    return f"{bet_title(bet)} has no maximum{unread * (bet in settings.rules.unread)}. {remedy}."


def _about_running(settings: TableSettings) -> Iterator[str]:
    rules = settings.rules
    yield from time_zone_warnings(settings.gaming_day.time_zone)
    if settings.simulated:
        yield "This table is simulated, and its records say so."
    if rules.procedure.observe_only:
        yield "This table only observes: it records what it would have stopped, and stops nothing."
    if rules.rig.deals is None:
        yield "No shuffler or shoe reads the deal, so results rest on the hands that are shown."
    if settings.mqtt is None:
        yield "With no [mqtt] broker, this table has no terminal or sign."
    for name, device in settings.devices.items():
        if re.fullmatch(r"/dev/tty(USB|ACM)\d+", str(getattr(device, "port", ""))):
            yield f"The port of {name} can change on a replug. Use its name from `upcard probe`."

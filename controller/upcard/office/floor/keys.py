"""Each thing that the office sets, under the dotted key that a table's file has for it.

A value is text, as a person would type it. An empty one is not set.
"""

import contextlib
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

import tomli_w
from pydantic import BaseModel

from upcard.contract.base import Level
from upcard.game.bets import Bet
from upcard.game.money import format_money, parse_money
from upcard.game.wording import bet_title
from upcard.round.deviations import CATALOGUE
from upcard.round.differences import described
from upcard.round.rules import Awards, Habits, Limit, Procedure, Timing
from upcard.table.settings.sections import TablePolicy
from upcard.table.settings.template import RIGS

Values = Mapping[str, str]

TEXT = "text"  # A game has this one value, which is its file.
GAME, POOL, PLAYER_EDGE = "game", "progressive.pool", "table.allow_player_edge"
CURRENCY = "table.currency"
LIMITED_BETS = tuple(bet for bet in Bet if bet.has_limits)

_YES_NO = ("true", "false")
_CASES: dict[str, Callable[[str], str]] = {POOL: str.lower, CURRENCY: str.upper}
_AT_A_RESTART = "A running table needs a restart for another."


class Key(NamedTuple):
    """`default` is what holds while it is not set."""

    group: str
    label: str
    hint: str = ""
    default: str = ""
    options: tuple[str, ...] = ()
    is_money: bool = False


def _section(name: str, model: type[BaseModel], *only: str) -> Iterator[tuple[str, Key]]:
    """From the model, so that a new setting reaches the pages with no change here."""
    defaults = {what[2:]: words for what, words in described("", model()).items()}
    for key in only or model.model_fields:
        field, default = model.model_fields[key], defaults[key]
        options = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        is_money = type(field.default) is int and default == format_money(field.default)
        options = _YES_NO if field.annotation is bool else options
        about = Key(name.capitalize(), key, field.description or "", default, options, is_money)
        yield f"{name}.{key}", about


def _deviations() -> Iterator[tuple[str, Key]]:
    for code, usual in CATALOGUE.items():
        if code != "history-lost":
            level = Key("Deviations", f"{code} level", "", usual.level, get_args(Level))
            yield f"deviations.{code}.level", level
            if usual.rulings:
                rulings = Key("Deviations", f"{code} rulings", "", ", ".join(usual.rulings))
                yield f"deviations.{code}.rulings", rulings


LIMIT_KEYS = {
    f"limits.{bet}.{end}": Key(f"{bet_title(bet)} limits", end, is_money=True)
    for bet in LIMITED_BETS
    for end in Limit.model_fields
}
SETTING_KEYS = {
    **dict(_section("table", TablePolicy, "currency", "locale")),
    **dict(_section("procedure", Procedure)),
    **dict(_section("awards", Awards)),
    **dict(_section("timing", Timing)),
    **dict(_section("habits", Habits)),
    **dict(_deviations()),
}
SETTING_KEYS[CURRENCY] = SETTING_KEYS[CURRENCY]._replace(hint=_AT_A_RESTART)
_AT_JOINING = "Used when its PC joins."
TABLE_KEYS = {
    "table.name": Key("Table", "name", "As screens and reports show it."),
    GAME: Key("Table", "game"),
    POOL: Key("Table", "pool", f"Its progressive's id, if any. {_AT_A_RESTART}"),
    "progressive.seed": Key("Table", "pool's seed", "Until the pool has told it.", is_money=True),
    "rig": Key("Table", "rig", _AT_JOINING, "standard", tuple(RIGS)),
    "seats": Key("Table", "seats", _AT_JOINING, "7", tuple("1234567")),
    "progressive_only": Key("Table", "progressive only", "For a retrofit.", "false", _YES_NO),
    PLAYER_EDGE: Key("Table", "allow_player_edge", "Lets a bet favour players.", "false", _YES_NO),
}
KEYS = {
    **TABLE_KEYS,
    **LIMIT_KEYS,
    **SETTING_KEYS,
    "gaming_day.starts": Key("Gaming day", "starts", default="06:00:00"),
    "gaming_day.time_zone": Key("Gaming day", "time_zone", default="UTC"),
}


def title(key: str) -> str:
    return f"{KEYS[key].group}: {KEYS[key].label}" if key in KEYS else key


def tidy(key: str, typed: str) -> str:
    """One spelling for one value, so that 5 is no change from 5.00. A wrong one stays as typed."""
    typed = _CASES.get(key, str)(typed.strip())
    if key in TABLE_KEYS and typed == TABLE_KEYS[key].default:
        return ""  # Unlike a setting's, this default stands over no value of the floor's.
    with contextlib.suppress(ValueError):
        return format_money(parse_money(typed)) if key in KEYS and KEYS[key].is_money else typed
    return typed


def as_toml(values: Values) -> str:
    """A key with no dot is the office's own, and is left out."""
    document: dict[str, Any] = {}
    for key, text in sorted(values.items()):
        *sections, name = key.split(".")
        within = document
        for section in sections:
            within = within.setdefault(section, {})
        if sections:
            within[name] = _typed(key, text)
    return tomli_w.dumps(document)


def _typed(key: str, text: str) -> object:
    if key.endswith(".rulings"):
        return text.replace(",", " ").split()
    if key in KEYS and KEYS[key].options == _YES_NO and text in _YES_NO:
        return text == "true"
    return int(text) if re.fullmatch("[1-9][0-9]{0,14}|0", text) else text

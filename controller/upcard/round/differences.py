"""How one game, or one set of rules, differs from another: line by line, in words.

Models are walked, so a new setting is told with no change here.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from pydantic import BaseModel, RootModel

from upcard.game.bets import Bet
from upcard.game.hands import title_of
from upcard.game.money import Money, format_money
from upcard.game.rules import Game
from upcard.game.wording import bet_title, sentence_case
from upcard.round.places import Spot
from upcard.round.rules import Rig, Rules

NONE = "none"
_READ_MONEY = get_args(Money)[1]


class Difference(NamedTuple):
    """As in ("Aces Up pays: Flush", "5 to 1", "4 to 1"). What is absent on one side is "none"."""

    what: str
    old: str
    new: str


def differences(old: Game | Rules | None, new: Game | Rules) -> list[Difference]:
    """With no `old`, all of `new`."""
    return compare(in_words(old) if old else {}, in_words(new))


def compare(old: Mapping[str, str], new: Mapping[str, str]) -> list[Difference]:
    found = (Difference(what, old.get(what, NONE), new.get(what, NONE)) for what in {**new, **old})
    return [each for each in found if each.old != each.new]


def in_words(rules: Game | Rules) -> dict[str, str]:
    return {what: words for part in parts(rules).values() for what, words in part.items()}


def parts(rules: Game | Rules) -> dict[str, dict[str, str]]:
    """The words for each field of `Rules`, since they are set by different people."""
    if isinstance(rules, Game):
        return {"game": dict(_game(rules))}
    limits = (described(f"{bet_title(bet)} limits", each) for bet, each in rules.limits.items())
    special = {
        "game": dict(_game(rules.game)),
        "rig": dict(_rig(rules.rig)),
        "pool": {"Progressive: pool": rules.pool or NONE},
        "limits": {what: words for each in limits for what, words in each.items()},
    }
    usual = (name for name in Rules.model_fields if name not in special)
    return special | {name: described(sentence_case(name), getattr(rules, name)) for name in usual}


def described(title: str, section: object) -> dict[str, str]:
    """Each value in a section of settings, under its key as a file spells it."""
    return {f"{title}: {'.'.join(key)}": words for key, words in _values(section, ())}


def _game(game: Game) -> Iterator[tuple[str, str]]:
    for key, words in _values(game, ()):
        section = bet_title(key[0]) if key[1:] else "Game"
        yield f"{section}: {'.'.join(key[1:] or key)}", words
    for bet in Bet:
        for line in game.lines(bet):
            yield f"{bet_title(bet)} pays: {title_of(line.key)}", line.pays


def _rig(rig: Rig) -> Iterator[tuple[str, str]]:
    for name in Rig.model_fields:
        value = getattr(rig, name)
        if not isinstance(value, tuple):
            yield f"Rig: {name}", _word(value)
            continue
        spots: tuple[Spot, ...] = value
        for use in dict.fromkeys(spot.use for spot in spots):
            places = (spot.place or spot for spot in spots if spot.use == use)
            yield f"Rig: {name}.{use}", ", ".join(places)


def _values(value: object, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, RootModel):
        return  # A paytable, which is told by its lines.
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            given = getattr(value, name)
            if given is not None and _is_money(field.rebuild_annotation()):
                yield (*key, name), format_money(given)
            else:
                yield from _values(given, (*key, name))
    elif isinstance(value, Mapping):
        for name, given in value.items():
            yield from _values(given, (*key, str(name)))
    elif value is not None:
        yield key, _word(value)


def _is_money(annotation: object) -> bool:
    return annotation is _READ_MONEY or any(map(_is_money, get_args(annotation)))


def _word(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_word, value)) or NONE
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)

"""The sections of a pool's settings that give its terms: `[meter]`, and each `[levels.NAME]`."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field

from upcard.contract.pool import LevelTerms
from upcard.fields import DisplayName, SettingsModel
from upcard.game.bets import Bet
from upcard.game.levels import MAX_LEVELS, NAME_PATTERN, THE_METER
from upcard.game.money import Money
from upcard.game.paytables import Line
from upcard.game.rules import Game
from upcard.pool.book.terms import METER_TITLE, PPM_PER_PERCENT, Purse, Terms
from upcard_config.reader import Key, SettingsFile

MAX_TITLE = 24

_PERCENT = re.compile(r"([0-9]{1,3}(?:\.[0-9]{1,4})?|\.[0-9]{1,4}) ?(%?)")


def _read_ppm(typed: object) -> int:
    match = _PERCENT.fullmatch(str(typed).strip())
    if match is None or (percent := Decimal(match[1])) > 100:
        raise ValueError(
            'it is not a percentage. Write one from "0%" to "100%", with at most four decimals.'
        )
    if 0 < percent <= 1 and not match[2]:
        either = f'"{percent}%" or "{(percent * 100).normalize():f}%"'
        raise ValueError(f"{percent} could be a percentage or a fraction. Write {either}.")
    return int(percent * PPM_PER_PERCENT)


Ppm = Annotated[int, BeforeValidator(_read_ppm)]


class LevelSection(SettingsModel):
    title: Annotated[DisplayName, Field(max_length=MAX_TITLE)] = Field(
        "", description="Shown on signs, in place of its name."
    )
    seed: Money = Field(description="Where it starts, and starts again after a win.")
    rate: Ppm = Field(description='Its share of each stake, such as "20%", to four decimals.')
    reserve_rate: Ppm = Field(description="The share that is saved for the next seed.")
    cap: Money | None = Field(None, description="The most that it shows.")
    must_hit_by: Money | None = Field(
        None, description="A chip wins it before it passes this amount."
    )


class PursesSection(SettingsModel):
    fixed_prizes: Purse = Field("tray", description="Where fixed prizes are paid from.")
    envy: Purse = Field("tray", description="Where envy is paid from.")


class MeterSection(PursesSection, LevelSection):
    pass


def read_terms(file: SettingsFile, game: Game | None) -> Terms | None:
    """None with the problems recorded. Beside other levels, `[meter]` need not be one."""
    typed = file.names("levels")
    is_level = not typed or any(file.has("meter", key) for key in LevelSection.model_fields)
    meter = file.validate(MeterSection if is_level else PursesSection, "meter")
    levels: dict[Key, LevelTerms] = {}
    if isinstance(meter, LevelSection):
        levels["meter",] = _level(THE_METER, meter)
    for name in typed:
        section = file.validate(LevelSection, "levels", name)
        if fault := _misnamed(name.lower()):
            file.complain(("levels", name), fault)
        elif section:
            levels["levels", name] = _level(name.lower(), section)
    if meter is None or len(levels) < len(typed) + is_level:
        return None
    file.complain_of(_conflicts(levels))
    if game is None:
        return None
    if game.progressive is None:
        file.complain(("pool", "game"), "this game has no progressive bet. Name one that has.")
        return None
    shares = [line for line in game.lines(Bet.PROGRESSIVE) if line.jackpot_percent]
    file.complain_of(_unmatched(levels, shares))
    top, *lower = levels.values()
    if len(levels) > MAX_LEVELS:
        return None
    return Terms(
        stake=game.progressive.stake,
        paytable=game.progressive_terms(),
        shares={line.key: line.jackpot_percent for line in shares},
        share_levels={line.key: line.level for line in shares if line.level != THE_METER},
        **dict(top),
        lower=tuple(lower),
        fixed_prizes=meter.fixed_prizes,
        envy=meter.envy,
    )


def _level(name: str, section: LevelSection) -> LevelTerms:
    plain = METER_TITLE if name == THE_METER else re.sub("[_-]", " ", name).capitalize()
    return LevelTerms(
        name=name,
        title=section.title or plain,
        seed=section.seed,
        rate_ppm=section.rate,
        reserve_ppm=section.reserve_rate,
        cap=section.cap,
        must_hit_by=section.must_hit_by,
    )


def _misnamed(name: str) -> str | None:
    if name == THE_METER:
        return "that is the name of the level in [meter]. Write its keys there, or rename it."
    if not re.fullmatch(NAME_PATTERN, name):
        return (
            "this cannot name a level. Use a letter, then up to 15 letters, digits or hyphens, as "
            "in [levels.major]. The sign shows its `title`."
        )
    return None


def _conflicts(levels: dict[Key, LevelTerms]) -> Iterator[tuple[Key, str]]:
    taken_ppm, titles = 0, set[str]()
    for place, (key, level) in enumerate(levels.items()):
        if place == MAX_LEVELS:
            yield key, f"a pool has at most {MAX_LEVELS} levels. Remove one."
        before_ppm, taken_ppm = taken_ppm, taken_ppm + level.rate_ppm + level.reserve_ppm
        if before_ppm <= 100 * PPM_PER_PERCENT < taken_ppm:
            rates = "the other rates" if before_ppm else "rate"
            yield (
                (*key, "reserve_rate"),
                f"with {rates}, it is more than the whole stake. Lower one.",
            )
        if level.title.casefold() in titles:
            yield (*key, "title"), "another level has this title. Give each its own."
        titles.add(level.title.casefold())
        if level.cap is not None and level.cap < max(level.seed, 1):
            yield (*key, "cap"), "it is below the seed, or nothing. Raise it, or remove it."
        if level.must_hit_by is None:
            continue
        if level.must_hit_by <= level.seed:
            yield (*key, "must_hit_by"), "it is not above the seed. Raise it, or lower the seed."
        if level.cap is not None:
            yield (*key, "cap"), "must_hit_by is this level's cap already. Remove one."
        if not level.rate_ppm:
            yield (*key, "rate"), "with none, no chip could carry this level to a win. Raise it."


def _unmatched(levels: dict[Key, LevelTerms], shares: list[Line]) -> Iterator[tuple[Key, str]]:
    """Each share has a level, and each of several levels has one way to be won."""
    names = [level.name for level in levels.values()]
    for line in shares:
        if line.level not in names:
            yield (
                ("pool", "game"),
                f"this game pays {line.pays} for {line.term}, and the levels here are "
                f"{', '.join(names)}. Add that level, or correct the game.",
            )
    for key, level in levels.items():
        paid = next((line for line in shares if line.level == level.name), None)
        if paid and level.must_hit_by is not None:
            yield (*key, "must_hit_by"), f"the game pays this level for {paid.term}. Choose one."
        elif not paid and level.must_hit_by is None and len(levels) > 1:
            yield (
                key,
                f'nothing wins this level. Give the game a line that pays "100% of {level.name}", '
                "or set must_hit_by.",
            )

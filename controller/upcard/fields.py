"""The kinds of value that more than one settings file holds."""

import re
import unicodedata
from datetime import datetime, time
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from upcard.contract.base import Model
from upcard.contract.topics import ID_PATTERN
from upcard_config.problems import clip, match, nearest

_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I%p")
# Invisible, but part of spelling in some scripts and in emoji.
_JOINERS = dict.fromkeys((0x200C, 0x200D))


def _as_text(value: Any) -> Any:
    """A table may well be called 12."""
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return value.strip() if isinstance(value, str) else value


def as_id(text: str) -> str:
    if not re.fullmatch(ID_PATTERN, text.lower()):
        raise ValueError(
            f'"{clip(text)}" cannot be an id. Use up to 32 letters, digits, - and _, '
            'as in "table-1".'
        )
    return text.lower()


def as_table_id(text: str) -> str:
    if as_id(text) == "pit":
        raise ValueError('"pit" is the name of the pit\'s own page. Use an id such as "pit-1".')
    return as_id(text)


def _one_line(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text.translate(_JOINERS).isprintable():
        raise ValueError("it holds a control character. Use plain text.")
    return text


def _currency(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text):
        raise ValueError(f'"{clip(text)}" is not a currency code. Use one such as "USD" or "EUR".')
    return text.upper()


def _locale(text: str) -> str:
    parts = re.fullmatch(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?", text.lower())
    if parts is None:
        raise ValueError(f'"{clip(text)}" is not a locale. Use one such as "en-US" or "fr-CA".')
    language, script, region = parts.groups("")
    return "-".join(filter(None, (language, script.title(), region.upper())))


def as_time_of_day(value: Any) -> time:
    if isinstance(value, time):
        return value
    for pattern in _TIME_FORMATS:
        try:
            return datetime.strptime("".join(str(value).split()), pattern).time()
        except ValueError:
            continue
    raise ValueError('it is not a time of day. Write it as "06:00".')


def as_time_zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())  # Slow, so only for a name that is not exact.
    if zone := match(text, zones):
        return zone
    close = nearest(text, zones)
    remedy = f'Did you mean "{close}"?' if close else 'Use one such as "America/Los_Angeles".'
    raise ValueError(f'"{clip(text)}" is not a time zone. {remedy}')


def time_zone_warnings(zone: str) -> list[str]:
    """For a name that people use for their local time, but that is a fixed offset."""
    if not re.fullmatch(r"[EMH]ST|(Etc/)?(GMT([+-]?\d+)?|Greenwich)", zone):
        return []
    return [
        f'The time zone "{zone}" is {datetime.now(ZoneInfo(zone)):UTC%z} all year, with no summer '
        'time. Unless that is meant, name a place, such as "America/New_York".'
    ]


Text = Annotated[str, BeforeValidator(_as_text)]
Id = Annotated[Text, AfterValidator(as_id)]
TableId = Annotated[Text, AfterValidator(as_table_id)]
DisplayName = Annotated[Text, Field(max_length=60), AfterValidator(_one_line)]
Currency = Annotated[
    Text,
    AfterValidator(_currency),
    Field(description="An ISO 4217 code. Amounts are in hundredths of it."),
]
Locale = Annotated[Text, AfterValidator(_locale), Field(description="How screens write amounts.")]


class SettingsModel(Model):
    """A settings file, or a section of one. A key that nothing reads is an error."""

    model_config = ConfigDict(extra="forbid")


class GamingDay(SettingsModel):
    starts: Annotated[time, BeforeValidator(as_time_of_day)] = Field(
        time(6), description="When each day's reports begin."
    )
    time_zone: Annotated[Text, AfterValidator(as_time_zone)] = Field(
        "UTC", description="An IANA name, such as America/Los_Angeles."
    )

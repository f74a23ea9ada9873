"""What people type to ask for rounds, at a command or a page. Each raises ValueError."""

import re
from datetime import date, datetime

from upcard.audit.recall.listing import ANY
from upcard.round.deviations import CATALOGUE
from upcard_config.problems import clip, match, nearest

_YEARS = range(1971, 9000)
_ISO_DATE = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")


def day(text: str) -> date:
    """Year first, because 01/02 is a different day on each side of the Atlantic."""
    parts = _ISO_DATE.fullmatch(text.strip())
    if parts is None or int(parts[1]) not in _YEARS:
        raise ValueError(f'"{clip(text)}" is not a date. Write it year first, as 2026-03-01.')
    return date(*map(int, parts.groups()))


def moment(text: str) -> datetime:
    date_text, _, time_text = text.strip().upper().replace("T", " ", 1).partition(" ")
    try:
        clock = re.sub(r"^(\d:)", r"0\1", time_text.strip()) or "00:00"
        return datetime.fromisoformat(f"{day(date_text)} {clock}")
    except ValueError:
        raise ValueError(
            f'"{clip(text)}" is not a time. Write it as "2026-03-01 21:30", on the 24-hour clock.'
        ) from None


def round_number(text: str) -> int:
    digits = text.strip().removeprefix("#").replace(",", "")
    if not re.fullmatch(r"[0-9]{1,15}", digits):
        raise ValueError(
            f'"{clip(text)}" is not the number of a round. `upcard rounds` lists them.'
        )
    return int(digits)


def deviation(text: str) -> str:
    codes = (ANY, *CATALOGUE)
    if code := match(text, codes):
        return code
    close = nearest(text, codes)
    remedy = f'Did you mean "{close}"?' if close else f"Use one of: {', '.join(codes)}."
    raise ValueError(f'"{clip(text)}" is not a deviation. {remedy}')

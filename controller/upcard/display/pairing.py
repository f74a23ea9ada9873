"""A pairing code turns one browser, once, into one table's terminal or into the pit's screen."""

import secrets

from upcard.clock import wall_ms
from upcard.display.passes import PIT, Pass, Passes, terminal
from upcard.display.settings import DisplaySettings

CODE_LIFE_MS = 3_600_000
# Crockford's base 32 leaves out look-alikes. Twelve of them are 60 bits.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LENGTH = 12
_AS_MEANT = str.maketrans("OIL", "011", "- ")


def new_code(passes: Passes, page: str, at_ms: int, name: str = "") -> str:
    code = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))
    ends_ms = at_ms + CODE_LIFE_MS
    passes.issue(Pass(kind="code", page=page, issued_ms=at_ms, expires_ms=ends_ms, name=name), code)
    return "-".join(code[start : start + 4] for start in range(0, _LENGTH, 4))


def redeem(passes: Passes, typed: str, page: str, at_ms: int) -> Pass | None:
    """Spend a code, and return the lasting pass that it is good for."""
    code = typed.strip().upper().translate(_AS_MEANT)
    found = passes.find(code, at_ms)
    if found and (found.kind, found.page) == ("code", page) and passes.revoke(code):
        return Pass(kind="paired", page=page, issued_ms=at_ms, name=found.name)
    return None


def pairing_link(settings: DisplaySettings, table: str | None, name: str = "") -> str:
    """For that table's terminal; or, with no table, for the pit."""
    page = terminal(table) if table else PIT
    code = new_code(Passes(settings.display.data_dir), page, wall_ms(), name)
    return f"{settings.url}/{page}#pair={code}"

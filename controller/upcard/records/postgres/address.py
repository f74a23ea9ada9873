"""Where in PostgreSQL a log is kept, and how to prove who we are. No password is in a URL."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from upcard_config.errors import UserError
from upcard_config.passwords import password_from_environment, read_password

_HOST = r"(?:[\w.%-]+|\[[0-9a-fA-F:.]+\])?(?::[0-9]{1,5})?"
_URL = re.compile(
    rf"postgres(?:ql)?://(?:[^\s:@/?]+@)?(?P<hosts>{_HOST}(?:,{_HOST})*)/(?P<database>[^\s@/?]+)"
    r"(?:\?\w+=[^\s&=]*(?:&\w+=[^\s&=]*)*)?",
    re.ASCII,
)
_PASSWORD = re.compile(r"://[^/@]*:.*@|password\s*=", re.IGNORECASE | re.DOTALL)


def as_url(typed: str) -> str:
    """Never quotes what was typed."""
    url = typed.strip()
    if _PASSWORD.search(unquote(url)):
        raise ValueError(
            "it holds a password, which anyone who reads the settings would learn. Take it out, "
            "and set database_password_file or database_password_env."
        )
    if not (_URL.fullmatch(url) and unquote(url).isprintable()):
        raise ValueError(
            "this is not a PostgreSQL URL. Write it as "
            '"postgresql://USER@HOST:PORT,HOST:PORT/DATABASE".'
        )
    return url


@dataclass(frozen=True, slots=True)
class Address:
    """Each `owner` has a schema of its own, so that one database can hold several pools."""

    url: str
    owner: str
    password_file: Path | None = None
    password_env: str | None = None

    @property
    def schema(self) -> str:
        return f"upcard_{self.owner}"

    @property
    def path(self) -> Path:
        """Its name in messages: the servers, the database and the schema."""
        parts = _URL.fullmatch(self.url)
        hosts, database = parts.group("hosts", "database") if parts else ("", "")
        return Path(f"postgresql:{hosts}", database, self.schema)

    def __str__(self) -> str:
        return str(self.path)

    def password(self) -> str | None:
        """With none, libpq looks in its own places: PGPASSWORD and ~/.pgpass."""
        if self.password_file:
            return read_password(self.password_file, "database")
        if self.password_env is None:
            return None
        return password_from_environment(self.password_env, "database_password_env")

    def need_driver(self) -> None:
        try:
            import psycopg  # noqa: F401
        except ImportError:
            raise UserError(
                f"{self}: PostgreSQL's driver is not installed. Add Upcard's postgres extra, or "
                "run `pip install 'psycopg[binary]'` with the pip that installed Upcard."
            ) from None

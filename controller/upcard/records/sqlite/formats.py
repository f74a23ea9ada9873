"""The tables of a journal's file and of a ledger's."""

from dataclasses import dataclass, replace

from upcard.records.recipes import JOURNAL, KEPT, LEDGER, Recipe

# What comes before ".sqlite" in a copy's name.
ARCHIVE_SUFFIXES = frozenset({".archive", ".ledger-archive"})
COPY_SUFFIXES = ARCHIVE_SUFFIXES | {".journal-backup", ".ledger-backup"}


@dataclass(frozen=True, slots=True)
class Format:
    """The two numbers are kept in SQLite's own header. `table` holds the records.

    Columns in `as_text` are bytes to the log, and text in the file, for anyone who reads it in SQL.
    Those in `heading` are the one row of a table that is named after the recipe.
    `kept` is the table that archiving adds, and its version is the file's from then on.
    """

    recipe: Recipe
    application_id: int
    version: int
    schema: str
    table: str
    as_text: tuple[str, ...] = ()
    heading: tuple[str, ...] = ()
    kept: "Format | None" = None
    writers_cache_kib: int = 2000

    @property
    def newest(self) -> int:
        return (self.kept or self).version

    @property
    def name(self) -> str:
        return self.recipe.name


def _unchanging(table: str) -> str:
    """Triggers stop an accident; only the chain shows a deliberate edit."""
    return "".join(
        f"CREATE TRIGGER {table}_no_{verb} BEFORE {verb.upper()} ON {table} "
        f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;\n"
        for verb in ("update", "delete")
    )


def _append_only(table: str) -> str:
    return f"""{_unchanging(table)}
CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table}
WHEN NEW.seq <= (SELECT max(seq) FROM {table})
BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END;"""


# There is no index: it would cost a tenth of the space, and rounds are found by bisection.
JOURNAL_FILE = Format(
    JOURNAL,
    application_id=int.from_bytes(b"UpcJ"),
    version=1,
    schema=f"""
CREATE TABLE journal (
    id TEXT NOT NULL, table_id TEXT NOT NULL, salt BLOB NOT NULL,
    base_seq INTEGER NOT NULL, base_hash BLOB NOT NULL
);
CREATE TABLE records (
    seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, round INTEGER NOT NULL,
    kind TEXT NOT NULL, body TEXT NOT NULL, hash BLOB NOT NULL
);
{_unchanging("journal")}{_append_only("records")}""",
    table="records",
    as_text=("kind", "body"),
    heading=("id", "table_id", "salt", "base_seq", "base_hash"),
    writers_cache_kib=128,  # A table seldom reads what it has written.
)
_ENTRY = """
    seq INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, table_id TEXT NOT NULL, kind TEXT NOT NULL,
    request TEXT, reverses TEXT, lasting INTEGER NOT NULL, body BLOB NOT NULL, hash BLOB NOT NULL
"""
_ENTRIES = f"""
CREATE TABLE entries ({_ENTRY});
CREATE UNIQUE INDEX by_request ON entries (table_id, request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX by_reversal ON entries (table_id, reverses) WHERE reverses IS NOT NULL;
CREATE INDEX by_time ON entries (at_ms);
CREATE INDEX lasting_entries ON entries (seq) WHERE lasting;
{_append_only("entries")}"""
LEDGER_FILE = Format(
    LEDGER,
    application_id=int.from_bytes(b"UpcL"),
    version=1,
    schema=_ENTRIES,
    table="entries",
    kept=Format(
        KEPT,
        application_id=int.from_bytes(b"UpcL"),
        version=2,
        schema=f"""
CREATE TABLE kept ({_ENTRY},
    before BLOB NOT NULL, series TEXT, since INTEGER NOT NULL, until INTEGER NOT NULL, archive TEXT
);
CREATE UNIQUE INDEX kept_requests ON kept (table_id, request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX kept_reversals ON kept (table_id, reverses) WHERE reverses IS NOT NULL;
CREATE UNIQUE INDEX kept_series ON kept (table_id, series) WHERE series IS NOT NULL;
CREATE INDEX kept_lasting ON kept (seq) WHERE lasting;
CREATE INDEX kept_archives ON kept (seq) WHERE archive IS NOT NULL;
{_unchanging("kept")}""",
        table="kept",
    ),
)
# It has an id of its own, so that no pool can be started on one.
LEDGER_ARCHIVE_FILE = replace(
    LEDGER_FILE,
    application_id=int.from_bytes(b"UpcA"),
    schema=f"""
CREATE TABLE ledger (pool TEXT NOT NULL, base_seq INTEGER NOT NULL, base_hash BLOB NOT NULL);
{_unchanging("ledger")}{_ENTRIES}""",
    heading=("pool", "base_seq", "base_hash"),
    kept=None,
)

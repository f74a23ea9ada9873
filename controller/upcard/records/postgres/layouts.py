"""The tables of a log's schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from upcard.records.recipes import KEPT, LEDGER, Recipe

# The setting by which a session that archives gets past the triggers.
ARCHIVING = "upcard.archiving"

# The search path is the log's schema alone, so no name needs to say where it is.
_COMMON = """
CREATE TABLE standing (
    format integer NOT NULL, moved boolean NOT NULL DEFAULT false, renewed timestamptz
);
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION '{table} is append-only'; END $$;
-- Its plan is kept from when the log was small, so it must be one that never reads all of it.
CREATE FUNCTION at_the_end() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.seq <= (SELECT seq FROM {table} ORDER BY seq DESC LIMIT 1) THEN
        RAISE EXCEPTION '{table} is append-only';
    END IF;
    RETURN NEW;
END $$ SET search_path FROM CURRENT SET enable_seqscan = off;
CREATE TRIGGER unchanging BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} EXECUTE FUNCTION refuse();
CREATE TRIGGER at_the_end BEFORE INSERT ON {table} FOR EACH ROW EXECUTE FUNCTION at_the_end();
"""
_KEEPING = """
CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'DELETE' AND current_setting('{archiving}', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$;
CREATE TRIGGER unchanging BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} EXECUTE FUNCTION refuse();
UPDATE standing SET format = {version};
"""


@dataclass(frozen=True, slots=True)
class Layout:
    """`types` are those of the recipe's columns. Hashed bytes are bytea, which nothing rewords.

    `kept` is the table that archiving adds, and its version is the schema's from then on.
    """

    recipe: Recipe
    version: int
    table: str
    types: tuple[str, ...]
    indexes: str = ""
    heading: Mapping[str, str] = field(default_factory=dict)
    kept: "Layout | None" = None

    @property
    def newest(self) -> int:
        return (self.kept or self).version

    @property
    def name(self) -> str:
        return self.recipe.name

    @property
    def tables(self) -> str:
        columns = ", ".join(map(" ".join, zip(self.recipe.columns, self.types, strict=True)))
        heading = ", ".join(map(" ".join, self.heading.items()))
        return f"CREATE TABLE {self.table} ({columns}, PRIMARY KEY (seq));" + (
            f"CREATE TABLE heading ({heading});" if heading else ""
        )

    @property
    def guards(self) -> str:
        """Added once the first records are in. Triggers stop an accident, and not a forger."""
        return (
            self.indexes
            + _COMMON.format(table=self.table)
            + f"INSERT INTO standing (format) VALUES ({self.version}); ANALYZE {self.table};"
        )

    @property
    def as_kept(self) -> str:
        added = _KEEPING.format(archiving=ARCHIVING, table=self.table, version=self.version)
        return self.tables + self.indexes + added


_ENTRY = "bigint", "bigint", "text", "text", "text", "text", "boolean", "bytea", "bytea"
LEDGER_SCHEMA = Layout(
    LEDGER,
    version=1,
    table="entries",
    types=_ENTRY,
    indexes="""
CREATE UNIQUE INDEX by_request ON entries (table_id, request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX by_reversal ON entries (table_id, reverses) WHERE reverses IS NOT NULL;
-- Its collation keeps the planner from using it, when statistics are stale, to find one request.
CREATE INDEX by_table ON entries (table_id COLLATE "C", seq) WHERE request IS NOT NULL;
CREATE INDEX by_time ON entries (at_ms);
CREATE INDEX lasting_entries ON entries (seq) WHERE lasting;""",
    kept=Layout(
        KEPT,
        version=2,
        table="kept",
        types=(*_ENTRY, "bytea", "text", "bigint", "bigint", "text"),
        indexes="""
CREATE UNIQUE INDEX kept_requests ON kept (table_id, request) WHERE request IS NOT NULL;
CREATE UNIQUE INDEX kept_reversals ON kept (table_id, reverses) WHERE reverses IS NOT NULL;
CREATE UNIQUE INDEX kept_series ON kept (table_id, series) WHERE series IS NOT NULL;
CREATE INDEX kept_by_table ON kept (table_id COLLATE "C", seq) WHERE request IS NOT NULL;
CREATE INDEX kept_lasting ON kept (seq) WHERE lasting;
CREATE INDEX kept_archives ON kept (seq) WHERE archive IS NOT NULL;""",
    ),
)

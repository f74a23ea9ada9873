"""Every table of the office. A release may add a table; a change to one needs a new `FORMAT`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

FORMAT = 1

metadata = MetaData()

formats = Table("formats", metadata, Column("format", Integer, nullable=False))

acts = Table(
    "acts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at_ms", BigInteger, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("by", Text, nullable=False),
    Column("words", Text, nullable=False),
)

pcs = Table(
    "pcs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("credential_hash", LargeBinary, unique=True),  # None once it is revoked.
    Column("heard_ms", BigInteger),
    Column("address", Text),
    Column("check_in", Text),
)

# Never changed or deleted. The highest of each kind and name is in force.
versions = Table(
    "versions",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("at_ms", BigInteger, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("body", Text),  # None if this version removes its subject.
    Column("by", Text, nullable=False),
    Column("approved_by", Text),
    Index("versions_by_subject", "kind", "name", "number"),
)

# Who made a version of a person, at the pages. A command on the office's PC has no id.
authors = Table(
    "authors",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("staff", Text, nullable=False),
)

requests = Table(
    "requests",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at_ms", BigInteger, nullable=False),
    Column("staff", Text, nullable=False),
    Column("by", Text, nullable=False),
    Column("asked", Text, nullable=False),
    Column("outcome", Text, index=True),  # None while it waits for a second person.
    Column("closed_ms", BigInteger),
    Column("closed_by", Text),
    Column("reason", Text),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("secret_hash", LargeBinary, primary_key=True),
    Column("staff", Text, nullable=False),
    Column("expires_ms", BigInteger, nullable=False),
)

# The last day's, from the command line. Each try there is a new process, and cannot keep count.
wrong_pins = Table(
    "wrong_pins",
    metadata,
    Column("staff", Text, nullable=False),  # Empty for an id that nobody has.
    Column("at_ms", BigInteger, nullable=False),
)

# One-time codes that have not been used.
codes = Table(
    "codes",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("code_hash", LargeBinary, nullable=False, unique=True),
    Column("staff", Text),  # Who gave it. None for a command on the office's PC.
    Column("by", Text, nullable=False),
    Column("expires_ms", BigInteger, nullable=False),
)

# The last code that each PC used. A row counts while `pcs` has the same credential.
joins = Table(
    "joins",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("credential_hash", LargeBinary, nullable=False),
    Column("broker_hash", Text, nullable=False),
    Column("by", Text, nullable=False),
    Column("open_until_ms", BigInteger, nullable=False),  # Until then it may fetch its records.
    Column("fetched", Boolean, nullable=False, default=False),
)

# Each PC's own settings and maps, for the PC that replaces it.
belongings = Table(
    "belongings",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("files", Text, nullable=False),
)

# One for each journal or ledger, and one more for each fork that has been accepted.
copies = Table(
    "copies",
    metadata,
    Column("copy", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("log", Text, nullable=False),
    Column("salt", LargeBinary, nullable=False),
    Column("base_seq", BigInteger, nullable=False),
    Column("base_hash", LargeBinary, nullable=False),
    Column("head_seq", BigInteger, nullable=False),
    Column("head_hash", LargeBinary, nullable=False),
    Column("parent", Integer),  # The copy that has its records before `first_seq`.
    Column("first_seq", BigInteger, nullable=False),
    Column("superseded", Boolean, nullable=False, default=False),
    Column("parting", BigInteger),  # The first record in which its PC differs, while it does.
    Column("settled_seq", BigInteger, nullable=False),  # No round locked before it can change.
    Column("indexed_seq", BigInteger, nullable=False),
    Column("trouble", Text, nullable=False, default=""),
)

journal_records = Table(
    "journal_records",
    metadata,
    Column("copy", Integer, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("at_ms", BigInteger, nullable=False),
    Column("round", BigInteger, nullable=False),
    Column("kind", LargeBinary, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Index("records_by_kind", "copy", "kind", "seq"),
    sqlite_with_rowid=False,
)

ledger_entries = Table(
    "ledger_entries",
    metadata,
    Column("copy", Integer, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    Column("at_ms", BigInteger, nullable=False),
    Column("table_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("request", Text),
    Column("reverses", Text),
    Column("lasting", Boolean, nullable=False),
    Column("body", LargeBinary, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Index("entries_by_request", "copy", "table_id", "request", "seq"),
    Index("entries_by_reversal", "copy", "table_id", "reverses", "seq"),
    Index("lasting_entries", "copy", "lasting", "seq"),
)

# The index of closed rounds. All of it follows from the records, and it holds no card.
rounds = Table(
    "rounds",
    metadata,
    Column("copy", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("closed_seq", BigInteger, nullable=False),
    Column("locked_ms", BigInteger, nullable=False),
    Column("award", BigInteger, nullable=False),
    Column("marks", JSON, nullable=False),
    Column("listed", Text, nullable=False),
    sqlite_with_rowid=False,
)

# What a round can be found by, such as "seat 3".
marks = Table(
    "marks",
    metadata,
    Column("mark", Text, primary_key=True),
    Column("locked_ms", BigInteger, primary_key=True),
    Column("copy", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

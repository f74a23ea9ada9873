"""The commented settings that `upcard init` writes for an office."""

from urllib.parse import urlsplit

from upcard.office_link import USUAL_PORT
from upcard_config.syntax import literal


def office_toml(url: str | None = None, data_dir: str = "data") -> str:
    parts = urlsplit(url or "")
    if url and not parts.port:
        url = f"{url}:{USUAL_PORT}"
    everywhere = "::" if ":" in (parts.hostname or "") else "0.0.0.0"
    return f"""\
# A floor's office. Run it with `upcard office THIS_FILE`, or with `upcard install office`.
# Paths start from this file's folder.

[office]
# "127.0.0.1" is this PC alone. "0.0.0.0" serves the floor, with TLS, and needs the url.
host = {literal(everywhere if parts.scheme == "https" else "127.0.0.1")}
port = {parts.port or USUAL_PORT}
# How browsers and the floor's PCs reach it. Each PC keeps this name.
{"" if url else "# "}url = {literal(url or f"https://office.casino.example:{USUAL_PORT}")}
# Holds its records, its certificates, and the files of the floor's broker.
data_dir = {literal(data_dir)}
# The floor's broker runs on this PC too, with the same certificate.
broker_port = 8883

# It makes and renews its own certificate, unless you give one, and the authority that signed it.
# cert_file = "office.pem"
# key_file = "office.key"
# ca_file = "authority.pem"

# Its records are in SQLite, unless you name a PostgreSQL database.
# database = "postgresql://upcard@db-1/upcard"
# database_password_file = "database.password"

# Reports divide the floor's records into gaming days.
[gaming_day]
starts = "06:00"
time_zone = "UTC"
"""

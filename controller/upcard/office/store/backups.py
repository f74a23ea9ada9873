"""A copy of an office that is kept in SQLite. Its versions, acts and authority are nowhere else."""

from pathlib import Path

from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database
from upcard.records.sqlite.copies import stamp
from upcard_config.errors import UserError
from upcard_config.files import new_file


def back_up_office(settings: OfficeSettings, folder: Path, now_ms: int) -> dict[Path, str]:
    """Of one moment, and without delaying the office. Returns each file, and what it holds."""
    if settings.office.database:
        also = f", and keep a copy of {settings.authority_path}" * settings.makes_certificate
        raise UserError(f"{settings.store}: back this up with PostgreSQL's own pg_dump{also}.")
    name = f"office.{stamp(now_ms)}"
    store, authority = folder / f"{name}.office-backup.sqlite", folder / f"{name}.authority.key"
    made = {store: "the office's whole store"}
    try:
        with Database(settings) as database, database.looking() as connection:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with new_file(store) as draft:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        if settings.authority_path.exists():
            with new_file(authority) as draft:
                draft.write_bytes(settings.authority_path.read_bytes())
            made[authority] = "its authority, without which every PC must join again"
    except OSError as error:
        if error.filename == str(settings.authority_path):
            raise UserError(f"{error.filename}: {error.strerror}. Run this as its owner.") from None
        raise UserError(f"{folder}: {error.strerror}. Choose another folder.") from None
    return made


def how_to_restore(settings: OfficeSettings) -> str:
    if settings.office.database:
        return "Stop the office, and use PostgreSQL's own tools."
    return (
        f"Stop the office. In {settings.office.data_dir}, move office.sqlite and its -wal and -shm "
        "files aside. Copy the backup there as office.sqlite, and any .authority.key that was made "
        "with it as authority.key. Give both the folder's owner."
    )

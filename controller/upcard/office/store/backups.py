"""A copy of an office that is kept in SQLite. Its versions and acts are nowhere else."""

from pathlib import Path

from upcard.office.settings import OfficeSettings
from upcard.office.store.database import Database
from upcard.records.sqlite.copies import stamp
from upcard_config.errors import UserError
from upcard_config.files import new_file


def back_up_office(settings: OfficeSettings, folder: Path, now_ms: int) -> Path:
    """Of one moment, and without delaying the office."""
    if settings.office.database:
        raise UserError(f"{settings.store}: back this up with PostgreSQL's own pg_dump.")
    target = folder / f"office.{stamp(now_ms)}.office-backup.sqlite"
    try:
        with Database(settings) as database, database.looking() as connection:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with new_file(target) as draft:
                connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
    except OSError as error:
        raise UserError(f"{folder}: {error.strerror}. Choose another folder.") from None
    return target

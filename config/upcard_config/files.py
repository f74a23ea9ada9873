"""Files that appear whole or not at all, and the lock that admits one writer."""

import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def take_lock(path: Path) -> BinaryIO:
    """Held until closed, or until the process dies. Raises BlockingIOError if another holds it.

    The lock has a file of its own: closing any descriptor of a database drops SQLite's locks.
    """
    name = beside(path.resolve(), ".lock")
    lock = os.fdopen(os.open(name, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb")
    try:
        give_to_folder_owner(lock.fileno(), name.parent)
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        lock.close()
        raise
    return lock


@contextlib.contextmanager
def replacing(path: Path, *, mode: int = 0o666, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a draft, and put it at `path` if the block succeeds. The umask narrows `mode`."""
    draft = path.absolute().parent / f".{path.name}.{secrets.token_hex(4)}.draft"
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        try:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            draft.replace(path)
            if durable:
                _sync_folder(path.parent)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def new_file(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Like `replacing`, for a file that only its owner can read. SQLite can open the draft."""
    with replacing(path, mode=0o600, durable=durable) as file:
        give_to_folder_owner(file.fileno(), path.parent)
        draft = Path(file.name)
        try:
            yield draft
        finally:
            for suffix in ("-wal", "-shm", "-journal", ".lock", ".head"):
                beside(draft, suffix).unlink(missing_ok=True)


def make_folder(folder: Path) -> None:
    """With any parents that it lacks. Only its owner can enter."""
    for each in reversed((folder, *folder.parents)):
        if not each.is_dir():
            each.mkdir(mode=0o700, exist_ok=True)
            descriptor = os.open(each, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                give_to_folder_owner(descriptor, each.parent)
            finally:
                os.close(descriptor)


def give_to_folder_owner(descriptor: int, folder: Path) -> None:
    """What root writes into a service's folder must still open for the service."""
    if os.geteuid() == 0 and (owner := folder.stat()).st_uid != 0:
        # Some backup media have no owners.
        with contextlib.suppress(PermissionError):
            os.fchown(descriptor, owner.st_uid, owner.st_gid)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

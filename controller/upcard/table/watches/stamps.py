from pathlib import Path

# A change at the office has 5 s to arrive, and its courier may take 2 of them.
LOOK_S = 0.5


def stamp(path: Path) -> object:
    """Differs whenever the file has been changed, replaced or removed."""
    try:
        stat = path.stat()
    except OSError as error:
        return error.errno
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns

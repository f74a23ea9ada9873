"""Where a simulation keeps its files."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from upcard_config.errors import UserError
from upcard_sim.rig.settings_files import is_simulators


@contextlib.contextmanager
def working_folder(kept: Path | None, *, resumes: bool) -> Iterator[Path]:
    """`kept`, or else a temporary folder. Only a simulation that `resumes` takes an old journal."""
    if kept is None:
        with tempfile.TemporaryDirectory(prefix="upcard-") as folder:
            yield Path(folder)
        return
    try:
        kept.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=kept).close()
        used = [
            path for path in sorted(kept.iterdir()) if path.suffix in (".toml", ".csv", ".sqlite")
        ]
        ours = any(is_simulators(path) for path in used)
    except OSError as error:
        raise UserError(f"{kept} cannot be used: {error.strerror}. Give another folder.") from None
    if used and not (ours and resumes):
        raise UserError(
            f"{kept} already holds {used[0].name}, and the simulator writes settings and records "
            "of its own. Give a new or empty folder."
        )
    yield kept

"""Lets child processes start as an installed Upcard does: from bytecode, nearly twice as fast."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from unittest import mock


@contextlib.contextmanager
def children_start_compiled() -> Iterator[None]:
    """Where Python is told to keep no bytecode, they are given a cache that is thrown away."""
    if not sys.dont_write_bytecode:
        yield
        return
    # A killed child's own worker may still be writing there, which must not cost a run its result.
    with tempfile.TemporaryDirectory(
        prefix="upcard-bytecode-", ignore_cleanup_errors=True
    ) as cache:
        changes = {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        with mock.patch.dict(os.environ, changes):
            subprocess.run([sys.executable, "-c", "import upcard.cli.run"], check=True)
            yield

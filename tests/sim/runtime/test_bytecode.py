import os
import sys
from pathlib import Path

from upcard_sim.runtime.bytecode import children_start_compiled


def test_where_no_bytecode_is_kept_children_get_a_cache_that_is_thrown_away(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    with children_start_compiled():
        cache = Path(os.environ["PYTHONPYCACHEPREFIX"])
        assert any(cache.rglob("upcard/cli/run.*.pyc"))

    assert not cache.exists()
    assert os.environ["PYTHONDONTWRITEBYTECODE"] == "1"

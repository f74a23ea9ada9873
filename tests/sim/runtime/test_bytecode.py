import os
import sys
import tempfile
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


def test_a_worker_that_still_writes_to_the_cache_costs_a_run_nothing(monkeypatch, tmp_path):
    def write_first(path, **keys):
        if Path(path) == cache:
            (cache / "late.pyc").touch()
        rmdir(path, **keys)

    rmdir = os.rmdir
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with children_start_compiled():
        cache = Path(os.environ["PYTHONPYCACHEPREFIX"])
        monkeypatch.setattr(os, "rmdir", write_first)

    assert [path.name for path in cache.iterdir()] == ["late.pyc"]

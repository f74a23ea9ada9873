import os
import stat
from pathlib import Path

import pytest

from upcard_config.files import new_file, replacing


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "chips.csv").write_text("old")

    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("full")

    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_a_file_is_as_open_as_the_umask_allows_unless_it_is_private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o027)
    try:
        with replacing(Path("chips.csv")) as file, new_file(Path("journal")) as draft:
            file.write(b"new")
            assert draft.is_absolute()
    finally:
        os.umask(before)

    modes = {each.name: stat.S_IMODE(each.stat().st_mode) for each in tmp_path.iterdir()}
    assert modes == {"chips.csv": 0o640, "journal": 0o600}
    assert Path("chips.csv").read_text() == "new"

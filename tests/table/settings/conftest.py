import pytest
from click.testing import CliRunner

from upcard.cli.main import main
from upcard.game.library import SHIPPED
from upcard.table.settings.file import load_table
from upcard.table.settings.template import map_files, table_toml
from upcard_config.reader import SettingsError


class TableFile:
    """A table's settings as `upcard init` writes them, for a technician to edit."""

    def __init__(self, folder, game="four-card-poker", rig="standard", **options):
        self.path = folder / "table.toml"
        self.write(table_toml(game, rig, **options))
        for name, text in map_files(rig).items():
            (folder / name).write_text(text)

    @property
    def text(self):
        return self.path.read_text(encoding="utf-8")

    def write(self, text):
        self.path.write_text(text, encoding="utf-8")
        return self

    def replace(self, old, new):
        assert old in self.text
        return self.write(self.text.replace(old, new, 1))

    def add(self, text):
        return self.write(f"{self.text}\n{text}\n")

    def drop_lines(self, word):
        kept = [line for line in self.text.split("\n") if word not in line]
        return self.write("\n".join(kept))

    def drop_section(self, name):
        blocks = self.text.split("\n\n")
        return self.write("\n\n".join(block for block in blocks if f"[{name}]" not in block))

    def line_of(self, text):
        lines = self.text.split("\n")
        return next(number for number, line in enumerate(lines, 1) if line.startswith(text))

    def load(self):
        return load_table(self.path)

    def problems(self):
        with pytest.raises(SettingsError) as caught:
            self.load()
        return caught.value.problems


@pytest.fixture
def table(tmp_path):
    return lambda *args, **options: TableFile(tmp_path, *args, **options)


@pytest.fixture
def upcard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    return lambda *args: CliRunner().invoke(main, [*map(str, args)], catch_exceptions=False)


@pytest.fixture
def own_game(tmp_path):
    """A house's edited copy of Four Card Poker."""

    def own_game(*edits):
        text = (SHIPPED / "four-card-poker.toml").read_text(encoding="utf-8")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        path = tmp_path / "house-game.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return own_game

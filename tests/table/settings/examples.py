"""The files in config/examples. To write them again: python -m tests.table.settings.examples"""

from tests.support.project import ROOT
from upcard.display.template import display_toml
from upcard.pool.settings.template import pool_toml
from upcard.table.settings.template import RIGS, map_files, table_toml

FOLDER = ROOT / "config" / "examples"


def examples():
    files = {"pool.toml": pool_toml(), "display.toml": display_toml()}
    for rig in RIGS:
        files[f"{rig}.toml"] = table_toml("four-card-poker", rig, pool="floor")
        files |= map_files(rig)
    return files


if __name__ == "__main__":
    for name, text in examples().items():
        (FOLDER / name).write_text(text, encoding="utf-8")

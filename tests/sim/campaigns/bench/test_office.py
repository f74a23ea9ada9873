"""The office's benchmark runs, briefly, on records that an auditor would accept."""

from tests.support.command_line import upcard
from upcard_sim.campaigns.bench import office
from upcard_sim.campaigns.bench.histories import long_office
from upcard_sim.campaigns.bench.histories.long_office import Recording
from upcard_sim.cli import bench

TABLES = (
    Recording("tidy", "basic", (1,), rare_mistake="missing-card", full=True),
    Recording("voids", "standard", (2, 3), mistake="top-card-as-sixth"),
)


def test_it_gives_its_figures_and_a_build_can_be_taken_further(tmp_path):
    figures = office.measure(0.01, tmp_path, rounds=2 * 80, tables=TABLES)

    assert bench.TARGETS["office"].keys() <= figures.keys()
    assert min(figures.values()) > 0
    path = tmp_path / "sqlite-small" / "office.toml"
    long_office.send(path, 85, long_office.record(TABLES[1], tmp_path / "recordings"), 2)
    verified = upcard("verify", path)
    assert verified.exit_code == 0
    assert "the same for 64 closed rounds" in verified.output
    assert "the same for 85 closed rounds" in verified.output

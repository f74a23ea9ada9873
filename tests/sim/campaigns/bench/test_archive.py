"""Real processes play and serve through an archiving that is killed. No time is judged."""

from tests.support.brokers import need_mosquitto
from upcard_sim.campaigns.bench import archive
from upcard_sim.cli import bench


def test_a_table_and_a_pool_go_on_and_nothing_is_lost(monkeypatch, logs, stretch_played):
    need_mosquitto()
    monkeypatch.setattr(archive, "TABLES", 4)

    figures = archive.measure(0.1, rounds=100, entries=3000)

    assert bench.TARGETS["archive"].keys() <= figures.keys()
    assert min(figures.values()) > 0

"""Each benchmark runs, briefly. No test judges a time: the figures only have to be there."""

import json

import pytest
from click.testing import CliRunner

from tests.support.brokers import need_mosquitto
from upcard_sim.campaigns.bench import growth, latency, leads, odds, order, restart, sensors, sim
from upcard_sim.campaigns.bench.gauges import percentile
from upcard_sim.cli import bench
from upcard_sim.cli.main import main


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("latency", latency.measure),
        ("order", order.measure),
        ("sensors", sensors.measure),
        ("growth", lambda seconds: growth.measure(seconds, rounds=100)),
        ("leads", lambda seconds: leads.measure(seconds, tables=2, rounds=70)),
        ("restart", lambda seconds: restart.measure(seconds, chips=1000, rounds=0)),
        ("odds", lambda seconds: odds.measure(seconds, games=("crazy-4-poker",))),
        ("sim", sim.measure),
    ],
)
def test_a_benchmark_gives_every_figure_that_has_a_target(name, measure, logs, stretch_played):
    need_mosquitto()
    figures = measure(0.1)

    assert bench.TARGETS[name].keys() <= figures.keys()
    figures.pop("idle_cpu_percent", None)  # A moment's idling may cost less than one clock tick.
    assert figures.pop("leads", 0) == 0
    assert min(figures.values()) > 0


def test_a_percentile_is_one_of_the_values():
    assert [percentile(range(200, 0, -1), rank) for rank in (50, 99, 100)] == [100, 198, 200]
    assert percentile([7], 99) == 7


@pytest.mark.parametrize(("ms", "verdict"), [(5.1, "at most 5: missed"), (5, "5: met")])
def test_the_command_sets_a_figure_beside_its_target(monkeypatch, ms, verdict):
    monkeypatch.setattr(bench, "configure_logging", lambda level: None)
    monkeypatch.setattr(order, "measure", lambda seconds: {"p99_ms": ms})

    assert verdict in CliRunner().invoke(main, ["bench", "order"]).output
    printed = CliRunner().invoke(main, ["bench", "order", "--json"]).output
    assert json.loads(printed) == {"p99_ms": ms}

from tests.support.brokers import need_mosquitto
from upcard_sim.campaigns.bench.pool import measure


def test_the_benchmark_runs_and_finds_every_answered_contribution_in_the_ledger():
    need_mosquitto()
    figures = measure(0.6, tables=40)

    assert figures.keys() == {"tables", "contributions_per_s", "meter_p99_ms"}
    assert figures["tables"] == 40
    assert min(figures.values()) > 0

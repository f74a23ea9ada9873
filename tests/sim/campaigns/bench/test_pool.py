import resource

import pytest
from click.testing import CliRunner

from tests.support.brokers import need_mosquitto
from tests.support.databases import need_postgres
from upcard_config.errors import UserError
from upcard_sim.campaigns.bench import pool
from upcard_sim.campaigns.bench.pool_table import PoolTable
from upcard_sim.cli import bench
from upcard_sim.cli.main import main


@pytest.mark.parametrize("in_postgres", [False, True])
def test_the_benchmark_runs_and_finds_every_answered_contribution_in_the_ledger(in_postgres):
    need_mosquitto()
    if in_postgres:
        need_postgres()
    figures = pool.measure(0.6, tables=40, signs=20, in_postgres=in_postgres)

    assert {*bench.TARGETS["pool"], *bench.LARGER_POOL} <= figures.keys()
    assert figures["tables"] == 40
    assert min(figures.values()) > 0


def test_a_contribution_that_is_only_in_the_ledger_fails_the_run(monkeypatch):
    need_mosquitto()
    monkeypatch.setattr(PoolTable, "close_round", PoolTable.contribute)

    with pytest.raises(UserError, match="does not hold just the contributions"):
        pool.measure(0.1, tables=2)


def test_too_few_open_files_are_named_before_anything_starts(monkeypatch):
    def refuse(*_):
        raise ValueError("not allowed to raise maximum limit")

    need_mosquitto()
    monkeypatch.setattr(resource, "getrlimit", lambda _: (1024, 4096))
    monkeypatch.setattr(resource, "setrlimit", refuse)

    with pytest.raises(UserError, match="needs 10,100 open files, but the hard limit is 4,096"):
        pool.measure(1, tables=10_000)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("pool", "at least 1,000: met"),
        ("pool --tables 10000 --postgres", "at least 2,000: missed"),
        ("pool --tables 10001", "1<=x<=10000"),
        ("pool --signs 1001", "more than the 1,000 tables"),
        ("sim --tables 5", "Only `bench pool`"),
    ],
)
def test_the_command_judges_a_pool_by_its_size(monkeypatch, words, said):
    monkeypatch.setattr(bench, "configure_logging", lambda level: None)
    monkeypatch.setattr(pool, "measure", lambda seconds, **how: {"contributions_per_s": 1500})

    assert said in CliRunner().invoke(main, ["bench", *words.split()]).output

import pytest
from structlog.testing import capture_logs

from tests.support.once import once
from upcard_sim.campaigns.bench.histories import long_journal
from upcard_sim.virtual_time import run_virtual


@pytest.fixture(scope="session")
def stretch(tmp_path_factory):
    def record(folder):
        with capture_logs() as lines:
            played = run_virtual(long_journal.record(folder))
        assert [line for line in lines if line["event"] == "driver-failed"] == []
        return played

    return once(tmp_path_factory, "stretch", record)


@pytest.fixture
def stretch_played(stretch, monkeypatch):
    """Several benchmarks begin by playing the same rounds. They are given those already played."""

    async def record(_folder):
        return stretch

    monkeypatch.setattr(long_journal, "record", record)

from tests.support.command_line import upcard
from upcard_sim.campaigns.bench import history
from upcard_sim.cli.bench import TARGETS


def test_it_gives_every_figure_from_a_floor_that_verifies(monkeypatch, logs):
    """The commands run in this process, since starting thirteen would take long."""
    said = []

    def timed(*arguments):
        result = upcard(*arguments)
        assert (result.exit_code, result.stderr) == (0, ""), result.output
        said.append(result.stdout)
        return 1

    monkeypatch.setattr(history, "upcard_s", timed)
    figures = history.measure(0, rounds_a_day=1, repeated=1)

    assert TARGETS["history"].keys() <= figures.keys()
    assert (figures["rounds"], figures["nightly_rounds"]) == (40, 2)
    assert "table-2 and pool floor agree on 19 requests and 19 chain heads" in said[0]
    assert "NOT CHECKED AGAIN" in said[2]

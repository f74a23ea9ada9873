"""A large win on presence sensors reaches the report and the search for rounds."""

from tests.audit.day import sheet
from tests.support.command_line import upcard
from upcard_sim.campaigns.scenario.run import play_script, read_script

BIG_WIN = """\
game = "four-card-poker"
rig = "standard"

[[round]]
seat1 = { ante = 500, aces_up = 100, play = "3x", hand = "9s 9d 9c 9h 3d" }
dealer = "Ah Kc 8d 7s 4c 2h"
"""


async def test_a_large_win_on_unread_stakes_is_found(tmp_path, logs):
    (tmp_path / "big-win.toml").write_text(BIG_WIN)
    floor = tmp_path / "floor"
    floor.mkdir()
    (played,) = await play_script(read_script(str(tmp_path / "big-win.toml")), floor)
    assert played.surprises == []

    award, _ = sheet(floor)["Jackpots and tax flags"]
    assert award["Paid"] == "19500.00"
    assert award["How"] == "Slip “SIM-1-1”: Supervisor 1 and Manager 1"
    assert "19,500.00" in upcard("rounds", floor, "--min-award", "19,500").stdout
    assert upcard("verify", floor).exit_code == 0

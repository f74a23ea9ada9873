import re

from tests.support.project import DOCS
from upcard.round.deviations import CATALOGUE

PAGE = DOCS / "checks.md"


def test_the_manual_gives_every_deviation_its_shipped_level_and_rulings():
    documented = {}
    for codes, level, rulings in re.findall(
        r"^\| (`.*`) \|.*\| (note|warn|hold) \|(.*)\|$", PAGE.read_text(), re.MULTILINE
    ):
        for code in re.findall(r"`([a-z-]+)`", codes):
            documented[code] = level, tuple(re.findall(r"[a-z-]+", rulings))

    assert documented == {
        code: (kind.level, kind.rulings if kind.level == "hold" else ())
        for code, kind in CATALOGUE.items()
    }

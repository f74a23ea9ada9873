"""Every name that a release made public is still there. New names are welcome."""

import re
from pathlib import Path

import pytest

from tests.release import surface
from tests.support.project import DOCS

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-1-surface"
FAMILIES = surface.families(RELEASE)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_name_of_the_release_has_gone(family):
    released = (RELEASE / f"{family}.txt").read_text(encoding="utf-8").splitlines()
    assert released

    gone = sorted(set(released) - set(FAMILIES[family]()))
    assert not gone, "Programs written against the release rely on:\n" + "\n".join(gone)


def test_an_address_that_is_not_served_is_not_counted():
    assert surface.NO_ROUTE not in FAMILIES["routes"]()


def test_whatever_the_manuals_examples_import_is_promised():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    imported = {
        f"{module}.{name}"
        for module, names in re.findall(r"^from (upcard\S*) import (.+)", manual, re.MULTILINE)
        for name in names.split(", ")
    }
    assert imported
    assert imported - set(surface.imports()) == set()

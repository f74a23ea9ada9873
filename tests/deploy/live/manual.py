"""The commands in the manual, as it gives them."""

import re

from tests.support.project import ROOT


def commands(heading, page="deployment.md", **words):
    """Those of the first block under a heading, with each word in capitals filled in."""
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1]
    block = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    words = {"REPOSITORY": "file:///media/upcard", **words}
    return re.sub("|".join(words), lambda found: words[found[0]], block).splitlines()

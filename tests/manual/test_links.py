"""Whatever the manual links to is there, and so is each page that the code names."""

import re
from urllib.parse import unquote

from tests.support.project import DOCS, FIXTURES, ROOT

PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FOLDERS = (".ci", "config", "controller", "docs", "drivers", "sim_hardware", "tests")


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them. A repeated heading is numbered."""
    found = set()
    for heading in re.findall(r"^#+ +(.+)", prose(page), re.M):
        words = re.sub(r"\]\(.*?\)", "", heading).strip().lower()
        name = anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found


def links():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)\s]+)", prose(page)):
            if not re.match(r"[a-z]+:", link):
                yield page, page.parent, link


def mentions():
    files = [file for folder in FOLDERS for file in (ROOT / folder).rglob("*")]
    for file in (ROOT / "Makefile", ROOT / "pyproject.toml", ROOT / "README.md", *files):
        installed = "node_modules" in file.parts or file.suffix == ".pyc"
        if file.is_file() and FIXTURES not in file.parents and not installed:
            for link in re.findall(rb"\bdocs/[\w-]+\.md(?:#[\w-]+)?", file.read_bytes()):
                yield file, ROOT, link.decode()


def is_there(source, folder, link):
    path, _, anchor = unquote(link).partition("#")
    target = folder / path if path else source
    return target.exists() and (not anchor or (target.is_file() and anchor in anchors(target)))


def test_every_link_and_every_page_that_is_named_exists():
    found = [*links(), *mentions()]
    broken = [f"{each[0].relative_to(ROOT)}: {each[2]}" for each in found if not is_there(*each)]

    assert found
    assert not broken, "\n".join(broken)

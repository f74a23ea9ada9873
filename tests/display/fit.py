"""Finds whatever a page cuts off, pushes off the screen, or draws over something else."""

from pathlib import Path

_TELEVISIONS = ((1920, 1080), (1080, 1920), (1280, 720))
_DESKS = ((1920, 1080), (1280, 800), (1024, 768), (768, 1024))
# As docs/supervising.md gives them.
SIZES = {
    "sign": _TELEVISIONS,
    "meter": _TELEVISIONS,
    "dealer": ((800, 480), (1024, 600), (1280, 800)),
    "pit": _DESKS,
    "index": _DESKS,
}

_DETECTOR = Path(__file__).with_suffix(".js").read_text()


def misfits(page, within=None, scrolls=None, ignore=None):
    """One line for each fault, starting "cut", "spills", "off screen", "overlaps" or "broken".

    It looks `within` one box: by default the open sheet, or else the whole page. What lies below
    the fold is a fault, except in the boxes that `scrolls` selects; "html" is the page itself.
    `ignore` selects decoration.
    """
    return page.evaluate(_DETECTOR, {"within": within, "scrolls": scrolls, "ignore": ignore})


def misfits_at(page, sizes, **options):
    """The same at each size in turn. The page is left at the size that it had."""
    page.bring_to_front()  # Behind another tab it draws once a second.
    before, found = page.viewport_size, []
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        found += [f"{width}x{height}: {fault}" for fault in misfits(page, **options)]
    page.set_viewport_size(before)
    return found

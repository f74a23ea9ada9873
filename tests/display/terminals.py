"""Working the dealer's terminal, and reading it as a dealer does."""

import itertools

from playwright.sync_api import expect

from tests.display import scenes
from tests.display.fit import SIZES, misfits

_SHIFTS = itertools.count(2)  # A new name shows that the page has taken the new state.


def show(stage, terminal, phase, step, dealer="Dealer", **changes):
    dealer = f"{dealer} {next(_SHIFTS)}"
    stage.show(scenes.dealer(phase, step, dealer=dealer, **changes))
    expect(terminal.locator(".who")).to_have_text(dealer)


def moves_at(terminal, seat):
    """Each instruction of a seat, without the name of its bet."""
    return terminal.locator(f"#work [data-seat='{seat}'] .move b")


def each_page(terminal):
    """Turn through the open sheet, or else the main screen, and back to its first page."""
    sheet = terminal.locator("dialog[open]")
    within = sheet if sheet.count() else terminal.locator("#work")
    more, back = within.locator(".more:visible"), within.locator(".back:visible")
    yield within
    while more.count():
        more.dispatch_event("click")
        yield within
    while back.count():
        back.dispatch_event("click")


def assert_fits(terminal):
    """At every size, no page clips anything, and the pages together leave nothing out."""
    terminal.bring_to_front()
    before = terminal.viewport_size
    for width, height in SIZES["dealer"]:
        terminal.set_viewport_size({"width": width, "height": height})
        terminal.evaluate("new Promise(requestAnimationFrame).then(() => document.fonts.ready)")
        seen = 0
        for within in each_page(terminal):
            assert misfits(terminal) == [], f"{width}x{height}"
            seen += within.locator(".items > :visible").count()
        assert seen == within.locator(".items > *").count(), f"{width}x{height}"
    terminal.set_viewport_size(before)

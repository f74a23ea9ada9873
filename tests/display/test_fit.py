"""The detector of clipping, on pages with one planted fault each."""

import pytest
from playwright.sync_api import Error

from tests.display.fit import misfits, misfits_at

LONG = "Pay the Bad Beat bonus to seat seven"
AT = "position: absolute; top: 50px; left:"
FOLD = f'<div id="list" style="height: 30px; overflow: auto"><p>Hold</p><p>{LONG}</p></div>'

PLANTED = {
    "an ellipsis": (
        "cut",
        f'<p style="width: 90px; overflow: hidden; text-overflow: ellipsis" class="line">{LONG}',
    ),
    "a line cut by a grandparent": (
        "cut",
        f'<div style="height: 28px; width: 150px; overflow: hidden"><div><p>{LONG}',
    ),
    "a box squeezed to nothing": ("cut", f'<p style="height: 0; overflow: hidden">{LONG}'),
    "a row below the fold": ("cut", FOLD),
    "a field's value": ("cut", f'<input style="width: 60px" value="{LONG}">'),
    "text outside its panel": (
        "spills",
        f'<p style="width: 90px; background: red" class="line">{LONG}',
    ),
    "a button past the edge": (
        "off screen",
        f'<button style="{AT} 780px" class="line">Confirm</button>',
    ),
    "text under the screen": ("off screen", '<p style="margin-top: 475px">Envy'),
    "text on text": ("overlaps", f'<p style="{AT} 0">Seat one</p><p style="{AT} 30px">Seat two'),
    "a panel on text": (
        "overlaps",
        f'<p style="{AT} 0">Envy</p><p style="{AT} 9px; padding: 20px; background: red">',
    ),
    "an amount on two lines": (
        "broken",
        '<p style="width: 60px; overflow-wrap: anywhere">$1,234,568.29',
    ),
}


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 800, "height": 480})


def show(page, body):
    css = "* { margin: 0 } body { font: 20px/1 sans-serif } .line { white-space: nowrap }"
    page.set_content(f"<!doctype html><style>{css}</style>{body}")


@pytest.mark.parametrize("fault", PLANTED)
def test_a_planted_fault_is_found_and_named(page, fault):
    kind, body = PLANTED[fault]
    show(page, body)

    assert {found.partition(":")[0] for found in misfits(page)} == {kind}


def test_tight_lines_hidden_things_and_a_sheet_over_the_page_are_no_faults(page):
    show(
        page,
        f'<p style="width: 150px; background: red">{LONG}</p><p hidden style="{AT} 900px">Gone</p>'
        f'<dialog style="margin: 0"><button>{LONG}</button></dialog>',
    )
    assert misfits(page) == []

    page.evaluate("document.querySelector('dialog').showModal()")
    assert misfits(page) == []
    assert misfits(page, within="body") != []


def test_only_a_box_that_is_meant_to_scroll_may(page):
    show(page, FOLD + "<p>Under the list</p><p style='margin-top: 500px'>Last table")

    assert misfits(page, scrolls="#list") == ['off screen: "Last table" in p']
    assert misfits(page, scrolls="#list, html") == []


def test_each_size_is_tried(page):
    show(page, f'<p style="{AT} 900px" class="line">Envy')

    found = misfits_at(page, [(1024, 600), (800, 480)])

    assert found == ['800x480: off screen: "Envy" in p.line']


def test_an_empty_page_does_not_pass(page):
    show(page, "<p hidden>Envy")

    with pytest.raises(Error, match="shows nothing"):
        misfits(page)

"""A manager decides about a fork in a browser."""

import pytest
from playwright.sync_api import expect

from tests.office.copies.test_refusals import copies, restore_to_before
from tests.support.couriers import deliver, link
from tests.support.office_staff import AUDITOR, MANAGER, Client, hire, sign_in
from upcard.courier.post import TurnedAway


def test_only_a_manager_follows_a_pc_that_was_restored(office, profile, copy, journal):
    hire(office)
    deliver(settings := link(office, copy / "table-1.toml", "table", "table-1"))
    seq = restore_to_before(journal, 9)
    with pytest.raises(TurnedAway):
        deliver(settings)
    auditor = Client(office, AUDITOR)
    assert "A manager decides" in auditor.get("/copies").text
    assert auditor.post(f"/copies/1/follow/{seq}", reason="Mine").status == 403

    page = sign_in(profile.open("about:blank"), office, MANAGER)
    page.goto(f"{office.url}/copies")
    expect(page.get_by_role("heading", level=2)).to_contain_text("table table-1 has forked")
    page.get_by_label("Reason").fill("Restored after a disk fault")
    page.get_by_role("button", name="Follow the PC").click()

    expect(page.locator(".mark")).to_have_text([f"superseded from record {seq}", "current"])
    deliver(settings)
    assert copies(office)[-1].head_seq == seq
    profile.clear()

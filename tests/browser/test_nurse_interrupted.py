"""A reload, and a redraw under her finger."""

import pytest
from playwright.sync_api import expect

from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]


def test_neither_a_half_typed_patient_nor_a_tap_is_lost(team):
    team.client("nurse").add_patient()
    page = team.page("nurse", phone=True)
    page.get_by_role("link", name="Add patient").tap()
    page.get_by_label("Full name").fill("Odile Fenw")
    page.get_by_label("The patient agrees").check()
    page.reload()
    expect(page.get_by_label("Full name")).to_have_value("Odile Fenw")
    expect(page.get_by_label("The patient agrees")).to_be_checked()
    page.get_by_role("button", name="Back").tap()
    page.get_by_role("link", name="Add patient").tap()
    expect(page.get_by_label("Full name")).to_have_value("")
    expect(page.get_by_label("The patient agrees")).not_to_be_checked()
    page.get_by_role("button", name="Back").tap()

    page.get_by_role("button", name=NAME).hover()
    page.mouse.down()
    with page.expect_response("**/api/visit/"):
        page.evaluate("dispatchEvent(new Event('online'))")
    page.wait_for_timeout(500)
    page.mouse.up()
    expect(page.get_by_role("button", name="Pick clips")).to_be_visible()

"""The pages of people and services, as an admin uses them."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.admin]


@pytest.mark.parametrize("phone", [False, True], ids=["desktop", "phone"])
def test_an_admin_invites_corrects_removes_and_starts_a_service(team, phone, check_accessibility):
    page = team.page("admin", "/people/", phone=phone)
    page.get_by_label("Full name").fill("Nia Okafor")
    page.get_by_label("User name").fill(f"nia-{team.number}")
    page.get_by_label("Email").fill("typo@example.org")
    page.get_by_role("group", name="Roles", exact=True).first.get_by_label("Nurse").check()
    page.get_by_role("button", name="Add and make a link").dblclick()
    astray = re.search(r"http\S+", page.get_by_text("It works once").inner_text())[0]

    page.get_by_role("link", name="Edit the details of Nia Okafor").click()
    page.get_by_label("Email").fill("nia@example.org")
    check_accessibility(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="Nia Okafor")).to_contain_text("nia@example.org")

    page.get_by_role("group", name="Roles of Admin").get_by_label("Physician").check()
    page.get_by_role("button", name="Save the roles of Admin").click()
    expect(page.get_by_text("Admin is now physician and admin.")).to_be_visible()
    expect(page.get_by_role("link", name="Worklist")).to_be_visible()

    page.get_by_role("row", name="Nurse2").get_by_role("button", name="Remove").click()
    question = page.get_by_role("dialog", name="Remove Nurse2 from Care?")
    question.get_by_role("button", name="Remove").click()
    expect(page.get_by_label("Person")).to_contain_text("Nurse2")
    check_accessibility(page)
    page.get_by_role("button", name="Withdraw invitation").click()
    page.get_by_role("dialog").get_by_role("button", name="Withdraw invitation").click()
    expect(page.get_by_text("Nia Okafor is no longer in Care.")).to_be_visible()
    page.goto(astray)
    expect(page.get_by_role("heading", name="This link no longer works")).to_be_visible()

    page.goto("/service/")
    page.get_by_role("link", name="Start another service").click()
    page.get_by_label("Name of the new service").fill("North")
    check_accessibility(page)
    page.get_by_role("button", name="Start this service").dblclick()
    expect(page.get_by_text("You are the admin of North.")).to_be_visible()
    expect(page.get_by_role("link", name="Switch to")).to_have_count(1)

"""Single sign-on in a browser, through oidc-provider-mock."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.server import CODE
from tests.identity_provider import register_client, running_provider

pytestmark = [pytest.mark.browser, pytest.mark.admin]


@pytest.fixture
def issuer(server):
    with running_provider() as issuer:
        yield issuer
    # Other tests share the sign-in page.
    server.django("from lusweb.accounts.models import *; IdentityProvider.objects.all().delete()")


def keep_on_loopback(page):
    """The mock's page would fetch a style sheet from the internet."""
    page.context.route(
        re.compile(r"^(?!http://(127\.0\.0\.1|localhost):)"), lambda route: route.abort()
    )
    return page


def authorize(page, subject):
    page.get_by_placeholder("sub").fill(subject)
    page.get_by_role("button", name="Authorize").click()


def sign_in(page, subject):
    page.get_by_role("button", name="Sign in with Staff ID").click()
    authorize(page, subject)
    page.get_by_label("Code").fill(CODE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Sign out")).to_be_visible()


def test_an_admin_sets_it_up_and_requires_it_and_a_page_keeps_its_work(
    team, issuer, check_accessibility
):
    page = keep_on_loopback(team.page("admin", "/service/sign-in/"))
    client = register_client(issuer, page.locator("#redirect-uri").inner_text())
    for name, value in client.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Test this").click()
    authorize(page, "ada")
    expect(page.get_by_text("It works")).to_be_visible()
    page.get_by_label("Subject of Physician", exact=True).fill("pat")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Physician can now sign in")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("link", name="Link my account").click()
    page.get_by_role("button", name="Go to Staff ID").click()
    authorize(page, "ada")
    expect(page.get_by_text("now signs you in")).to_be_visible()

    doctor = keep_on_loopback(team.page("physician", "/account/"))
    doctor.get_by_label("Phone number").fill("555 01")
    page.goto("/service/sign-in/")
    page.get_by_role("button", name="Require it").click()
    expect(page.get_by_role("dialog")).to_contain_text("3 people are not linked")
    page.get_by_role("dialog").get_by_role("button", name="Require it").click()
    sign_in(page, "ada")
    expect(page.get_by_role("heading", name="Single sign-on is required")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("heading", name="Turnaround by priority")).to_be_visible()
    check_accessibility(page)

    doctor.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    cover = doctor.get_by_role("dialog", name="Signed out")
    with doctor.context.expect_page() as opened:
        cover.get_by_role("link", name="Sign in").click()
    sign_in(opened.value, "pat")
    doctor.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(cover).to_be_hidden()
    expect(doctor.get_by_label("Phone number")).to_have_value("555 01")

"""One phone and two nurses."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.server import until
from tests.browser.test_nurse import STORED, add_patient, open_app, outbox_empties, send, tap
from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]


def expect_locked(page):
    expect(page.get_by_role("heading", name="This phone is locked")).to_be_visible()
    assert "Marbury" not in page.content()


def set_pin(page, pin):
    tap(page, "Set a PIN")
    page.get_by_label("PIN of 4").fill(pin)
    page.get_by_label("The same again").fill(pin)
    tap(page, "Save PIN")
    expect(page.get_by_role("button", name="Change my PIN")).to_be_visible()


def unlock(page, name, pin):
    tap(page, f"Unlock as {name}")
    page.get_by_label("PIN", exact=True).fill(pin)
    tap(page, "Unlock")


def record_as(page, username, pin):
    tap(page, "Record a visit under my own name")
    page.get_by_label("Your user name").fill(username)
    page.get_by_label("Choose a PIN").fill(pin)
    tap(page, "Start")
    expect(page.locator("#whose")).to_contain_text(username)
    expect(page.get_by_role("heading", name="Visits")).to_be_visible()
    assert "Marbury" not in page.content()


def claim(page, username, proof):
    tap(page, f"I recorded as “{username}”")
    page.get_by_label("The PIN that you chose").fill(proof)
    tap(page, "They are mine")


def sign_out(page):
    tap(page, "Sign out")
    tap(page, "Sign out anyway")
    expect_locked(page)


def test_a_login_that_ends_hides_her_work_until_her_pin(team, check_accessibility):
    page, nurse = open_app(team), team.client("nurse")
    expect(page.locator("#whose")).to_have_text("Signed in as Nurse")
    set_pin(page, "2468")
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Pulse").fill("88")
    tap(page, "Send")
    expect(page.get_by_role("dialog")).to_contain_text(NAME)

    page.context.clear_cookies(name="sessionid")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect_locked(page)
    check_accessibility(page)
    unlock(page, "Nurse", "1357")
    expect(page.get_by_text("Wrong PIN. Tries left: 4")).to_be_visible()
    unlock(page, "Nurse", "2468")
    expect(page.get_by_label("Pulse")).to_have_value("88")
    send(page)

    # After a day with no signal, the phone has locked itself and dropped her list.
    page.context.set_offline(True)
    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=25))
    expect_locked(page)
    page.goto("/")
    expect_locked(page)
    assert NAME not in str(page.evaluate(STORED)["roster"])
    unlock(page, "Nurse", "2468")
    add_patient(page, NAME, "1941-03-09")
    page.get_by_label("Pulse").fill("90")
    send(page)

    sign_out(page)
    for left in (4, 3, 2, 1):
        unlock(page, "Nurse", "0000")
        expect(page.get_by_text(f"Tries left: {left}")).to_be_visible()
    for pin in ("0000", "2468"):
        unlock(page, "Nurse", pin)
        expect(page.get_by_text("This PIN no longer works")).to_be_visible()
    expect_locked(page)

    page.context.set_offline(False)
    team.sign_in(page, "nurse")
    outbox_empties(page)
    home = nurse.call("get", "visit/")
    assert (len(home["exams"]), len(home["patients"])) == (2, 1)


def test_a_second_nurse_records_under_her_own_name(team, check_accessibility):
    page, physician = open_app(team), team.client("physician")
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Pulse").fill("88")
    until(lambda: page.evaluate(STORED)["outbox"])
    page.context.set_offline(True)
    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=5))
    page.reload()
    expect_locked(page)

    record_as(page, f"nurse-{team.number}", "0000")  # A typed name opens nothing of its owner's.
    tap(page, "Sign out")
    exams = []
    for username in (f"Nurse2-{team.number}", "a slip of the thumb", "another slip"):
        record_as(page, username, "9753")
        add_patient(page, "Ada Newcomer", "1950-01-01")
        page.get_by_label("Unresponsive").tap()
        exams.append(send(page, patient="Ada Newcomer"))
        expect(page.get_by_role("link", name="555 0100")).to_be_visible()
        check_accessibility(page)
        sign_out(page)

    for _ in range(5):  # She has forgotten one PIN, which these tries remove.
        unlock(page, "“another slip”", "0000")
        expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("This PIN no longer works")).to_be_visible()

    # The first nurse's login still stands on the server, and must not carry these.
    page.context.set_offline(False)
    team.sign_in(page, "nurse2")
    expect(page.get_by_text("Received", exact=True)).to_have_count(1)
    claim(page, "a slip of the thumb", "9753")
    expect(page.get_by_text("Received", exact=True)).to_have_count(2)
    claim(page, "another slip", "Ada")
    expect(page.get_by_text("No patient of that name")).to_be_visible()
    claim(page, "another slip", "newcomer, ada")
    expect(page.get_by_text("Received", exact=True)).to_have_count(3)
    operators = [physician.call("get", f"exams/{exam}/")["exam"]["operator"] for exam in exams]
    assert operators == ["Nurse2"] * 3
    assert "Marbury" not in page.content()
    assert len(page.evaluate(STORED)["outbox"]) == 1


def test_a_visit_is_recorded_with_no_signal_just_after_an_upgrade(team):
    page = open_app(team)
    page.context.set_offline(True)
    page.evaluate("localStorage.clear()")  # Version 0.2 kept only the roster, and no account.
    page.goto("/")
    expect_locked(page)
    record_as(page, f"nurse-{team.number}", "9753")
    add_patient(page, NAME, "1941-03-09")
    page.get_by_label("Unresponsive").tap()
    exam = send(page)
    expect(page.get_by_role("link", name="555 0100")).to_be_visible()

    page.context.set_offline(False)
    page.get_by_role("link", name="Sign in to send").tap()
    team.sign_in(page, "nurse")
    outbox_empties(page)
    home = team.client("nurse").call("get", "visit/")
    assert ([each["id"] for each in home["exams"]], len(home["patients"])) == ([exam], 1)


def test_sign_out_leaves_nothing_under_back_or_in_another_tab(team):
    page = open_app(team)
    other_tab = page.context.new_page()
    other_tab.goto("/visit/")
    expect(other_tab.get_by_text(NAME)).to_be_visible()
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Pulse").fill("88")
    send(page)
    outbox_empties(page)
    page.get_by_role("link", name="Account").tap()
    page.get_by_role("link", name="Sign out").tap()
    page.wait_for_url("**/logout/")
    tap(page, "Sign out")
    for each in (page, other_tab):
        expect(each.get_by_label("User name")).to_be_visible()

    assert page.evaluate(STORED)["roster"] == []
    other_tab.get_by_role("link", name="Cannot sign in now?").tap()
    record_as(other_tab, "nurse2", "9753")
    tap(other_tab, "Sign out")
    expect(other_tab.get_by_label("User name")).to_be_visible()

    page.context.set_offline(True)
    page.evaluate("history.go(-3)")
    page.wait_for_url("**/visit/#/exam/*")
    expect_locked(page)
    page.go_back()
    expect_locked(page)

"""Putting things right, with or without a signal."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.server import until
from tests.browser.test_nurse import (
    STORED,
    add_patient,
    file,
    open_app,
    outbox_empties,
    padded,
    pick,
    placed,
    send,
    tap,
)
from tests.browser.test_nurse_notices import sign
from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
OTHER = "Wolfeschlegelsteinhausenbergerdorff" * 3


def give_reason(page, action="Send the correction"):
    page.get_by_label("Reason").fill("My mistake")
    tap(page, action)
    expect(page.get_by_role("dialog")).to_have_count(0)


def correct(page, label, value):
    page.get_by_role("link", name="Correct vitals").tap()
    page.get_by_label(label).fill(value)
    tap(page, "Save")
    give_reason(page)


def test_a_sent_exam_is_corrected_with_no_signal_and_after_signing(team, check_accessibility):
    page, nurse, physician = open_app(team), team.client("nurse"), team.client("physician")
    exam = nurse.send_exam({"R1": padded(0), "R2": padded(1)}, vitals={"spo2": 79, "pulse": 70})
    page.reload()
    expect(page.get_by_text("NEWS2 raised")).to_be_visible()
    until(lambda: page.evaluate(STORED)["roster"][0]["exams"])
    page.context.set_offline(True)
    page.goto("/")
    page.get_by_role("link", name="NEWS2 raised").tap()
    expect(page.get_by_text("SpO₂ 79 %")).to_be_visible()
    correct(page, "SpO₂", "97%")
    expect(page.get_by_text("SpO₂ 97 %")).to_be_visible()
    expect(page.get_by_text("not an emergency call")).to_have_count(0)
    for zone, act in (("R1", "L1"), ("R2", "withdraw")):
        page.locator(f"[data-zone={zone}]").get_by_role("button", name="Move or withdraw").tap()
        page.get_by_label("What should happen?").select_option(act)
        give_reason(page)
    expect(page.locator(".clip strong")).to_have_text(["L1"])
    tap(page, "Add clips")
    send(page, [file("more.mp4", padded(2))])
    check_accessibility(page)

    page.context.set_offline(False)
    outbox_empties(page)
    clips = nurse.analysed(exam, 3)
    assert [clip["zone"] for clip in clips if clip["to_read"]] == ["L1", "R1"]
    reading = physician.call("get", f"exams/{exam}/reading/")
    assert (reading["priority"], reading["exam"]["vitals"]["pulse"]) == (0, 70)
    (change,) = reading["exam"]["corrections"][0]["changes"]
    assert "79" in change["old"] and "97" in change["new"]

    tap(page, "Swap left and right")
    give_reason(page, "Swap")
    expect(page.locator(".note", has_text="My mistake")).to_have_count(4)
    outbox_empties(page)
    clips = nurse.analysed(exam, 3)
    assert [clip["zone"] for clip in clips if clip["to_read"]] == ["R1", "L1"]

    nurse.add_patient(OTHER)
    tap(page, "Wrong patient?")
    page.get_by_label("Name or record number").fill("wolfe")
    page.keyboard.press("Enter")
    page.get_by_role("button", name=OTHER).tap()
    tap(page, "Move the exam")
    expect(page.get_by_role("heading", name=OTHER)).to_be_visible()
    outbox_empties(page)
    check_accessibility(page)

    nurse.analysed(exam, 3)
    sign(physician, exam, "Carry on")
    expect(page.locator(".steps [aria-current]")).to_have_text("Read")
    expect(page.get_by_role("button", name="Wrong patient?")).to_have_count(0)
    correct(page, "Time of the scan", "2026-01-05T09:30")
    expect(page.get_by_text("Waiting for the physician’s addendum")).to_be_visible()
    expect(page.get_by_text("Scanned 5 Jan 2026, 09:30")).to_be_visible()
    page.get_by_role("link", name="Home").tap()
    expect(page.get_by_text("Back with the physician")).to_be_visible()
    check_accessibility(page)  # Which also finds a long name that widens the page.


def test_a_half_typed_correction_is_kept_and_shown_as_unsent(team, check_accessibility):
    page, nurse = open_app(team), team.client("nurse")
    exam = nurse.send_exam({}, vitals={"spo2": 79, "pulse": 70})
    page.goto(f"/visit/#/correct/{exam}")
    page.get_by_label("Pulse").fill("")
    until(lambda: page.evaluate(STORED)["outbox"])
    page.reload()
    expect(page.get_by_label("Pulse")).to_have_value("")
    tap(page, "Discard these changes")
    page.get_by_role("link", name="Correct vitals").tap()
    expect(page.get_by_label("Pulse")).to_have_value("70")

    page.get_by_label("SpO₂").fill("97")
    page.get_by_role("link", name="Home").tap()
    expect(unsent := page.get_by_role("link", name="Correction: not sent")).to_be_visible()
    check_accessibility(page)
    page.reload()
    unsent.tap()
    tap(page, "Save")
    give_reason(page)
    outbox_empties(page)
    corrected = nurse.call("get", f"exams/{exam}/")["exam"]
    assert (corrected["vitals"]["spo2"], corrected["vitals"]["pulse"]) == (97, 70)
    assert len(corrected["corrections"]) == 1


def test_a_draft_left_open_in_another_tab_undoes_nothing(team):
    page = open_app(team)
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Pulse").fill("88")
    until(lambda: page.evaluate(STORED)["outbox"])
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_label("Pulse")).to_have_value("88")

    pick(page, [file("R1.mp4", padded(0))])
    expect(other_tab.locator(".slot:not(.open)")).to_have_count(1)
    other_tab.get_by_label("Pulse").fill("89")
    expect(page.get_by_label("Pulse")).to_have_value("89")
    send(page)
    expect(other_tab.get_by_text("This draft has been sent")).to_be_visible()
    outbox_empties(page)
    (exam,) = team.client("nurse").call("get", "visit/")["exams"]
    assert (exam["vitals"]["pulse"], len(exam["clips"])) == (89, 1)


def test_drafts_and_queued_exams_can_be_changed(team):
    page, nurse = open_app(team), team.client("nurse")
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Systolic").fill("120/80")
    page.get_by_role("link", name="Details and consent").tap()
    page.get_by_label("Date of birth").fill("1941-09-03")
    tap(page, "Save")
    expect(page.get_by_role("heading", name="born 3 Sep")).to_be_visible()
    tap(page, "Send")
    # The second tap of a double tap may land on anything in the dialog.
    page.get_by_role("button", name="Cancel").dispatch_event("click", {"detail": 2})
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("link", name="born 3 Sep")).to_be_visible()

    page.context.set_offline(True)
    page.get_by_role("button", name=NAME).tap()
    expect(page.get_by_label("Systolic")).to_have_value("120/80")  # Her draft, not a second one.
    send(page, patient=NAME)
    tap(page, "Discard")
    page.get_by_role("dialog").get_by_role("button", name="Discard").tap()
    add_patient(page, "Somebody Else", "1950-01-01")
    page.get_by_label("Pulse").fill("188")
    exam = send(page, patient="Somebody Else")
    tap(page, "Wrong patient?")
    page.get_by_role("button", name=NAME).tap()
    tap(page, "Move the exam")
    expect(page.get_by_role("heading", name=NAME)).to_be_visible()
    tap(page, "Edit")
    page.get_by_label("Pulse").fill("88")
    send(page, [file("R1.mp4", padded(0))], NAME)

    # The exam arrives, but its answer is lost: an edit could now be ignored, so it takes a correction.
    def lose_answer(route):
        route.fetch()
        route.abort()

    page.route(f"**/api/exams/{exam}/", lose_answer)
    page.route("**/api/uploads/*/", lambda route: route.abort())
    page.context.set_offline(False)
    correct(page, "Pulse", "89")
    expect(page.get_by_role("button", name="Edit")).to_have_count(0)
    page.unroute(f"**/api/exams/{exam}/")
    until(lambda: any(c.get("upload") for e in page.evaluate(STORED)["outbox"] for c in e["clips"]))

    # Its upload has begun as R1 when she moves it.
    tap(page, "Edit")
    tap(page, "Swap left and right")
    assert placed(page) == {"R1.mp4": "L1"}
    page.unroute("**/api/uploads/*/")
    send(page, patient=NAME)
    outbox_empties(page)
    home = nurse.call("get", "visit/")
    assert [patient["name"] for patient in home["patients"]] == [NAME]
    (listed,) = home["exams"]
    assert (listed["vitals"]["pulse"], [clip["zone"] for clip in listed["clips"]]) == (89, ["L1"])

    tap(page, "Withdraw the exam")
    give_reason(page, "Withdraw")
    expect(page.get_by_text("This exam is withdrawn")).to_be_visible()
    outbox_empties(page)
    assert team.client("physician").call("post", "worklist/", {})["exams"] == []


def test_the_scans_time_is_true_whatever_the_phones_clock(team):
    page, nurse = open_app(team), team.client("nurse")
    now, year = datetime.now(UTC), timedelta(days=365)

    def set_clock(moment):
        page.clock.set_system_time(moment)
        page.goto("/visit/")
        page.get_by_role("button", name=NAME).tap()

    def is_recorded_now(exam):
        outbox_empties(page)
        scanned_at = nurse.call("get", f"exams/{exam}/")["exam"]["scanned_at"]
        return now - timedelta(minutes=2) < datetime.fromisoformat(scanned_at) <= datetime.now(UTC)

    set_clock(now - year - timedelta(days=3))
    page.get_by_label("Why this exam?").fill("Begun three days before the visit")
    until(lambda: page.evaluate(STORED)["outbox"])
    page.evaluate("""async () => {
      const { allOutgoing, changeOutgoing } = await import("/static/visit/store.js");
      await changeOutgoing((await allOutgoing())[0].id, ({ recorded }) => {
        recorded.phone -= 3 * 864e5;
        recorded.check.at -= 3 * 864e5;
      });
    }""")
    page.reload()
    page.get_by_label("Alert", exact=True).tap()
    tap(page, "Send")
    expect(page.get_by_role("dialog")).to_contain_text("scanned 3 days ago")
    tap(page, "Cancel")
    page.get_by_label("Weight").fill("80")
    shown = datetime.fromisoformat(page.get_by_label("Time of the scan").input_value())
    assert abs(shown.astimezone() - now) < timedelta(minutes=10)
    assert is_recorded_now(send(page))

    # The network puts the clock right between the scan and its sending.
    page.get_by_role("link", name="Home").tap()
    page.get_by_role("button", name=NAME).tap()
    page.context.set_offline(True)
    pick(page, [file("R1.mp4", padded(0))])
    exam = send(page)
    page.clock.set_system_time(datetime.now(UTC))
    page.context.set_offline(False)
    assert is_recorded_now(exam)


def test_a_new_patient_is_recorded_offline_and_matched_on_arrival(team):
    page, nurse = open_app(team), team.client("nurse")
    page.context.set_offline(True)
    add_patient(page, "Ada Newcomer", "1950-01-01")
    page.get_by_role("link", name="Details and consent").tap()
    page.get_by_label("Date of birth").fill("1950-02-02")
    tap(page, "Save")
    page.get_by_label("Pulse").fill("70")
    new = send(page, patient="Ada Newcomer born 2 Feb 1950")
    page.get_by_role("link", name="Home").tap()
    add_patient(page, NAME[:-1], "1941-03-09")
    page.get_by_label("Pulse").fill("71")
    misspelt = send(page, patient=NAME[:-1])

    page.context.set_offline(False)
    page.get_by_role("button", name="Same person").tap()
    tap(page, "Move the exam")
    until(lambda: nurse.call("get", f"exams/{misspelt}/")["exam"]["patient"]["name"] == NAME)
    assert nurse.call("get", f"exams/{new}/")["exam"]["patient"]["birth_date"] == "1950-02-02"

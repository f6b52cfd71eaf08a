"""Advice, retakes and the physician's instructions, as the nurse sees them."""

import pytest
from playwright.sync_api import expect

from tests.browser.server import until
from tests.browser.test_nurse import (
    STORED,
    file,
    open_app,
    outbox_empties,
    padded,
    pick,
    placed,
    send,
    tap,
)
from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
PLEURAL = 3  # The index at which `padded` gives that view.
TAP_AGAIN_AS_IT_MOVES = """(banner) => {
  const tapFirst = () => banner.querySelector("button").click();
  const onMove = () => banner.querySelectorAll(".notice").length === 1 && (watcher.disconnect(), tapFirst());
  const watcher = new MutationObserver(onMove);
  watcher.observe(banner, { childList: true });
}"""


def sign(physician, exam, plan):
    reading = physician.call("get", f"exams/{exam}/")
    for clip in reading["clips"]:
        if clip["to_read"]:
            physician.call("post", f"clips/{clip['id']}/answers/", {"grade": 0})
    revision = physician.call("get", f"exams/{exam}/")["exam"]["revision"]
    text = {"impression": "Dry", "plan": plan, "revision": revision}
    return physician.call("post", f"exams/{exam}/sign/", text)


def test_no_new_clip_displaces_one_that_she_did_not_choose(team, check_accessibility):
    page, nurse = open_app(team), team.client("nurse")
    exam = nurse.send_exam({"R1": padded(0), "R3": padded(PLEURAL)}, not_scanned={"R2": "Wound"})
    page.goto(f"/visit/#/exam/{exam}")
    expect(page.locator("[data-zone=R1]")).to_contain_text("Picture is clear")
    expect(unexpected := page.locator("[data-zone=R3]")).to_contain_text("Kept: add one more")
    expect(unexpected.get_by_role("button", name="Retake")).to_have_count(0)

    tap(page, "Add clips")
    expect(page.locator("[data-zone=R1]")).to_contain_text("1 sent")
    pick(page, [file("a.mp4", padded(1))])
    page.locator("[data-zone=R4] .slot:not(.open)").tap()
    tap(page, "Remove this clip")
    page.go_back()
    expect(page.locator(".steps [aria-current]")).to_have_text("Received")
    assert page.evaluate(STORED)["outbox"] == []

    tap(page, "Add another R3")
    pick(page, [file("b.mp4", padded(2))])
    expect(page.get_by_label("New in R3")).to_have_value("")
    send(page)
    expect(page.locator(".clip[data-zone=R3]")).to_have_count(2)

    page.locator(".clip", has_text="R3, clip 2").get_by_role("button", name="Retake R3").tap()
    pick(page, [file("c.mp4", padded(4))])
    expect(page.get_by_label("New in R3").locator(":checked")).to_have_text("Replaces R3, clip 2")
    assert placed(page) == {"c.mp4": "R3"}
    check_accessibility(page)
    send(page)
    outbox_empties(page)
    clips = nurse.analysed(exam, 4)
    assert [clip["to_read"] for clip in clips] == [True, True, False, True]
    expect(page.locator(".clip")).to_have_count(3)
    check_accessibility(page)


def test_instructions_stay_in_sight_in_their_true_state(team, check_accessibility):
    page, nurse, physician = open_app(team), team.client("nurse"), team.client("physician")
    patient = nurse.call("get", "visit/")["patients"][0]["id"]
    first = nurse.send_exam({"R1": padded(0)}, patient)
    page.reload()

    def notify(**notice):
        return physician.call("post", f"exams/{first}/notices/", notice)["id"]

    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Unresponsive").tap()
    expect(page.locator("form [role=status]")).to_contain_text("within the hour")
    page.get_by_label("Pulse").focus()
    urgent = notify(kind="urgent", text="Call an ambulance")
    expect(alarm := page.get_by_text("Call an ambulance")).to_be_in_viewport()
    expect(page.get_by_label("Pulse")).to_be_focused()
    tap(page, "Send")
    expect(page.get_by_role("dialog")).to_contain_text("Call an ambulance")
    check_accessibility(page)
    tap(page, "Yes, send")
    expect(page.locator(".steps [aria-current]")).to_have_text("Received")
    second = page.url.rpartition("/")[2]
    expect(page.get_by_text("Uploading is not an emergency call")).to_be_visible()
    expect(page.get_by_role("link", name="555 0100")).to_be_visible()

    team.client("nurse2").call("post", f"notices/{urgent}/acknowledge/")
    page.get_by_role("link", name="Home").tap()
    expect(page.get_by_text("Acknowledged by Nurse2")).to_be_visible()
    page.context.set_offline(True)
    page.reload()
    expect(alarm).to_be_in_viewport()
    tap(page, "Acknowledge")
    page.get_by_text("Your answer is still on this phone").wait_for()
    page.reload()
    expect(page.get_by_text("On this phone: your answer")).to_be_visible()
    expect(page.locator("#urgent")).to_be_empty()
    expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)
    page.context.set_offline(False)
    outbox_empties(page)
    expect(alarm).to_have_count(0)

    for text in ("Stop the diuretic", "Give oxygen"):
        notify(kind="urgent", text=text)
    expect(pinned := page.locator("#urgent .notice")).to_have_count(2)
    page.locator("#urgent").evaluate(TAP_AGAIN_AS_IT_MOVES)
    page.get_by_role("button", name="Acknowledge").first.tap()
    expect(pinned).to_have_count(1)
    expect(page.get_by_role("button", name="Acknowledge")).to_be_enabled()
    assert len(physician.call("post", "worklist/", {})["unacknowledged"]) == 1
    tap(page, "Acknowledge")
    expect(pinned).to_have_count(0)

    notify(kind="retake", zone="R1", text="More depth")
    tap(page, "Acknowledge")
    expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)
    expect(page.get_by_text("Still owed")).to_be_visible()
    page.get_by_role("link", name="Open exam").tap()
    tap(page, "Send a new R1")
    send(page, [file("again.mp4", padded(1))])
    expect(page.get_by_text("Retake sent")).to_be_visible()
    notify(kind="retake", zone="L2", text="Missing")
    tap(page, "I cannot")
    page.get_by_label("Why not?").fill("I have left")
    hanging = []
    page.route("**/acknowledge/", lambda route: hanging.append(route))
    tap(page, "Tell the physician")
    expect(page.get_by_text("The physician does not have your answer yet")).to_be_visible()
    expect(page.get_by_role("button", name="I cannot")).to_have_count(0)
    until(lambda: page.wait_for_timeout(50) or len(hanging) > 1)  # Her tap, then the outbox's try.
    hanging[1].continue_()
    expect(page.locator(".notice", has_text="I have left")).to_contain_text("Not done")
    page.get_by_role("link", name="Home").tap()
    expect(page.get_by_role("heading", name="Visits")).to_be_visible()
    expect(page.locator(".notice")).to_have_count(0)

    nurse.analysed(first, 2)
    sign(physician, first, "Furosemide 20 mg")
    report = sign(physician, second, "Furosemide 40 mg")
    expect(page.locator(".notice", has_text="20 mg")).to_contain_text("Replaced by a newer plan")
    expect(newer := page.locator(".notice", has_text="40 mg")).not_to_contain_text("do not follow")
    check_accessibility(page)
    revision = physician.call("get", f"exams/{second}/")["exam"]["revision"]
    error = {"text": "Not this patient", "entered_in_error": True, "revision": revision}
    physician.call("post", f"reports/{report['id']}/addenda/", error)
    expect(newer).to_contain_text("Withdrawn: do not follow")

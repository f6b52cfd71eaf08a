"""A nurse's day on her phone: a due scan with no signal, the conversation, her log and her alerts."""

import json
import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.reading import press, tile
from tests.browser.server import until
from tests.browser.test_nurse import STORED, file, outbox_empties, padded, send, tap
from tests.media import NAME, clip_bytes

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
ARROW = {"kind": "arrow", "frame": 2, "start": [120, 90], "end": [160, 130]}

# A real subscription would be made with the browser's maker, so this part of the browser is stood in for.
NO_PUSH_SERVICE = """
PushManager.prototype.getSubscription = async () => null;
PushManager.prototype.subscribe = async (to) => ({ toJSON: () => ({ key: to.applicationServerKey.length }) });
"""
SHOWN = """async () => {
  const worker = await navigator.serviceWorker.getRegistration("/static/alerts/");
  return (await worker.getNotifications()).map(({ title, data }) => [title, data]);
}"""


def order_scan(team, name, days, **order):
    nurse, physician = team.client("nurse"), team.client("physician")
    details = {"indication": "Heart failure", "position": "sitting", "vitals": {"weight_kg": 82}}
    exam = nurse.send_exam({}, nurse.add_patient(name), **details)
    revision = physician.call("get", f"exams/{exam}/reading/")["exam"]["revision"]
    report = {"impression": "Wet", "plan": "Furosemide 40 mg", "revision": revision}
    physician.call("post", f"exams/{exam}/sign/", report | {"next_scan_in_days": days, **order})


def test_a_second_nurse_does_a_due_scan_with_no_signal_and_talks_it_over(team, check_accessibility):
    order_scan(team, NAME, 0, next_scan_protocol="blue", next_scan_note="Weigh her first")
    order_scan(team, "Tom Later", 1)
    physician, page = team.client("physician"), team.page("nurse2", phone=True)
    due = page.get_by_role("button", name=NAME).filter(has_text="Due today")
    expect(due).to_contain_text("Weigh her first")
    expect(page.get_by_text("Coming up (1)")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("link", name=f"Patient page: {NAME}").tap()
    expect(page).to_have_url(re.compile("/patients/"))
    expect(page.get_by_text("Furosemide 40 mg").first).to_be_visible()
    page.goto("/visit/")
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")

    page.context.set_offline(True)
    page.reload()
    due.tap()
    page.get_by_role("link", name="Home").tap()
    expect(due).to_be_visible()
    assert page.evaluate(STORED)["outbox"] == []  # What the app filled in makes no draft.
    due.tap()
    expect(page.get_by_text("Furosemide 40 mg")).to_be_visible()
    expect(page.get_by_label("Why this exam?")).to_have_value("Heart failure")
    expect(page.get_by_label("Protocol")).to_have_value("blue")
    expect(page.get_by_label("Weight")).to_have_value("")
    page.get_by_role("group", name="Swelling").get_by_label("Ankles", exact=True).tap()
    page.get_by_text("Where the probe goes").tap()
    tap(page, "Probe for L3, Left PLAPS")
    expect(page.get_by_role("img", name="From the side")).to_be_visible()
    check_accessibility(page)
    exam = send(page, [file("R1.mp4", padded(0))])
    page.get_by_label("Write to the physician").fill("She is <b>much</b> better")
    page.evaluate("sessionStorage.clear()")  # as when the phone ends the app
    page.reload()
    page.get_by_role("button", name="Send the message").dblclick()
    expect(page.get_by_text("This message is still on this phone")).to_have_count(1)
    page.get_by_role("link", name="Home").tap()
    expect(page.get_by_text("On this phone: a message")).to_be_visible()
    expect(due).to_have_count(0)

    page.context.set_offline(False)
    outbox_empties(page)
    (clip,) = physician.analysed(exam, 1)
    sent = physician.call("get", f"exams/{exam}/")["exam"]
    assert (sent["protocol"], sent["symptom_lines"]) == ("blue", ["Swelling: ankles"])
    still_due = team.client("nurse").call("get", "visit/")["due"]
    assert [each["order"]["patient"]["name"] for each in still_due] == ["Tom Later"]
    assert [each["text"] for each in physician.call("get", "replies/")] == [
        "She is <b>much</b> better"
    ]
    talk = f"exams/{exam}/conversation/"
    physician.call("post", talk, {"clip": clip["id"], "frame": 2, "marks": [ARROW]})
    page.get_by_role("link", name="New message").tap()
    picture = page.get_by_role("img", name="marked frame of R1")
    picture.scroll_into_view_if_needed()
    until(lambda: picture.evaluate("image => image.naturalWidth"))
    until(lambda: physician.call("get", talk)["messages"][1]["read_at"])
    page.get_by_label("Write to the physician").press_sequentially("Than")
    physician.call("post", talk, {"text": "Gain too high", "score": 3})
    expect(page.get_by_text("Gain too high")).to_be_visible()
    page.keyboard.type("ks")
    expect(page.get_by_label("Write to the physician")).to_have_value("Thanks")
    check_accessibility(page)

    tap(page, "Play R1")
    until(lambda: page.locator("video").evaluate("video => video.currentTime > 0"))
    tap(page, "Close")
    tap(page, "More…")
    tap(page, "The picture shows a patient’s name or number")
    tap(page, "Report it")
    expect(page.get_by_text("once its clip has been checked")).to_be_visible()
    page.get_by_role("link", name="Home").tap()
    page.get_by_role("link", name="My log").tap()
    expect(page.get_by_role("link", name="Gain too high")).to_contain_text("Picture quality 3 of 5")
    check_accessibility(page)


def test_an_earlier_visit_typed_in_today_leaves_the_scan_of_today_due(team):
    order_scan(team, NAME, 0)
    nurse, page = team.client("nurse"), team.page("nurse2", phone=True)
    patient = nurse.call("get", "visit/")["due"][0]["order"]["patient"]["id"]
    phones = {"version": 0, "phone": "+44 (0)20 7946 0018, or 030/1234567 (2nd floor)"}
    nurse.call("put", f"patients/{patient}/summary/", phones)
    page.get_by_role("button", name=NAME).filter(has_text="Due today").tap()
    links = page.locator("details.record a")
    expect(links).to_have_count(2)
    assert links.evaluate_all("all => all.map((each) => each.href)") == [
        "tel:+442079460018",
        "tel:0301234567",
    ]
    page.get_by_label("Weight").fill("81")
    page.get_by_label("Time of the scan").fill(f"{datetime.now() - timedelta(2):%Y-%m-%dT%H:%M}")
    page.get_by_role("button", name="Send", exact=True).tap()
    expect(page.get_by_label("This visit is that scan")).not_to_be_checked()
    tap(page, "Yes, send")
    until(lambda: nurse.call("get", f"patients/{patient}/record/")["exam_count"] == 2)
    assert nurse.call("get", f"patients/{patient}/record/")["next_scan_due"]


def test_alerts_are_turned_on_from_home_and_show_once_with_the_app_closed(
    team, check_accessibility
):
    page, subscribed, workers = team.page("nurse", "/healthz", phone=True), [], {}
    page.context.grant_permissions(["notifications"])
    page.context.add_init_script(NO_PUSH_SERVICE)
    page.context.route(
        "**/api/alerts/browser/",
        lambda route: (subscribed.append(route.request.post_data_json), route.fulfill(status=204)),
    )
    session = page.context.new_cdp_session(page)
    session.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda news: workers.update({each["scopeURL"]: each for each in news["registrations"]}),
    )
    session.send("ServiceWorker.enable")
    page.goto("/visit/")
    tap(page, "Turn on alerts")
    expect(page.get_by_text("Alerts are on for this device.")).to_be_visible()
    page.goto("/alerts/")
    expect(page.get_by_role("button", name="Turn off")).to_be_visible()
    assert subscribed == 2 * [{"key": 65}]
    check_accessibility(page)

    page.goto("/healthz")
    alert = {"title": "Urgent", "url": "/visit/", "tag": "same", "is_pressing": True}
    registration = workers[f"{team.server.url}/static/alerts/"]["registrationId"]
    push = {"origin": team.server.url, "registrationId": registration, "data": json.dumps(alert)}
    for _ in range(2):
        session.send("ServiceWorker.deliverPushMessage", push)
    page.wait_for_timeout(500)
    assert until(lambda: page.evaluate(SHOWN)) == [["Urgent", "/visit/"]]


def test_a_physician_finds_a_reply_and_answers_with_a_frame_and_a_score(team, check_accessibility):
    nurse = team.client("nurse")
    exam = nurse.send_exam({"R1": clip_bytes()})
    talk = f"exams/{exam}/conversation/"
    page = team.page("physician")
    nurse.call("post", talk, {"text": "Is R1 enough?"})
    expect(page.get_by_text("Is R1 enough?")).to_be_visible()
    page.get_by_role("link", name="Read the message").click()
    expect(page.locator("#news")).to_contain_text("Nurse wrote: Is R1 enough?")
    until(lambda: nurse.call("get", talk)["messages"][0]["read_at"])
    page.get_by_label("Write to the nurse").press_sequentially("2 more, please")
    page.get_by_role("button", name="Send the message").click()
    expect(page.get_by_text("Not read yet")).to_be_visible()

    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Advice and quality score").click()
    dialog.get_by_role("button", name="Send to the nurse").click()
    expect(dialog).to_contain_text("Write something first")
    dialog.get_by_label("2 Hard to read").click()
    dialog.get_by_role("button", name="Send to the nurse").click()
    expect(page.get_by_text("Picture quality 2 of 5")).to_be_visible()
    tile(page, "R1").focus()
    press(page, "Enter")
    page.get_by_role("button", name="Send frame…").click()
    dialog.get_by_role("button", name="Send to the nurse").click()
    expect(page.get_by_role("img", name="marked frame of R1")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Enlarge").click()
    enlarged = dialog.get_by_role("img", name="marked frame of R1")
    until(lambda: enlarged.evaluate("image => image.naturalWidth"))
    enlarged.dispatch_event("error")
    expect(dialog).to_contain_text("The picture could not be fetched")
    dialog.get_by_role("button", name="Try again").click()
    until(lambda: enlarged.evaluate("image => image.naturalWidth"))
    check_accessibility(page)
    sent = [
        (each["text"], each["score"], each["zone"]) for each in nurse.call("get", talk)["messages"]
    ]
    assert sent[1:] == [("2 more, please", None, ""), ("", 2, ""), ("", None, "R1")]
    assert team.client("physician").call("get", f"exams/{exam}/reading/")["answers"] == []


def test_the_repair_page_names_its_patient_and_fits_a_laptop(team, check_accessibility):
    nurse = team.client("nurse")
    (clip,) = nurse.analysed(nurse.send_exam({"R1": clip_bytes()}), 1)
    nurse.call("post", f"clips/{clip['id']}/report-identifier/")
    page = team.page("admin", f"/clips/{clip['id']}/repair/")
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.locator("#patient")).to_contain_text(f"{NAME} born 9 Mar 1941")
    for name in ("Add a box", "Confirm: it is anonymous", "Play", "Frame ›"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Play").click()
    captions, caption = set(), page.locator(".caption").first
    until(lambda: captions.add(caption.inner_text()) or len(captions) > 3, pause_s=0.03)
    assert all(" frame " in each for each in captions)
    check_accessibility(page)

"""One patient over three visits, with two nurses and two physicians who never meet."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reading import tile
from tests.media import NAME, clip_bytes

pytestmark = pytest.mark.browser
UNGRADED_WITH_A_SIGN = """async (patient) => {
  const [{ pointsOf }, { zoneGrid }] = await Promise.all(
    ["course", "zone-grid"].map((name) => import(`/static/care/${name}.js`)));
  const [first] = pointsOf((await (await fetch(`/api${patient}record/`)).json()).exams);
  Object.assign(first.zones[0], { grade: null, count: null, limitation: "no usable clip" });
  const tables = JSON.parse(document.getElementById("tables").textContent);
  return zoneGrid([first], tables, String).querySelector("td").textContent;
}"""


def send_visit(nurse, weight, aim, position="Sitting"):
    nurse.get_by_role("radio", name=position).check()
    nurse.get_by_label("Weight").fill(weight)
    clip = {"name": "R1.mp4", "mimeType": "video/mp4", "buffer": clip_bytes(aim=aim)}
    nurse.locator("input[type=file]").set_input_files([clip])
    expect(nurse.locator("canvas.thumb")).to_have_count(1)
    nurse.get_by_role("button", name="Send", exact=True).tap()
    nurse.get_by_label("Left and right").tap()
    nurse.get_by_role("button", name="Yes, send").tap()
    expect(nurse.get_by_text("Picture is clear")).to_be_visible()


def read(physician, grade, count, effusion):
    physician.goto("/worklist/")
    physician.locator("a.exam").click()
    physician.locator(f"#answer [name=verdict][value='{grade}']").check()
    physician.get_by_label("B-line count").fill(count)
    physician.locator("#answer [name=effusion]").select_option(effusion)


def sign(physician, plan, days="", nurse=None):
    physician.get_by_label("Impression").fill("Seen.")
    physician.get_by_role("textbox", name="Plan", exact=True).fill(plan)
    physician.get_by_label("Next scan, in days").fill(days)
    if nurse:
        physician.locator("[name=next_scan_nurse]").select_option(label=nurse)
        physician.get_by_label("Note for that visit").fill("Weigh before breakfast")
    physician.get_by_role("button", name="Sign…").click()
    physician.get_by_role("button", name="Sign", exact=True).click()
    expect(physician.locator("#standing")).to_contain_text(plan)


def test_each_visit_begins_where_the_last_one_ended(team, check_accessibility):
    patient = f"/patients/{team.client('nurse').add_patient()}/"
    first_nurse = team.page("nurse", patient, phone=True)
    expect(first_nurse.get_by_text("No exam has been sent yet")).to_be_visible()
    first_nurse.get_by_role("button", name="Edit the summary").tap()
    first_nurse.get_by_label("Diagnosis").fill("Heart failure <b>NYHA 3</b>")
    first_nurse.get_by_label("Dry weight").fill("80,0")
    colleagues = {"version": 0, "allergies": "Penicillin"}
    team.client("physician2").call("put", f"{patient[1:]}summary/", colleagues)
    first_nurse.once("dialog", lambda warning: warning.accept())
    first_nurse.reload()
    first_nurse.get_by_role("button", name="Edit the summary").tap()
    first_nurse.get_by_role("button", name="Save").tap()
    expect(first_nurse.get_by_role("alert")).to_contain_text("Allergies: Penicillin")
    first_nurse.get_by_role("button", name="Save").press("Enter")
    expect(first_nurse.locator("#summary")).to_contain_text(re.compile("<b>.*Penicillin.*80.0 kg"))
    first_nurse.get_by_role("link", name="Start a visit").tap()
    send_visit(first_nurse, "84.6", aim=3, position="Supine")

    first_physician = team.page("physician")
    read(first_physician, 3, "9", "Present")
    expect(first_physician.locator("#standing")).to_contain_text("Penicillin")
    sign(first_physician, "Furosemide 80 mg", "0", "Nurse2")

    # The second nurse has never seen this patient, and neither has the second physician.
    second_nurse = team.page("nurse2", phone=True)
    second_nurse.get_by_role("button", name=re.compile(f"{NAME}.*Weigh before.*Due today")).tap()
    expect(second_nurse.get_by_text("Furosemide 80 mg")).to_be_visible()
    expect(second_nurse.get_by_role("radio", name="Supine")).to_be_checked()
    second_nurse.get_by_role("radio", name="Needs extra pillows").check()
    send_visit(second_nurse, "82.8", aim=2)

    second_physician = team.page("physician2")
    read(second_physician, 2, "5", "Absent")
    expect(second_physician.locator("#standing")).to_contain_text("Furosemide 80 mg")
    expect(second_physician.locator("#facts")).to_contain_text("needs extra pillows")
    expect(second_physician.locator("[data-zone=R1]")).to_contain_text("grade 3 (9), effusion")
    drafted = (
        "B-lines 5, were 9; coverage grades 2, were 3; effusion in R1 has gone; weight down 1.8 kg."
        " That exam was not like for like: Supine"
    )
    expect(second_physician.locator("#drafted")).to_contain_text(drafted)
    second_physician.get_by_role("button", name="Use this draft").click()
    sign(second_physician, "Furosemide 40 mg", "2")

    first_nurse.goto("/visit/")
    first_nurse.get_by_text("Coming up (1)").tap()
    first_nurse.get_by_role("button", name=re.compile(f"{NAME}.*For any nurse")).tap()
    expect(first_nurse.get_by_text("Furosemide 40 mg")).to_be_visible()
    expect(first_nurse.get_by_text("Furosemide 80 mg")).to_have_count(0)
    send_visit(first_nurse, "80.4", aim=1)

    read(first_physician, 1, "2", "Absent")
    expect(first_physician.locator("#standing")).to_contain_text("Physician2 Furosemide 40 mg")
    expect(first_physician.locator("[data-series=B-lines]")).to_contain_text("2 in 1 zonewas 5")
    sign(first_physician, "Furosemide 20 mg", "7")
    expect(tile(first_physician, "R1")).to_be_visible()
    first_physician.get_by_role("link", name=NAME).click()
    expect(first_physician.locator("#due")).to_contain_text("in 7 days")
    check_accessibility(first_physician)

    second_nurse.goto(patient)
    expect(second_nurse.locator("#plan")).to_contain_text("Furosemide 20 mg")
    row = second_nurse.get_by_role("row", name="R1 Right upper anterior")
    expect(row.get_by_role("cell")).to_have_text(["3 (9)Effusion", "2 (5)", "1 (2)"])
    expect(second_nurse.locator("#grid thead")).to_contain_text("✕ Supine")
    expect(second_nurse.get_by_text("Plan, superseded")).to_have_count(2)
    second_nurse.locator("#exams summary").nth(1).tap()
    expect(second_nurse.get_by_text("weight down 1.8 kg")).to_be_visible()
    check_accessibility(second_nurse)
    assert second_nurse.evaluate(UNGRADED_WITH_A_SIGN, patient) == "–no usable clipEffusion"

    first_physician.get_by_role("button", name="Change").click()
    first_physician.get_by_label("Note for the nurse").fill("Bring the scales")
    first_physician.get_by_role("button", name="Order", exact=True).click()
    expect(first_physician.locator("#due")).to_contain_text(re.compile("in 7 days.*the scales"))
    second_nurse.get_by_role("button", name="Discharge").tap()
    expect(second_nurse.get_by_role("dialog")).to_contain_text("will be cancelled")
    second_nurse.get_by_label("Reason").fill("At dry weight")
    second_nurse.keyboard.press("Enter")
    expect(second_nurse.locator("#due")).to_contain_text("No scan is due")
    second_nurse.get_by_role("button", name="Earlier orders").tap()
    outcomes = ["Discharged", "ended by a discharge", "replaced", "done", "done"]
    expect(second_nurse.locator(".history li")).to_contain_text(outcomes)

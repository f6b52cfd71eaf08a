"""The lung map's suggestions, the tools, an earlier exam, phrases and the next scan."""

import re

import pytest
from playwright.sync_api import expect

from inference.anonymise.fan import Fan
from tests.browser.reading import answers, open_exam, press, pretend, reading, tile
from tests.browser.server import until
from tests.browser.test_nurse import padded

pytestmark = [pytest.mark.browser, pytest.mark.physician]
COLOURED = """(selector) => {
  const canvas = document.querySelector(selector), { width, height } = canvas;
  if (canvas.hidden || !width) return 0;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  return data.filter((green, at) => at % 4 === 1 && green - data[at - 1] > 50).length;
}"""
RAYS = """async ([facts, point]) => {
  const { depthLine, rayThrough } = await import("/static/viewer/rays.js");
  return [depthLine(facts), rayThrough(facts, point)].flatMap(({ start, end }) => [...start, ...end]);
}"""


def test_she_accepts_corrects_measures_compares_and_signs(team, check_accessibility):
    nurse, physician = team.client("nurse"), team.client("physician")
    patient = nurse.add_patient()
    first = nurse.send_exam({"R1": padded(0)}, patient, vitals={"weight_kg": 82})
    state = reading(team, first)
    findings = {"grade": 3, "b_line_count": 9}
    physician.call("post", f"clips/{state['clips'][0]['id']}/answers/", findings)
    words = {"impression": "Wet", "plan": "Diuretic", "revision": state["exam"]["revision"]}
    physician.call("post", f"exams/{first}/sign/", words)
    nurse.send_exam({}, patient, vitals={"pulse": 80})
    clips = {"R1": padded(1), "R2": padded(2)}
    exam = nurse.send_exam(clips, patient, vitals={"weight_kg": 80.2})
    page = team.page("physician")
    pretend(page, R1={"effusion": True, "consolidation": None}, R2={"unsure": True})
    page.goto(f"/exams/{exam}/")
    agree = page.get_by_role("button", name=re.compile("Agree|Playing"))

    def filed(*names):
        return [[each[name] for name in names] for each in answers(team, exam)]

    expect(tile(page, "R1")).to_contain_text(re.compile("Possible fluid.*Last.*grade 3"))
    until(lambda: page.evaluate(COLOURED, ".tile canvas"))
    press(page, "q")
    until(lambda: not page.evaluate(COLOURED, ".tile canvas"))
    press(page, "q")
    expect(page.locator("#suggestions")).to_contain_text("no expert validation")
    expect(agree).to_have_count(0)
    unsure = page.get_by_role("group", name="Unsure about consolidation")
    unsure.get_by_role("button", name="No").click()
    page.get_by_role("button", name="Agree").click()
    until(lambda: filed("b_line_count", "effusion", "consolidation") == [[4, True, False]])
    expect(page.locator("#opinion")).to_contain_text("Model: unsure")
    expect(agree).to_have_count(0)
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text("The model is unsure")
    press(page, "1", "k", "Enter")
    expect(page.locator(".curves .trace")).to_have_count(3)
    until(lambda: page.evaluate(COLOURED, ".screen canvas"))
    page.get_by_label("Fluid’s size").select_option("Moderate")

    page.get_by_role("button", name="Caliper").click()
    page.get_by_label("Depth in cm").fill("12")
    press(page, "Enter")
    expect(page.locator(".pointing")).to_be_focused()
    press(page, "Enter", "Shift+ArrowDown", "Shift+ArrowDown", "Enter")
    expect(page.locator(".mark-list")).to_contain_text("depth typed as 12 cm")
    press(page, "R")
    box = page.locator(".screen canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x - 40, y - 40), page.mouse.down(), page.mouse.move(x, y), page.mouse.up()
    press(page, "K", "M")
    page.locator(".pointing").hover()
    page.mouse.down(), page.mouse.up()
    expect(page.locator(".m-mode canvas")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Add it to the report").click()

    press(page, "l")
    expect(page.locator(".beside")).to_contain_text("No earlier clip")
    page.get_by_label("Which earlier exam").select_option(first)
    expect(page.locator(".beside")).to_contain_text("Grade 3 · B-lines: 9")
    assert page.locator(".beside .loop").bounding_box()["height"] > 0.8 * box["height"]

    page.get_by_label("Impression").fill("Drying")
    page.get_by_label("Plan").focus()
    page.get_by_role("button", name="Phrases").click()
    page.get_by_label("A new phrase").fill("Same dose.")
    page.get_by_role("button", name="Keep it").click()
    page.get_by_role("button", name="Same dose.").click()
    expect(page.locator("#drafted")).to_contain_text("B-lines 4, were 9")
    page.get_by_role("button", name="Use this draft").click()
    page.get_by_label("B-line count").fill("5")
    until(lambda: (reading(team, exam)["draft"] or {}).get("drafted_comparison"))
    until(lambda: [5] in filed("b_line_count"))
    page.reload()
    expect(page.locator("#drafted")).to_contain_text("Your answers have changed")
    page.locator("[data-zone=R1] .tile").click()
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("changed since the comparison was drafted")
    press(page, "Escape")
    page.get_by_label("B-line count").fill("4")
    until(lambda: [4] in filed("b_line_count"))
    page.get_by_label("Next scan").fill("2")
    page.get_by_label("Note for that visit").fill("Weigh first")
    until(lambda: (reading(team, exam)["draft"] or {}).get("next_scan_note") == "Weigh first")
    page.reload()
    page.get_by_role("button", name="Sign…").click()
    expect(page.get_by_role("dialog")).to_contain_text("In 2 days")
    expect(page.locator("dialog [data-zone=R1]")).to_contain_text("Moderate effusion")
    press(page, "Enter")
    expect(page.locator("#signed figure")).to_have_count(3)
    check_accessibility(page)

    signed = reading(team, exam)["signed"]
    assert signed["content"]["plan"] == "Same dose."
    assert signed["content"]["next_scan"]["note"] == "Weigh first"
    assert [zone["count"] for zone in signed["content"]["zones"][:2]] == [4, None]
    (marks,) = (each["marks"] for each in signed["answers"] if each["marks"])
    assert [mark["kind"] for mark in marks] == ["caliper", "arrow", "m_mode"]
    assert marks[0]["mm"] == round(120 * 30 / marks[0]["depth_px"], 1) and marks[0]["of"] == "fluid"


def test_on_a_phone_the_clip_and_its_grades_fit_one_screen(team, check_accessibility):
    exam = team.client("nurse").send_exam({"R1": padded(0)})
    page = open_exam(team, exam, phone=True)
    page.locator(".tile").tap()
    expect(page.locator(".caption")).to_contain_text("frame")
    parts = "h1", ".screen canvas", "#opinion", "[value='0']", "[value=unreadable]"
    for part in parts:
        expect(page.locator(part).last).to_be_in_viewport(ratio=1)
    assert page.locator(".screen canvas").bounding_box()["height"] > 250
    check_accessibility(page)

    # A fan with its apex at (200, -50), as it is and with the probe at the right.
    beam = Fan((200, -50), 0.5, 100, 400, (40, 0, 360, 400)).outline().round()
    upright = {"beam": beam.tolist(), "heatmap_box": [40, 38, 360, 350], "turns": 0}
    turned = {"beam": [[400 - y, x] for x, y in upright["beam"]], "turns": 1}
    turned["heatmap_box"] = [50, 40, 362, 360]
    size = {"size": [400, 400]}
    assert page.evaluate(RAYS, [upright | size, [256, 142]]) == pytest.approx(
        [200, 50, 200, 350, 228, 46, 312, 334], abs=2
    )
    assert page.evaluate(RAYS, [turned | size, [258, 256]]) == pytest.approx(
        [350, 200, 50, 200, 354, 228, 66, 312], abs=2
    )

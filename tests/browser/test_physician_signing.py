"""What was signed is what everybody sees, and nothing typed is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.reading import add_clip, answers, open_exam, press, reading, tile
from tests.browser.server import until
from tests.browser.test_nurse import padded

pytestmark = [pytest.mark.browser, pytest.mark.physician]
PLAN = "Furosemide\t1\t20 mg\nقلل الملح.\n" + "x" * 300
# Where a passage's tab ends, and where its right-to-left line starts and ends.
PLACES = """(passage) => ["\\t", "1", "ق", "."].map((letter) => {
  const [range, text] = [new Range(), passage.firstChild];
  range.setStart(text, text.data.indexOf(letter));
  range.setEnd(text, range.startOffset + 1);
  return range.getBoundingClientRect().x;
})"""


def sign(page, action="Sign"):
    page.get_by_role("button", name=f"{action}…").click()
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()


def test_a_signed_exam_is_read_only_until_an_addendum_which_carries_its_findings(
    team, check_accessibility
):
    exam = team.client("nurse").send_exam({"R1": padded(0)})
    page = open_exam(team, exam)
    dialog, signed = page.get_by_role("dialog"), page.locator("#signed")
    press(page, "3", "e", "t")
    page.route("**/notices/", lambda route: route.abort(), times=1)
    page.keyboard.type("More depth\n")
    expect(dialog).to_contain_text("Not sent")
    expect(dialog.get_by_role("textbox")).to_have_value("More depth")
    dialog.get_by_label("Zone").select_option("L2")
    dialog.get_by_role("button", name="Send to the nurse").click()
    expect(page.locator("#notices")).to_contain_text("Retake L2Still owed")

    page.get_by_label("Impression").fill("Congested")
    page.get_by_label("Plan").fill(PLAN)
    page.get_by_role("button", name="Sign…").dblclick()
    expect(dialog).to_contain_text("Sliding was not assessed in R1")
    expect(dialog).to_contain_text("L2: a retake was asked for")
    dialog.get_by_role("button", name="The rest are normal").click()
    findings = "Grade 3 (Over 50%); sliding present; effusion present; consolidation absent"
    expect(dialog.get_by_role("row", name="R1")).to_contain_text(findings)
    expect(dialog).not_to_contain_text("was not assessed")
    dialog.get_by_role("button", name="Sign", exact=True).click()
    expect(signed).to_contain_text(findings)
    expect(page.get_by_role("log")).to_be_empty()

    colleague = open_exam(team, exam, "physician2", phone=True)
    for each in (page, colleague):
        press(each, "0")
        expect(each.get_by_text("This answer is signed")).to_be_visible()
        expect(tile(each, "R1")).to_contain_text("✓ Grade 3EffusionSigned by Physician")
        expect(each.get_by_label("3 · Over 50%")).to_be_checked()
        expect(each.get_by_label("3 · Over 50%")).to_be_disabled()
    plan = colleague.locator("#signed .typed", has_text="Furosemide")
    tab, after_tab, first_letter, full_stop = plan.evaluate(PLACES)
    assert plan.text_content() == PLAN and after_tab > tab + 2 and full_stop < first_letter
    check_accessibility(colleague)
    colleague.close()

    page.get_by_role("button", name="Add or withdraw…").click()
    page.get_by_label("0 · No B-lines").click()
    expect(tile(page, "R1")).to_contain_text("Not signed yet")
    page.get_by_role("button", name="Discard…").click()
    dialog.get_by_role("button", name="Discard it").click()
    expect(tile(page, "R1")).to_contain_text("✓ Grade 3")
    expect(page.locator("#report")).to_be_hidden()

    add_clip(team, exam, "L2", padded(1))
    add_clip(team, exam, "L3", padded(2))
    expect(tile(page, "L3")).to_contain_text("To readLate")
    expect(page.locator("#notices")).to_contain_text("Retake L2✓ Sent")
    press(page, "d", "j", "3", "r")
    page.get_by_label("Addendum").fill("L2 is worse")
    page.get_by_label("New plan").fill("Admit now")
    page.get_by_label("Urgent").check()
    page.get_by_role("button", name="Sign the addendum…").click()
    expect(dialog).to_contain_text("Still to read: L3")
    expect(dialog.get_by_role("row", name="L2")).to_contain_text("Grade 3 (Over 50%)Changed")
    dialog.get_by_role("button", name="Sign the addendum").click()
    expect(signed).to_contain_text("Urgent addendumL2 is worseNew planAdmit nowL2Grade 3")
    expect(signed).to_contain_text("First plan, no longer in force")
    expect(tile(page, "L2")).to_contain_text("✓ Grade 3Signed by Physician")
    expect(page.locator("#alerts")).to_contain_text("Clips that came after signing: L3.")
    expect(page.locator("#notices")).to_contain_text("PlanSuperseded")
    check_accessibility(page)

    press(page, "r")
    page.get_by_label("Addendum").fill("Wrong patient")
    page.get_by_label("entered in error").check()
    until(lambda: reading(team, exam)["draft"]["entered_in_error"])
    page.reload()
    expect(page.get_by_label("Addendum")).to_have_value("Wrong patient")
    expect(page.get_by_label("entered in error")).to_be_checked()
    page.get_by_role("button", name="Sign the addendum…").click()
    dialog.get_by_role("button", name="Withdraw the report").click()
    expect(signed).to_contain_text("Report entered in error")
    expect(page.locator("#notices")).to_contain_text("Urgent findingWithdrawn")
    expect(page.get_by_label("Impression")).to_have_value("")


def test_a_page_left_open_never_overwrites_a_newer_draft(team):
    exam = team.client("nurse").send_exam({}, vitals={"pulse": 80})
    page = open_exam(team, exam)
    impression, plan = page.get_by_label("Impression"), page.get_by_label("Plan")

    def stored():
        draft = reading(team, exam)["draft"]
        return draft and (draft["impression"], draft["plan"], draft["urgent"])

    def on_another_device(**fields):
        team.client("physician").call("put", f"exams/{exam}/draft/", fields)

    impression.fill("Dry")
    until(lambda: stored() == ("Dry", "", False))
    on_another_device(impression="Wet", urgent=True)
    plan.fill("Rest")
    until(lambda: stored() == ("Wet", "Rest", True))
    expect(impression).to_have_value("Wet")
    expect(page.get_by_role("log")).to_contain_text("from another page or device")

    on_another_device(plan="Admit")
    plan.fill("Rest at home")
    expect(page.get_by_role("alert").filter(has_text="overwritten")).to_contain_text("Admit")
    assert stored() == ("Wet", "Admit", True)
    press(page, "Control+Enter")
    expect(page.get_by_text("Choose one first")).to_be_visible()
    page.get_by_role("button", name="Keep both").click()
    until(lambda: stored() == ("Wet", "Admit\nRest at home", True))

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/draft/", lose_the_answer, times=1)
    plan.fill("Admit today")
    expect(page.get_by_text("The draft is not saved yet")).to_be_visible()
    plan.fill("Admit tonight")
    expect(page.get_by_text("Draft saved")).to_be_visible()
    assert stored() == ("Wet", "Admit tonight", True)


def test_two_physicians_on_one_exam(team):
    exam = team.client("nurse").send_exam({"R1": padded(0)})
    first = open_exam(team, exam)
    until(lambda: team.client("physician2").call("post", "worklist/", {})["exams"][0]["reader"])
    second = open_exam(team, exam, "physician2")
    expect(second.get_by_text("Physician is reading this exam")).to_be_visible()
    for page, grade, plan in ((first, "1", "Rest"), (second, "3", "Admit now")):
        press(page, grade)
        page.get_by_label("Impression").fill(f"Grade {grade}")
        page.get_by_label("Plan").fill(plan)
        expect(page.get_by_text("Draft saved")).to_be_visible()
    assert [answers(team, exam, who)[0]["grade"] for who in ("physician", "physician2")] == [1, 3]

    first.get_by_role("button", name="Sign…").click()
    expect(first.get_by_role("dialog")).to_contain_text("not yet signed: Physician2")
    add_clip(team, exam, "L1", b"late")
    first.get_by_role("button", name="Sign", exact=True).click()
    expect(first.get_by_text("has changed since you opened it")).to_be_visible()
    expect(first.get_by_label("Impression")).to_have_value("Grade 1")
    expect(first.locator("[data-zone=L1]")).to_contain_text("not a video")

    second.get_by_label("Urgent").check()
    (comparison := second.get_by_label("Comparison")).fill("Worse")
    sign(first)
    expect(second.get_by_text("signed while you were writing")).to_be_visible()
    expect(comparison).to_be_focused()
    expect(tile(second, "R1")).to_contain_text("Grade 1")
    sign(second, "Sign the addendum")
    expect(first.get_by_role("log")).to_contain_text("Physician2 has signed an urgent addendum")
    expect(tile(first, "R1")).to_contain_text("Grade 3Signed by Physician2")
    (addendum,) = reading(team, exam)["reports"][0]["addenda"]
    words = [addendum[name] for name in ("text", "plan", "comparison", "urgent")]
    assert words == ["Grade 3", "Admit now", "Worse", True]

    first.goto("/worklist/")
    expect(first.locator("#alerts")).to_contain_text("Physician2 added an urgent addendum")
    first.get_by_role("button", name="I have seen it").click()
    expect(first.locator("#alerts")).not_to_contain_text("addendum")

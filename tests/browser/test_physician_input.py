"""Ordinary input never files a wrong answer."""

import pytest
from playwright.sync_api import expect

from tests.browser.reading import add_clip, open_exam, press, pretend, reading, tile
from tests.browser.server import until
from tests.browser.test_nurse import padded
from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.physician]


def filed(team, exam, name="grade"):
    """By zone, and for a range by zone and frames."""
    state = reading(team, exam)
    zones = {clip["id"]: clip["zone"] for clip in state["clips"]}

    def place(answer):
        frames = answer["first_frame"], answer["last_frame"]
        return zones[answer["clip"]] if None in frames else (zones[answer["clip"]], *frames)

    return {place(answer): answer[name] for answer in state["answers"]}


def test_clicks_and_keys_answer_only_the_clip_that_was_meant(team):
    exam = team.client("nurse").send_exam({"R1": padded(0), "R2": padded(1), "R3": padded(2)})
    page = team.page("physician")
    pretend(page)
    page.goto(f"/exams/{exam}/")
    selected, agree = page.locator("#opinion h2"), page.get_by_role("button", name="Agree")

    def wait_until_filed(expected, name="grade"):
        until(lambda: filed(team, exam, name) == expected, 30)

    for _ in range(3):
        expect(agree).to_be_enabled()
        press(page, "j")
    agree.dblclick()
    press(page, " ")  # It must not press Agree again.
    expect(selected).to_contain_text("R2")
    expect(page.get_by_text("To read", exact=True)).to_have_count(2)

    tile(page, "R2").focus()
    while not page.evaluate("document.activeElement.matches('[type=radio]')"):
        press(page, "Tab")
    press(page, " ")
    expect(selected).to_contain_text("R2")
    until(lambda: set(filed(team, exam)) == {"R1", "R2"}, 30)
    press(page, "ArrowDown", "Escape")
    agreed = filed(team, exam)["R1"]
    wait_until_filed({"R1": agreed, "R2": 0})

    page.get_by_label("3 · Over 50%").click()
    press(page, "ArrowRight")
    expect(selected).to_contain_text("R3")
    wait_until_filed({"R1": agreed, "R2": 3})

    effusion = page.get_by_role("combobox", name="Effusion")
    effusion.focus()
    press(page, "ArrowDown", "A", "End", "ArrowLeft")
    expect(selected).to_contain_text("R2")
    wait_until_filed({"R1": None, "R2": None, "R3": True}, "effusion")

    count = page.get_by_label("B-line count")
    count.press("3")
    wait_until_filed({"R1": 4, "R2": 3, "R3": None}, "b_line_count")
    press(page, "5", "Escape")
    expect(page.get_by_text("No count is saved")).to_be_visible()
    expect(count).to_have_value("35")
    wait_until_filed({"R1": 4, "R2": None, "R3": None}, "b_line_count")

    page.get_by_label("Comment").focus()
    page.keyboard.insert_text("x" * 2001)
    expect(page.get_by_text("This field is full")).to_be_visible()


def test_a_marked_range_takes_the_grade_and_undo_stays_on_its_clip(team):
    exam = team.client("nurse").send_exam({"R1": padded(0), "R2": padded(1)})
    page = open_exam(team, exam)
    caption = page.locator(".caption")

    def mark(first, last):
        page.locator("input.frame").fill(str(first))
        page.locator("input.frame").blur()
        press(page, "[", *"." * (last - first), "]")
        expect(page.locator("#answer legend").first).to_contain_text(f"{first + 1}–{last + 1}")

    press(page, "Enter")
    expect(caption).to_contain_text("frame")
    mark(1, 3)
    press(page, "a")
    expect(page.get_by_text("Frames are marked")).to_be_visible()
    page.get_by_label("3 · Over 50%").dblclick()
    expect(page.get_by_role("button", name="Remove: grade 3")).to_be_visible()

    page.route("**/answers/", lambda route: route.abort(), times=1)
    mark(5, 6)
    press(page, "2")
    expect(page.get_by_text("The label was not saved")).to_be_visible()
    press(page, "2")
    expect(page.get_by_role("button", name="Remove: grade 2")).to_be_visible()

    press(page, "j")
    expect(caption).to_contain_text("R2")
    press(page, "Backspace")
    expect(page.get_by_text("nothing to undo on this clip")).to_be_visible()
    assert filed(team, exam) == {("R1", 1, 3): 3, ("R1", 5, 6): 2}

    press(page, "k")
    page.get_by_role("button", name="Remove: grade 2").click()
    press(page, "Backspace", "Backspace")  # It is restored, and then taken back.
    expect(page.get_by_role("button", name="Remove: grade 2")).to_have_count(0)
    press(page, "Backspace")
    until(lambda: filed(team, exam) == {}, 30)


def test_live_changes_announce_themselves_and_move_neither_focus_nor_selection(
    team, check_accessibility
):
    nurse = team.client("nurse")
    exam = nurse.send_exam({"R1": padded(0), "R2": padded(1)}, vitals={"spo2": 79})
    old, other = (clip["id"] for clip in nurse.analysed(exam, 2))
    page = open_exam(team, exam)
    news, comment = page.get_by_role("log"), page.get_by_label("Comment")
    grades = page.get_by_label("2 · ")

    comment.press_sequentially("Blurred")
    place = grades.bounding_box()
    add_clip(team, exam, "R1", padded(2), replaces=old)
    expect(news).to_contain_text("A retake has replaced a clip of R1")
    expect(comment).to_be_focused()
    assert grades.bounding_box() == place
    press(page, "Escape", "2")
    until(lambda: [(a["clip"], a["grade"]) for a in reading(team, exam)["answers"]] == [(old, 2)])
    expect(tile(page, "R1").first).to_contain_text("ReplacedNot counted")
    expect(tile(page, "R1").last).to_contain_text("To read")

    page.get_by_role("button", name="Go to the retake").click()
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_label("Impression").fill("Congested")
    correction = {"reason": "Mistyped", "vitals": {"spo2": 97}, "withdraw_clips": [other]}
    nurse.call("post", f"exams/{exam}/corrections/", correction)
    expect(news).to_contain_text("Nurse has corrected this exam")
    expect(page.locator("#corrections")).to_contain_text("was 79 %, now 97 %")
    expect(page.locator(".tile")).to_have_count(1)
    nurse.call("post", f"exams/{exam}/move/", {"patient": nurse.add_patient("Ada Okafor")})
    expect(news).to_contain_text("moved to another patient")
    expect(news).to_contain_text(NAME)
    expect(page.locator("h1")).to_contain_text("Ada Okafor")
    expect(page.get_by_label("Impression")).to_be_focused()
    check_accessibility(page)

    page.get_by_role("button", name="Show replaced and withdrawn clips (2)").click()
    expect(tile(page, "R2")).to_contain_text("WithdrawnNot counted")
    page.get_by_label("Plan").fill("Rest")
    page.get_by_role("button", name="Sign…").click()
    expect(page.get_by_text("Still to read: R1.")).to_be_visible()
    press(page, "1", "Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("moved to another patient")
    expect(page.get_by_role("dialog")).to_contain_text("grades: 1, from 1 of 8 zones")
    press(page, "Escape")
    page.get_by_role("button", name="Dismiss").click()
    expect(news).to_be_empty()

    nurse.call("post", f"exams/{exam}/corrections/", {"reason": "Test", "withdraw_exam": True})
    expect(page.get_by_text("The nurse has withdrawn this exam")).to_be_visible()
    expect(grades).to_be_disabled()

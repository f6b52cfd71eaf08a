import io
import re

import pytest
from playwright.sync_api import expect

from tests.browser.server import until
from tests.browser.test_nurse import ZONES, padded
from tests.media import NAME, clip_bytes

pytestmark = [pytest.mark.browser, pytest.mark.physician]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answers(team, exam, who="physician"):
    return team.client(who).call("get", f"exams/{exam}/reading/")["answers"]


def test_an_8_zone_exam_is_read_and_signed_by_keyboard_alone(team, check_accessibility):
    nurse = team.client("nurse")
    patient = nurse.add_patient()
    earlier = nurse.send_exam(
        {"R1": clip_bytes()}, patient, vitals={"weight_kg": 80}, position="supine"
    )
    exam = nurse.send_exam(
        {zone: padded(index) for index, zone in enumerate(ZONES)}, patient, worried=True
    )
    page = team.page("physician")
    expect(page.locator("a.exam")).to_have_count(2)
    check_accessibility(page)
    press(page, "j", "Enter")
    expect(page.locator(".tile video")).to_have_count(8)
    expect(page.get_by_role("button", name=re.compile("agree", re.I))).to_have_count(1)
    expect(page.locator("#trend .scatterlayer")).to_have_count(3)
    expect(page.locator("#trend-notes")).to_contain_text("not comparable: Supine")
    check_accessibility(page)

    (
        page.keyboard.down("a"),
        page.keyboard.down("a"),
        page.keyboard.up("a"),
    )  # Held down, it confirms one.
    expect(page.get_by_text("To read")).to_have_count(7)
    press(page, "3", "e", "s", "s", "c", "5", "Escape", "m")
    page.keyboard.type("a2 is typed, not obeyed")
    press(page, "Escape", "Enter")
    expect(page.locator("#curves .trace")).to_have_count(6)
    expect(page.locator("#legend")).to_contain_text("Threshold 0.5")
    press(page, "h", "w", "+", "B", "<", "f", "2", "j", "k", "l")
    expect(page.locator("#beside")).to_contain_text("No earlier clip")
    press(page, "k")
    expect(page.locator("#beside video")).to_be_visible()
    check_accessibility(page)
    press(page, "l", "Escape", "?")
    expect(page.get_by_role("dialog")).to_contain_text("Go to the worst frame")
    check_accessibility(page)
    press(page, "Escape", "r")
    page.keyboard.type("Congested")
    press(page, "Tab")
    page.keyboard.type("Raise the diuretic")
    press(page, "Control+Enter")
    expect(page.get_by_text("Still to read: R3, R4, L1")).to_be_in_viewport(ratio=0.9)
    press(page, "Escape", "j", "j")
    for left in range(5, -1, -1):
        expect(page.get_by_role("button", name="Agree")).to_be_enabled()
        press(page, "a")
        expect(page.get_by_text("To read", exact=True)).to_have_count(left)
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text(NAME)
    press(page, "Enter")
    expect(page.get_by_role("heading", name="Signed report")).to_be_visible()
    check_accessibility(page)

    (report,) = team.client("physician").call("get", f"exams/{exam}/reading/")["reports"]
    assert report["content"]["zones"][1]["findings"] == [
        "Grade 3 (Over 50%); B-lines counted: 5; sliding absent; effusion present. a2 is typed, not obeyed"
    ]
    assert report["content"]["plan"] == "Raise the diuretic"
    whole = [each for each in answers(team, exam) if each["first_frame"] is None]
    assert len(whole) == 8 and all(each["shown"] and each["seconds"] > 0 for each in whole)
    press(page, "Shift+N")
    expect(page).to_have_url(re.compile(earlier))
    expect(page.locator(".tile video")).to_have_count(1)
    expect(page.get_by_label("Impression")).to_have_value("")


def test_a_clip_that_has_not_played_cannot_be_confirmed(team):
    exam = team.client("nurse").send_exam({"R1": clip_bytes()})
    page = team.page("physician")
    page.route("**/video/", lambda route: None)
    page.goto(f"/exams/{exam}/")
    expect(page.get_by_role("button", name="Playing")).to_be_disabled()
    press(page, "a")
    expect(page.get_by_text("Let this clip play through first")).to_be_visible()
    assert answers(team, exam) == []
    page.unroute_all(behavior="ignoreErrors")


def test_two_physicians_on_one_exam(team):
    exam = team.client("nurse").send_exam({"R1": clip_bytes()})
    first = team.page("physician", f"/exams/{exam}/")
    until(lambda: team.client("physician2").call("post", "worklist/", {})["exams"][0]["reader"])
    second = team.page("physician2", f"/exams/{exam}/")
    expect(second.get_by_text("Physician is reading this exam")).to_be_visible()
    for page, grade, words in ((first, "1", "First"), (second, "3", "Second")):
        press(page, grade)
        page.get_by_label("Impression").fill(f"{words} impression")
        page.get_by_label("Plan").fill(f"{words} plan")
        expect(page.get_by_text("Draft saved")).to_be_visible()
    second.reload()
    expect(second.get_by_label("Impression")).to_have_value("Second impression")
    assert [answers(team, exam, who)[0]["grade"] for who in ("physician", "physician2")] == [1, 3]

    first.get_by_role("button", name="Sign…").click()
    expect(first.get_by_role("dialog")).to_be_visible()
    team.client("nurse").call(
        "post", f"exams/{exam}/clips/", data={"zone": "L1"}, files={"file": io.BytesIO(b"late")}
    )
    team.client("nurse").analysed(exam, 2)
    first.get_by_role("button", name="Sign", exact=True).click()
    expect(first.get_by_text("has changed since you opened it")).to_be_visible()
    expect(first.get_by_label("Impression")).to_have_value("First impression")
    expect(first.locator("[data-zone=L1]")).to_contain_text("not a video")
    first.get_by_role("button", name="Sign…").click()
    first.get_by_role("button", name="Sign", exact=True).click()

    expect(second.get_by_text("signed while you were writing")).to_be_visible()
    second.get_by_role("button", name="Add or withdraw").click()
    expect(second.get_by_label("Addendum")).to_have_value("Second impression\nSecond plan")
    second.get_by_role("button", name="Sign the addendum").click()
    expect(first.locator("#signed")).to_contain_text("Second plan")


def test_a_blind_exam_shows_the_model_only_after_the_answer(team, check_accessibility):
    team.server.django(
        f"Service.objects.filter(memberships__user__username='admin-{team.number}').update(blind_percent=100)"
    )
    exam = team.client("nurse").send_exam({"R1": clip_bytes(aim=3)})
    page = team.page("physician", f"/exams/{exam}/", phone=True)
    page.locator(".tile").tap()
    expect(page.locator("#caption")).to_contain_text("frame")
    expect(page.locator("#opinion")).to_contain_text("Blind")
    expect(page.locator("#curves")).to_be_hidden()
    page.get_by_label("0 · No B-lines").tap()
    expect(page.locator("#opinion")).to_contain_text("Model: grade")
    expect(page.locator("#curves .trace")).to_have_count(6)
    assert [(each["blind"], each["shown"]) for each in answers(team, exam)] == [(True, None)]
    check_accessibility(page)


def test_names_and_markup_are_shown_as_typed(team):
    nurse, typed = (
        team.client("nurse"),
        '<script>throw 1</script><img src=x onerror="throw 2"> #import',
    )
    names = ["Zoë Müller", "Жукова Варвара", "سلمى عبد الرحمن", "欧阳慧敏", typed]
    exams = [nurse.send_exam({}, nurse.add_patient(name), history=typed) for name in names]
    page = team.page("physician")
    expect(page.locator("a.exam bdi")).to_have_text(names)
    for name, exam in zip(names, exams, strict=True):
        page.goto(f"/exams/{exam}/")
        expect(page.locator("h1 bdi")).to_have_text(name)
        expect(page.locator("#facts")).to_contain_text(typed)

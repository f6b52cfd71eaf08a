import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.reading import answers, open_exam, press, pretend, reading
from tests.browser.server import until
from tests.browser.test_nurse import ZONES, padded
from tests.media import NAME, clip_bytes

pytestmark = [pytest.mark.browser, pytest.mark.physician]
GREYS = """([x, y, side]) => {
  const canvas = document.querySelector(".screen canvas"), { width, height } = canvas;
  const [left, top] = [width / 2 + (x - side / 2) * height, height / 2 + (y - side / 2) * height];
  const { data } = canvas.getContext("2d").getImageData(left, top, side * height, side * height);
  return [...data].filter((_, index) => index % 4 === 1);
}"""
PRESS_NEXT_TWICE = """() => [1, 2].forEach(() => document.body.dispatchEvent(
  new KeyboardEvent("keydown", { key: "N", bubbles: true })))"""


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
    pretend(page)
    press(page, "j", "Enter")
    expect(page.locator(".tile video")).to_have_count(8)
    expect(page.get_by_role("button", name=re.compile("agree", re.I))).to_have_count(1)
    expect(page.locator("#trend-card [data-series=Weight]")).to_contain_text("80.0")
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
    expect(page.get_by_role("button", name="Findings")).to_have_attribute("aria-pressed", "true")
    press(page, "v")
    expect(page.locator(".curves .trace")).to_have_count(6)
    expect(page.locator(".timeline-head")).to_contain_text("Threshold 0.")
    press(page, "h", "w", "+", "B", "<", "f", "2", "j", "k", "l")
    expect(page.locator(".beside")).to_contain_text("No earlier clip")
    press(page, "k")
    expect(page.locator(".beside video")).to_be_visible()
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
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(NAME)
    expect(dialog.get_by_role("row", name="R2")).to_contain_text("effusion present")
    expect(dialog).to_contain_text("Consolidation was not assessed in R1, R2, R3")
    check_accessibility(page)
    press(page, "Enter")
    expect(page.get_by_role("heading", name="Signed report")).to_be_visible()
    check_accessibility(page)

    (report,) = reading(team, exam)["reports"]
    assert report["content"]["zones"][1]["findings"] == [
        "Grade 3 (Over 50%); B-lines counted: 5; sliding absent; effusion present.\na2 is typed, not obeyed"
    ]
    assert len(report["content"]["limitations"]) == 3  # Enter did not call the rest normal.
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
    pretend(page)
    page.route("**/video/", lambda route: None)
    page.goto(f"/exams/{exam}/")
    expect(page.get_by_role("button", name="Playing")).to_be_disabled()
    press(page, "a")
    expect(page.get_by_text("Let this clip play through first")).to_be_visible()
    assert answers(team, exam) == []
    page.unroute_all(behavior="ignoreErrors")


def test_a_blind_exam_shows_the_model_only_after_the_answer(team, check_accessibility):
    team.server.django(
        f"Service.objects.filter(memberships__user__username='admin-{team.number}').update(blind_percent=100)"
    )
    exam = team.client("nurse").send_exam({"R1": clip_bytes(aim=3)})
    page = team.page("physician", f"/exams/{exam}/", phone=True)
    page.locator(".tile").tap()
    expect(page.locator(".caption")).to_contain_text("frame")
    expect(page.locator("#opinion")).to_contain_text("Blind")
    expect(page.locator(".curves")).to_be_hidden()
    expect(page.get_by_role("button", name="Outlines")).to_have_count(0)
    page.get_by_label("0 · No B-lines").tap()
    expect(page.locator("#opinion")).to_contain_text("Model: ")
    expect(page.locator(".curves")).to_contain_text("B-lines")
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


def test_the_next_exam_is_audited_as_viewed_only_once_it_is_opened(team):
    first, second = (team.client("nurse").send_exam({"R1": padded(index)}) for index in range(2))
    (clip,) = team.client("nurse").analysed(second, 1)
    page = team.page("physician")
    pretend(page)
    page.goto(f"/exams/{first}/")

    def actions():
        query = f"Event.objects.filter(actor='physician-{team.number}', subject_id__in={[second, clip['id']]})"
        return set(team.server.django(f"print(*{query}.values_list('action', flat=True))").split())

    fetched_ahead = {"exam.prefetched", "clip.prefetched"}
    until(lambda: "clip.prefetched" in actions(), pause_s=2)
    assert actions() == fetched_ahead
    page.get_by_role("button", name="Next exam").click()
    expect(page).to_have_url(re.compile(second))
    expect(page.get_by_role("button", name="Agree")).to_be_enabled()
    assert actions() >= fetched_ahead | {"exam.viewed", "clip.viewed"}


def test_a_physician_looks_under_a_held_clips_boxes_and_sees_only_the_beam(team):
    exam = team.client("nurse").send_exam({"R1": clip_bytes()})
    physician = team.client("physician")
    (clip,) = physician.analysed(exam, 1)
    square = [[220, 140], [420, 140], [420, 340], [220, 340]]
    repair = {"outline": square, "boxes": [[280, 200, 360, 280]]}
    physician.call("put", f"clips/{clip['id']}/repair/", repair)
    (clip,) = physician.analysed(exam, 1)
    page = team.page("physician", f"/exams/{exam}/")

    def spread(x, y, side):
        """How much the grey varies in a patch. Each is a share of the picture's height, from its centre."""
        return np.std(page.evaluate(GREYS, [x, y, side]))

    page.locator(".tile").click()
    expect(page.locator(".caption")).to_contain_text("frame")
    press(page, "q")  # Outlines may cross the patches.
    until(lambda: spread(0, -0.35, 0.1) > 3)
    assert spread(0, 0, 0.15) < 1
    page.get_by_role("button", name="Look under the boxes").click()
    expect(page.locator(".caption")).to_contain_text("your viewing is recorded")
    assert spread(0, 0, 0.15) > 3
    assert spread(0.6, 0, 0.15) == 0  # The original has lung here too, outside the outline.
    frame = int(page.locator("input.frame").input_value())
    step, other = (",", frame - 1) if frame else (".", 1)
    with page.expect_response(f"**/original/{other}/"):
        press(page, step)
    press(page, " ")
    until(lambda: spread(0, 0, 0.15) < 1)

    physician.call("post", f"clips/{clip['id']}/confirm/", {"run": clip["run"]})
    expect(page.get_by_role("button", name="Look under the boxes")).to_have_count(0)


def test_without_webcodecs_a_clip_still_plays_and_no_frame_is_labelled(team):
    """As on a demo that is served by plain HTTP."""
    exam = team.client("nurse").send_exam({"R1": clip_bytes()})
    page = open_exam(team, exam)
    page.evaluate("() => { delete window.VideoDecoder }")
    press(page, "Enter")
    expect(page.locator(".caption")).to_contain_text("frame numbers may be out")
    pictures = set()
    until(lambda: pictures.add(tuple(page.evaluate(GREYS, [0, 0, 0.1]))) or len(pictures) > 3)
    press(page, "f")
    expect(page.get_by_text("Nothing is marked")).to_be_visible()
    press(page, "2")
    until(lambda: [(a["grade"], a["first_frame"]) for a in answers(team, exam)] == [(2, None)])


def test_with_no_signal_nothing_of_the_last_clip_shows_under_the_next_ones_name(team):
    exam = team.client("nurse").send_exam({"R1": padded(0), "R2": padded(1)})
    page = open_exam(team, exam)
    caption, label = page.locator(".caption"), page.get_by_role("button", name="Remove: grade 2")
    heatmap = page.get_by_role("button", name="Heatmap")
    # The grid fetches each clip's timeline for its outlines, so R2's must fail from the start.
    (second,) = (clip["id"] for clip in reading(team, exam)["clips"] if clip["zone"] == "R2")
    page.route(f"**/clips/{second}/timeline/", lambda route: route.abort())
    page.reload()
    expect(page.locator("#opinion > *").first).to_be_visible()
    press(page, "Enter")
    expect(page.locator(".curves")).to_be_visible()
    press(page, "f", "2")
    expect(label).to_be_visible()

    page.route(re.compile("/heatmaps/"), lambda route: route.abort())
    press(page, "h")
    expect(page.get_by_text("The heatmap could not be fetched")).to_be_visible()
    expect(heatmap).to_have_attribute("aria-pressed", "false")
    press(page, "j")
    expect(caption).to_contain_text(re.compile("R2.*could not be fetched"))
    for of_the_last in (label, heatmap, page.locator(".curves"), page.locator(".screen canvas")):
        expect(of_the_last).to_be_hidden()

    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(caption).to_contain_text(re.compile("R2.*frame"))
    expect(page.locator(".curves")).to_be_visible()


def test_moving_on_passes_no_exam_by_and_leaves_no_work_behind(team):
    first, second, _ = (team.client("nurse").send_exam({}, vitals={"pulse": 80}) for _ in range(3))
    page = open_exam(team, first)
    impression = page.get_by_label("Impression")
    page.evaluate(PRESS_NEXT_TWICE)
    expect(page).to_have_url(re.compile(second))
    expect(page.locator("#report")).to_have_js_property("inert", False)

    page.route("**/draft/", lambda route: route.abort())
    impression.fill("Wet")
    page.go_back()
    expect(page.locator("#toast")).to_contain_text("No connection")
    expect(page).to_have_url(re.compile(second))
    page.unroute_all()
    expect(page.get_by_text("Draft saved")).to_be_visible()
    assert reading(team, second)["draft"]["impression"] == "Wet"
    page.go_back()
    expect(page).to_have_url(re.compile(first))
    expect(impression).to_have_value("")

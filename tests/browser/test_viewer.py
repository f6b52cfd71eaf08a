"""Clips that are still arriving, and clips that were recorded on their side."""

import pytest
from playwright.sync_api import expect

from tests.browser.reading import answers, press
from tests.browser.server import until
from tests.media import clip_bytes

pytestmark = [pytest.mark.browser, pytest.mark.physician]
# Until `window.isCut` is cleared, the link fails at the file's last byte.
FRAIL_LINK = """{
  const real = window.fetch;
  window.isCut = true;
  window.fetch = async (path, options) => {
    const response = await real(path, options);
    const [, last, size] = response.headers.get("Content-Range")?.match(/-(\\d+)\\/(\\d+)/) ?? [];
    if (!window.isCut || Number(last) !== size - 1) return response;
    const parts = [(await response.bytes()).slice(0, -1)];
    const pull = (stream) => (parts.length ? stream.enqueue(parts.pop()) : stream.error(new TypeError()));
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), response);
  };
}"""
PROBE_AT_THE_RIGHT = """{
  const real = window.fetch;
  window.fetch = async (path, options) => {
    const response = await real(path, options);
    if (!path.endsWith("/reading/")) return response;
    const state = await response.json();
    for (const { facts } of state.clips) Object.assign(facts, { turns: 1, turns_are_certain: true });
    return Response.json(state);
  };
}"""
IS_INK_AT = """([x, y]) => {
  const canvas = document.querySelector(".screen canvas"), { left, top } = canvas.getBoundingClientRect();
  const { data } = canvas.getContext("2d").getImageData(x - left - 2, y - top - 2, 5, 5);
  return data.some((red, at) => at % 4 === 0 && red > 200 && data[at + 2] < 120);
}"""


@pytest.fixture
def exam(team):
    return team.client("nurse").send_exam({"R1": clip_bytes()})


def opened(team, exam, script):
    page = team.page("physician")
    page.add_init_script(script)
    page.goto(f"/exams/{exam}/")
    return page


def test_a_clip_plays_before_it_has_arrived_says_so_and_goes_on_after_a_cut(team, exam):
    page = opened(team, exam, FRAIL_LINK)
    video = page.locator(".tile video")
    until(lambda: video.evaluate("video => video.currentTime > 0"))
    expect(page.locator(".tile")).to_contain_text("still arriving: 99%")
    page.locator(".tile").click()
    expect(page.locator(".caption")).to_contain_text("The rest of this clip could not be fetched")
    page.evaluate("window.isCut = false")
    last = page.locator("input.frame").get_attribute("max")
    page.locator("input.frame").fill(last)
    expect(page.locator(".timeline .marker")).to_have_attribute("data-frame", last)
    expect(page.locator(".caption")).not_to_contain_text("arriving")
    until(lambda: video.evaluate("video => video.buffered.end(0) === video.duration"))

    # A browser that has dropped frames for want of memory, or refuses them, plays the whole file.
    page.add_init_script("SourceBuffer.prototype.appendBuffer = () => { throw new Error() }")
    page.reload()
    page.evaluate("window.isCut = false")
    until(lambda: video.evaluate("video => video.currentTime > 0"))


def test_marks_on_a_turned_clip_lie_where_she_points(team, exam):
    page = opened(team, exam, PROBE_AT_THE_RIGHT)
    expect(page.locator(".tile .turned")).to_have_css("rotate", "-90deg")
    page.locator(".tile").click()
    expect(page.locator(".caption")).to_contain_text("turned upright")
    press(page, "R")
    box = page.locator(".screen canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2 + 50, box["y"] + box["height"] / 2
    page.mouse.move(x, y - 80), page.mouse.down(), page.mouse.move(x, y - 20), page.mouse.up()
    until(lambda: page.evaluate(IS_INK_AT, [x, y - 70]))
    press(page, "R", "Enter", "Shift+ArrowDown", "Enter")
    (answer,) = until(lambda: [each for each in answers(team, exam) if len(each["marks"]) == 2])
    for mark in answer["marks"]:  # Down the screen is away from the probe.
        assert mark["end"][0] < mark["start"][0] and mark["end"][1] == mark["start"][1]

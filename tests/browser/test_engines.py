"""What browsers disagree about, in Chromium, Firefox and WebKit."""

import base64
import hashlib

import numpy as np
import pytest

from tests.browser import webdriver
from tests.browser.relay import Relay
from tests.browser.server import until
from tests.browser.test_nurse import STORED, padded
from tests.media import NAME, lung_pictures, write_video

pytestmark = pytest.mark.browser
FRAMES = 30
TIMES_MS = np.append(
    0, np.random.default_rng(1).choice([17, 33, 40, 150, 300], FRAMES - 1).cumsum()
)
# Reads back the number in the picture, the cell that the heatmap lights, and the marker's frame.
READ_CANVAS = """() => {
  const canvas = document.querySelector(".screen canvas");
  const pen = canvas.getContext("2d");
  const side = canvas.height, left = (canvas.width - side) / 2;
  const at = (x, y) => pen.getImageData(left + x * side, y * side, 1, 1).data;
  const picture = [0, 1, 2, 3, 4].reduce((sum, bit) => sum + ((at(0.1 + 0.2 * bit, 0.93)[1] > 90) << bit), 0);
  const reds = Array.from({ length: 32 }, (_, cell) => at(((cell % 8) + 0.5) / 8, ((cell >> 3) + 0.5) / 8));
  const warmth = reds.map(([red, , blue]) => red - blue);
  return [picture, warmth.indexOf(Math.max(...warmth)), Number(document.querySelector(".marker").dataset.frame)];
}"""
WATCH_TWO_LOOPS = f"""async () => {{
  const seen = [];
  for (let loops = 0; loops < 2; loops += seen.at(-1)[2] < seen.at(-2)?.[2]) {{
    await new Promise(requestAnimationFrame);
    seen.push(({READ_CANVAS})());
  }}
  return seen;
}}"""
# Gives the tile's length, once it has gone round.
TILE_LOOPS = """async () => {
  const video = document.querySelector(".tile video");
  for (let time = 0; video.currentTime > time - 1; await new Promise(requestAnimationFrame))
    time = Math.max(time, video.currentTime);
  return video.duration;
}"""
ANSWER_HEATMAPS = """(maps) => {
  const real = window.fetch;
  window.fetch = async (path, options) => path.includes("/heatmaps/") ? Response.json(maps) : real(path, options);
}"""


@pytest.fixture(params=["chromium", *webdriver.ENGINES])
def open_page(request, team):
    if request.param == "chromium":
        yield team.page
        return
    with webdriver.ENGINES[request.param]() as driver:

        def open_page(name, path):
            page = webdriver.Page(driver, team.server.url)
            page.sign_in(f"{name}-{team.number}", path)
            return page

        yield open_page


def numbered_exam(team, folder):
    """Each frame carries its number in five bars, and lasts from 17 to 300 ms."""
    frames = [picture[:, 56:256] // 2 + 20 for picture in lung_pictures(count=FRAMES, aim=3)[1]]
    for number, frame in enumerate(frames):
        frame[178:] = np.repeat([150 if number >> bit & 1 else 30 for bit in range(5)], 40)
    video = write_video(folder / "a.mp4", frames, times_ms=TIMES_MS.tolist(), crf="12")
    exam = team.client("nurse").send_exam({"R1": video.read_bytes()})
    physician = team.client("physician")
    (clip,) = physician.analysed(exam, 1)
    whole = {"outline": [[0, 0], [200, 0], [200, 200], [0, 200]], "automatic_boxes": False}
    physician.call("put", f"clips/{clip['id']}/repair/", whole)
    physician.analysed(exam, 1)
    return exam


@pytest.mark.physician
def test_picture_heatmap_and_marker_show_one_frame_at_a_variable_rate(team, open_page, tmp_path):
    exam = numbered_exam(team, tmp_path)
    page = open_page("physician", f"/exams/{exam}/")

    def press(keys):
        for key in keys:
            page.press("body", key)

    def wait_for_frame(number):
        until(lambda: page.evaluate(READ_CANVAS) == [number] * 3, 30)

    numbered = base64.b64encode(np.eye(64, dtype=np.uint8)[:FRAMES] * 255).decode()
    page.wait_for_selector(".tile video")
    assert page.evaluate(TILE_LOOPS) == pytest.approx((TIMES_MS[-1] + 40) / 1000, abs=0.3)
    page.click(".tile")
    page.evaluate(ANSWER_HEATMAPS, {"rows": 8, "columns": 8, "levels": numbered})
    page.wait_for_selector(".curves .trace")
    press("qh")  # Outlines could cross the pixels that are read.
    until(lambda: page.evaluate(READ_CANVAS)[1] > 0, 30)
    playing = page.evaluate(WATCH_TWO_LOOPS)
    assert all(len(set(each)) == 1 for each in playing) and len({each[0] for each in playing}) > 8

    press(" " + "," * FRAMES)
    for number in range(FRAMES):
        wait_for_frame(number)
        press(".")
    press("..f1")
    wait_for_frame(FRAMES - 1)
    press(",,,,[..]2")
    wait_for_frame(FRAMES - 3)

    def labels():
        answers = team.client("physician").call("get", f"exams/{exam}/reading/")["answers"]
        return [(each["first_frame"], each["last_frame"], each["grade"]) for each in answers]

    until(lambda: labels() == [(FRAMES - 1, FRAMES - 1, 1), (FRAMES - 5, FRAMES - 3, 2)], 30)

    page.click(".track")  # In its middle.
    wait_for_frame(int(np.searchsorted(TIMES_MS, (TIMES_MS[-1] + 40) / 2)) - 1)


@pytest.mark.nurse
@pytest.mark.parametrize("engine", webdriver.ENGINES)
def test_an_exam_recorded_offline_is_sent_when_the_signal_returns(team, engine, tmp_path):
    """The nurse's own tests do this and more in Chromium."""
    team.client("nurse").add_patient()
    nurse, content = team.client("nurse"), padded(0, 300_000)
    (path := tmp_path / "R2.mp4").write_bytes(content)
    with Relay(team.server.port) as relay, webdriver.ENGINES[engine]() as driver:
        page = webdriver.Page(driver, relay.url)
        page.sign_in(f"nurse-{team.number}", "/visit/")
        page.wait_for_selector(patient := f"//button[contains(., '{NAME}')]")
        until(lambda: page.evaluate("() => Boolean(navigator.serviceWorker.controller)"))

        relay.cut()
        page.goto("/")
        page.wait_for_selector(
            offline := "//*[contains(text(), 'No connection')]"
        )  # It moves the list.
        page.click(patient)
        page.fill("[name=pulse]", "88")
        page.fill("[type=file]", str(path))
        page.wait_for_selector(".thumb")  # It shows once the file is stored.
        until(lambda: page.evaluate(STORED)["files"] == 1)
        page.reload()
        page.click("//button[. = 'Send']")
        page.click("//label[contains(., 'Left and right')]")
        page.click("//button[. = 'Yes, send']")
        page.wait_for_selector("//*[@aria-current][. = 'On this phone']")
        path.unlink()  # The phone's own copy must do.
        page.reload()
        page.wait_for_selector(offline)
        assert nurse.call("get", "visit/")["exams"] == []

        relay.mend()
        page.wait_for_selector("//*[@aria-current][. = 'Received']")
        until(lambda: page.evaluate(STORED)["files"] == 0)
        received = nurse.call("get", f"exams/{page.url.rpartition('/')[2]}/")
    assert received["exam"]["vitals"]["pulse"] == 88
    clips = [(clip["zone"], clip["sha256"]) for clip in received["clips"]]
    assert clips == [("R2", hashlib.sha256(content).hexdigest())]

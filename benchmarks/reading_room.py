"""In Chromium, against a real server: how soon clips move, and how many frames the grid drops."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import eight_zones
from benchmarks.installs import running
from tests.browser.server import Client, launch_chromium, sign_in

# Both clocks are the browser's own, so the time that it takes to drive it is not counted.
PROBE = """
addEventListener("click", () => (sessionStorage.asked = Date.now()), true);
addEventListener("keydown", () => { sessionStorage.asked = Date.now(); window.moved = undefined; }, true);
addEventListener("playing", ({ target }) => target.requestVideoFrameCallback(() => {
  window.moved ??= Date.now() - sessionStorage.asked;
}), true);
"""
QUALITY = """() => [...document.querySelectorAll("video")].map((video) => video.getVideoPlaybackQuality())
  .reduce(([lost, all], each) => [lost + each.droppedVideoFrames, all + each.totalVideoFrames], [0, 0])"""


def measure(page):
    def moved():
        return page.wait_for_function("() => window.moved").json_value() / 1000

    opening, following = [], []
    for _ in range(5):
        page.goto("/worklist/")
        page.locator("a.exam").first.click()
        page.wait_for_url("**/exams/*/")
        opening.append(moved())
        time.sleep(4)
        page.keyboard.press("Shift+N")
        following.append(moved())
    print(f"Worklist click to first moving frame: {statistics.median(opening):.2f} s")
    print(f"Next-exam key to first moving frame: {statistics.median(following):.2f} s")
    time.sleep(20)
    lost, shown = page.evaluate(QUALITY)
    print(f"Dropped in 20 s of an 8-zone grid: {lost} of {shown} frames, {lost / shown:.2%}")


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        sync_playwright() as playwright,
        running() as server,
    ):
        contents = eight_zones(Path(name))
        for _ in range(2):
            Client(server, "nurse-0").send_exam(contents)
        page = launch_chromium(playwright).new_page(
            base_url=server.url, viewport={"width": 1440, "height": 900}
        )
        page.add_init_script(PROBE)
        page.goto("/login/")
        sign_in(page, "physician-0")
        page.wait_for_url("**/worklist/")
        measure(page)


if __name__ == "__main__":
    main()

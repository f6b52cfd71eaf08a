"""In Chromium: what the outlines cost an 8-clip grid, in dropped frames and in CPU time."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import eight_zones, screen_clip
from benchmarks.installs import running
from benchmarks.reading_room import from_link, signed_in
from tests.browser.server import Client, launch_chromium

WATCHED_S = 6
QUALITY = """() => [...document.querySelectorAll("video")].map((video) => video.getVideoPlaybackQuality())
  .reduce(([lost, all], each) => [lost + each.droppedVideoFrames, all + each.totalVideoFrames], [0, 0])"""


def watch(browser, page):
    """The frames dropped and played, and the CPU seconds of all the browser's processes."""
    devtools = browser.new_browser_cdp_session()

    def so_far():
        processes = devtools.send("SystemInfo.getProcessInfo")["processInfo"]
        return *page.evaluate(QUALITY), sum(each["cpuTime"] for each in processes)

    time.sleep(1)
    before = so_far()
    time.sleep(WATCHED_S)
    return [now - then for now, then in zip(so_far(), before, strict=True)]


def compare(browser, server, label, exam):
    with signed_in(browser, server) as page:
        from_link(page, exam)
        page.get_by_role("button", name="Outlines", pressed=True).wait_for()
        lost, played, cpu_s = watch(browser, page)
        page.keyboard.press("q")
        bare_lost, bare_played, bare_cpu_s = watch(browser, page)
    print(
        f"{label}: with outlines {lost} of {played} frames are dropped ({lost / played:.1%}),"
        f" and without {bare_lost} of {bare_played} ({bare_lost / bare_played:.1%});"
        f" CPU {cpu_s:.1f} s against {bare_cpu_s:.1f} s in {WATCHED_S} s, {cpu_s / bare_cpu_s:.2f}x"
    )


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        sync_playwright() as playwright,
        running() as server,
    ):
        small, nurse = eight_zones(Path(name)), Client(server, "nurse-0")
        large = screen_clip(Path(name, "large.mp4"), (1280, 720), 100).read_bytes()
        exams = {
            "Eight small clips": nurse.send_exam(small),
            "Eight 720p clips": nurse.send_exam(dict.fromkeys(small, large)),
        }
        browser = launch_chromium(playwright)
        for label, exam in exams.items():
            compare(browser, server, label, exam)


if __name__ == "__main__":
    main()

"""In Chromium, against a real server: how soon all eight clips of an exam move, on a fast link and a slow one."""

import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import eight_zones
from benchmarks.installs import running
from tests.browser.server import Client, launch_chromium, sign_in

MEGABITS, ROUND_TRIP_MS = 5, 40
LOOKING_S = 2  # at the worklist, before the click
# Every clock is the browser's own, so the time that it takes to drive it is not counted.
PROBE = """
const since = () => (Date.now() - sessionStorage.asked) / 1000;
const ask = () => { sessionStorage.asked = Date.now(); window.moved = new Map(); window.stalled = 0; };
sessionStorage.asked ??= Date.now();
window.moved = new Map();
window.stalled = 0;
addEventListener("click", ask, true);
addEventListener("keydown", ask, true);
// A clip has moved once its second frame is on screen.
addEventListener("loadedmetadata", ({ target }) => {
  const watch = () => target.requestVideoFrameCallback((_, { mediaTime }) =>
    mediaTime > 0 ? moved.has(target) || moved.set(target, since()) : watch());
  watch();
}, true);
addEventListener("playing", ({ target }) => target.currentTime > 0.1 && (window.stalled = since()), true);
"""
ARE_WHOLE = """() => moved.size === 8 && [...moved.keys()].every(({ buffered, duration }) =>
  buffered.length && buffered.end(0) > duration - 0.1)"""
RESULT = """() => {
  const files = performance.getEntriesByType("resource");
  const ends = files.filter(({ name }) => name.endsWith("/video/")).map((file) => file.responseEnd);
  const whole = (performance.timeOrigin + Math.max(...ends) - sessionStorage.asked) / 1000;
  return { first: Math.min(...moved.values()), all: Math.max(...moved.values()), stalled, whole };
}"""


@contextmanager
def signed_in(browser, server, is_slow=False):
    """A browser that has never seen the worklist or the reading room."""
    with browser.new_context(base_url=server.url, viewport={"width": 1440, "height": 900}) as tabs:
        tabs.set_default_timeout(120_000)
        page = tabs.new_page()
        page.goto("/login/?next=/healthz")
        sign_in(page, "physician-0")
        if is_slow:
            rate = MEGABITS * 10**6 / 8
            link = {"downloadThroughput": rate, "uploadThroughput": rate, "latency": ROUND_TRIP_MS}
            (devtools := tabs.new_cdp_session(page)).send("Network.enable")
            devtools.send("Network.emulateNetworkConditions", {"offline": False, **link})
        page.add_init_script(PROBE)
        yield page


def arrival(page):
    page.wait_for_function(ARE_WHOLE, polling=100)
    time.sleep(0.2)
    return page.evaluate(RESULT)


def from_worklist(page):
    page.goto("/worklist/")
    page.locator("a.exam").first.wait_for()
    time.sleep(LOOKING_S)
    page.locator("a.exam").first.click()
    page.wait_for_url("**/exams/*/")
    return arrival(page)


def from_link(page, exam):
    page.evaluate("sessionStorage.asked = Date.now()")
    page.goto(f"/exams/{exam}/")
    return arrival(page)


def show(label, results):
    median = {key: statistics.median(each[key] for each in results) for key in results[0]}
    print(
        f"{label}: one moves at {median['first']:.2f} s and all eight at {median['all']:.2f} s;"
        f" none stalls after {max(median['stalled'], median['all']):.2f} s;"
        f" all have arrived at {median['whole']:.2f} s"
    )


def on_a_fast_link(browser, server):
    with signed_in(browser, server) as page:
        opening, following = [], []
        for _ in range(3):
            opening.append(from_worklist(page))
            time.sleep(3)
            page.keyboard.press("Shift+N")
            following.append(arrival(page)["all"])
    show("Loopback, from the worklist", opening)
    print(f"Loopback, next-exam key: all eight move at {statistics.median(following):.2f} s")


def on_a_slow_link(browser, server, exam):
    link = f"{MEGABITS} Mb/s, {ROUND_TRIP_MS} ms"
    with signed_in(browser, server, is_slow=True) as page:
        show(f"{link}, from the worklist, first visit ever", [from_worklist(page)])
        show(f"{link}, from the worklist", [from_worklist(page) for _ in range(3)])
    with signed_in(browser, server, is_slow=True) as page:
        show(f"{link}, by a link straight to the exam, first visit ever", [from_link(page, exam)])


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        sync_playwright() as playwright,
        running() as server,
    ):
        contents, physician = eight_zones(Path(name)), Client(server, "physician-0")
        exam, _ = (Client(server, "nurse-0").send_exam(contents) for _ in range(2))
        addresses = (
            f"{server.url}/api/clips/{clip['id']}/video/" for clip in physician.analysed(exam, 8)
        )
        size = sum(len(physician.get(address).content) for address in addresses)
        print(f"The eight stored clips are {size / 10**6:.2f} MB. No clip is ever cached.")
        browser = launch_chromium(playwright)
        on_a_slow_link(browser, server, exam)
        on_a_fast_link(browser, server)


if __name__ == "__main__":
    main()

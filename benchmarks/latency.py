"""From the last byte of an upload to the result on a physician's screen, beside a warm
`lusweb analyse` of the same clip. The browser shares the machine with the server."""

import base64
import json
import statistics
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from benchmarks.inputs import FRAMES, screen_clip, small_clips
from benchmarks.installs import clinic_option, running
from tests.browser.server import Client, launch_chromium, sign_in

ROUNDS, LAST_PART_BYTES = 9, 32 * 1024
PROBE = """() => new MutationObserver(() => {
  if (document.querySelector("[data-zone=R1]")?.textContent.includes("To read")) window.shown ??= Date.now();
}).observe(document.body, { childList: true, subtree: true })"""


def to_screen_s(nurse, page, content):
    exam = nurse.send_exam({})
    page.goto(f"/exams/{exam}/")
    page.wait_for_selector("[data-zone=R1]")
    page.evaluate(PROBE)
    metadata = f"exam {base64.b64encode(exam.encode()).decode()},zone UjE="
    tus = {
        "Tus-Resumable": "1.0.0",
        "Upload-Length": str(len(content)),
        "Upload-Metadata": metadata,
    }
    url = nurse.url + nurse.post(f"{nurse.url}/api/uploads/", headers=tus).headers["Location"]
    tus["Content-Type"], split = "application/offset+octet-stream", len(content) - LAST_PART_BYTES
    nurse.patch(url, content[:split], headers=tus | {"Upload-Offset": "0"})
    time.sleep(1.5)  # for the page to finish loading
    started = time.time()
    nurse.patch(
        url, content[split:], headers=tus | {"Upload-Offset": str(split)}
    ).raise_for_status()
    shown = page.wait_for_function("() => window.shown", polling=250).json_value()
    page.goto("about:blank")
    return shown / 1000 - started


def warm_s(install, path, folder):
    lines = install.lusweb("analyse", path, path, path, "--out", folder).stdout.splitlines()
    return json.loads(lines[-1])["seconds"]


@click.command()
@clinic_option
def main(clinic):
    with (
        tempfile.TemporaryDirectory() as name,
        running(clinic) as install,
        sync_playwright() as playwright,
    ):
        folder, nurse = Path(name), Client(install, "nurse-0")
        page = launch_chromium(playwright).new_page(base_url=install.url, ignore_https_errors=True)
        page.goto("/login/")
        sign_in(page, "physician-0")
        clips = {
            "350 px": small_clips(folder)[0],
            "720p": screen_clip(folder / "720p.mp4", (1280, 720), FRAMES),
        }
        for size, path in clips.items():
            # In turns, so that whatever else the machine is doing falls on each alike.
            turns = [
                (to_screen_s(nurse, page, path.read_bytes()), warm_s(install, path, folder))
                for _ in range(ROUNDS + 1)
            ]
            ours, alone = map(statistics.median, zip(*turns[1:], strict=True))
            print(
                f"{size}: on screen in {ours:.2f} s, against {alone:.2f} s, {ours / alone:.2f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()

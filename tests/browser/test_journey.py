"""The main job, from the nurse's phone to the admin's download."""

import csv
import io
import os
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.reading import pretend
from tests.browser.server import Client, Server, until
from tests.media import NAME, clip_bytes

pytestmark = pytest.mark.browser


def exam_files():
    """Real clips where there are any, and simulated ones otherwise."""
    real = sorted(
        Path(os.environ.get("LUSWEB_REAL_DATA", "absent")).glob("blues/patient_10_R[12].mp4")
    )
    contents = [path.read_bytes() for path in real] or [clip_bytes(aim=2), clip_bytes()]
    named = zip(("R1", "R2", "L1"), (*contents, b"a shopping list"), strict=True)
    return [
        {"name": f"{NAME} {zone}.mp4", "mimeType": "video/mp4", "buffer": data}
        for zone, data in named
    ]


def test_upload_analyse_read_and_export(team, check_accessibility):
    physician = team.page("physician")
    expect(physician.get_by_text("Nothing is waiting")).to_be_visible()

    nurse = team.page("nurse", phone=True)
    nurse.get_by_role("link", name="Add patient").tap()
    nurse.get_by_label("Full name").fill(NAME)
    nurse.get_by_label("Date of birth").fill("1941-03-09")
    expect(consent := nurse.get_by_label("used for research")).not_to_be_checked()
    consent.tap()
    nurse.get_by_role("button", name="Add and start an exam").tap()
    nurse.locator("input[type=file]").set_input_files(exam_files())
    expect(nurse.locator("canvas.thumb")).to_have_count(2)
    nurse.get_by_role("button", name="Send").tap()
    nurse.get_by_label("Left and right").tap()
    nurse.get_by_role("button", name="Yes, send").tap()
    expect(nurse.get_by_text("✓ Picture is clear")).to_have_count(2)
    expect(nurse.locator("[data-zone=L1]")).to_contain_text("not a video")

    pretend(physician)
    physician.get_by_role("link", name=NAME).click()  # It has appeared with no reload.
    physician.locator("[data-zone=R1] .tile").click()
    expect(physician.locator(".curves")).to_contain_text("B-lines")
    expect(physician.locator("#answer input:checked")).to_have_count(0)
    physician.get_by_role("button", name="Agree").wait_for()
    physician.locator(".track").click(position={"x": 500, "y": 30})
    expect(physician.get_by_role("button", name="Play", exact=True)).to_be_visible()

    def picture():
        return physician.locator(".screen canvas").evaluate("canvas => canvas.toDataURL()")

    physician.wait_for_timeout(500)
    physician.get_by_role("button", name="View model").click()
    for control in ("Heatmap", "B-line model"):
        before = picture()
        physician.get_by_role("button", name=control, exact=True).click()
        until(lambda before=before: picture() != before, 20)
    physician.get_by_role("combobox", name="Heatmap").select_option("Plausible")
    physician.get_by_role("button", name="Agree").click()
    expect(physician.locator("#opinion h2")).to_contain_text("R2")
    physician.get_by_label("3 · Over 50%").check()
    physician.get_by_label("Impression").fill("Congested")
    physician.get_by_label("Plan").fill("Raise the diuretic")
    physician.get_by_role("button", name="Sign…").click()
    physician.get_by_role("button", name="Sign", exact=True).click()
    expect(nurse.get_by_text("Raise the diuretic").first).to_be_visible()

    admin = team.page("admin", "/exports/")
    admin.get_by_role("button", name="Make the export").click()
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download").click()
    archive = zipfile.ZipFile(download.value.path())
    rows = {
        row["zone"]: row for row in csv.DictReader(io.StringIO(archive.read("clips.csv").decode()))
    }
    assert set(rows) == {"R1", "R2"}
    assert (rows["R1"]["label_grade"], rows["R2"]["label_grade"]) == ("2", "3")
    assert archive.read(rows["R1"]["file_name"])[4:8] == b"ftyp"
    assert b"Marbury" not in Path(download.value.path()).read_bytes()
    check_accessibility(admin)
    for name in ("Held clips", "People", "Service"):
        admin.get_by_role("link", name=name).click()
        admin.wait_for_load_state()
        check_accessibility(admin)


def test_a_held_clip_is_repaired_and_confirmed(team, check_accessibility):
    exam = team.client("nurse").send_exam({"R1": clip_bytes(intrusion="brief_label")})
    page = team.page("admin", "/held/")
    page.get_by_role("link", name="Check").click()
    expect(page.get_by_text("text inside the beam")).to_be_visible()
    expect(page.locator(".caption").first).to_contain_text("your viewing is recorded")
    check_accessibility(page)
    area, caption = (page.locator(each).first.bounding_box() for each in (".shapes", ".caption"))
    assert caption["y"] + caption["height"] <= area["y"] + 1  # It could hide a name.
    page.mouse.move(area["x"] + area["width"] * 0.45, area["y"] + area["height"] * 0.5)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.55, area["y"] + area["height"] * 0.6)
    page.mouse.up()
    page.get_by_role("button", name="Outline corner").first.press("ArrowUp")
    page.get_by_role("button", name="Apply and analyse again").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("This clip is not held")).to_be_visible()
    (clip,) = team.client("admin").analysed(exam, 1)
    repair = team.client("admin").call("get", f"clips/{clip['id']}/repair/")["repair"]
    assert repair["boxes"] == [pytest.approx([288, 240, 352, 288], abs=2)]
    assert clip["facts"]["beam"] == repair["outline"]


def test_the_demo_prints_logins_and_analyses_its_clips(tmp_path):
    demo = Server(tmp_path, "demo").start()
    try:
        until(lambda: "Ctrl+C" in demo.log.read_text())
        passwords = dict(re.findall(r"(\w+) +password: (\S+)", demo.log.read_text()))
        assert (
            list(passwords) == ["nurse", "physician", "admin"] and len(set(passwords.values())) == 3
        )
        physician = Client(demo, "physician", passwords["physician"])
        (first, *_) = until(lambda: physician.call("post", "worklist/", {})["exams"])
        assert first["patient"]["name"].startswith("Demo Patient")
        assert physician.analysed(first["id"], 2)[0]["prediction"]["view"] == "parenchymal"
    finally:
        demo.kill()


def test_serve_prints_a_setup_link_and_the_demo_refuses_its_folder(server, tmp_path):
    assert re.search(
        rf"Create the first admin at {server.url}/setup/\w{{40}}/", server.log.read_text()
    )
    (tmp_path / "data").symlink_to(server.data)
    with pytest.raises(AssertionError, match="not the demo's folder"):
        Server(tmp_path, "demo").start()

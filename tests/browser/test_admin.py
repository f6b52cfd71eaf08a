import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.app.research.test_model_loop import bundle_zip
from tests.media import clip_bytes, distinct, zipped

pytestmark = [pytest.mark.browser, pytest.mark.admin]


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_from_an_archive_to_a_model_in_service(team, check_accessibility):
    page = team.page("admin", "/imports/")

    def go(name):
        check_accessibility(page)
        page.get_by_role("link", name=name, exact=True).click()

    clips = {f"patient_{n}.mp4": distinct(clip_bytes(aim=3), n) for n in range(3)}
    page.get_by_label("Archive (zip").set_input_files(file("a.zip", zipped(clips)))
    page.get_by_label("Sheet (CSV").set_input_files(
        file("a.csv", b"file,grade\npatient_0,3\npatient_9,1\n")
    )
    page.get_by_label("Name of this").fill("Spring <study>")
    page.get_by_label("Basis").select_option("consent")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Row 3: its file is not in the archive")).to_be_visible()
    page.get_by_role("button", name="Import the rest").click()
    expect(page.get_by_text("analysed in the background")).to_be_visible()

    go("Sprints")
    expect(page.get_by_text("parenchymal: 3")).to_be_visible(timeout=180_000)
    page.get_by_label("Name").fill("First")
    page.get_by_label("Physician", exact=True).check()
    page.get_by_role("button", name="Build the sprint").click()
    expect(page.get_by_text("0 of 3")).to_be_visible()

    reader = team.page("physician", "/labelling/")
    check_accessibility(reader)
    reader.get_by_role("link", name="Label", exact=True).click()
    for left, key in ((3, "3"), (2, "u"), (3, "1"), (2, "s"), (1, "d")):
        expect(reader.locator("h1")).to_contain_text(f"{left} left")
        expect(reader.locator(".caption")).to_contain_text(re.compile(r"frame (?!1 )"))
        check_accessibility(reader)
        reader.keyboard.press(key)
    expect(reader.get_by_text("Nothing is left")).to_be_visible()
    expect(page.get_by_text("3 of 3")).to_be_visible()
    expect(page.get_by_text("Partitioned against control")).to_be_visible()
    page.get_by_role("button", name="Close…").dblclick()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Close the sprint “First”?")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Close it").click()
    expect(page.get_by_role("cell", name="Closed")).to_be_visible()

    go("Dashboard")
    expect(page.get_by_text("Same answer")).to_be_visible()
    expect(page.get_by_text("Small sample", exact=True)).to_be_visible()
    page.locator(".matrix .heatmap-label", has_text="1").click(force=True)
    expect(page.locator("#behind h2")).to_contain_text("Physician: Grade 1")
    check_accessibility(page)
    page.locator("#behind a").click()
    expect(page.locator("#panel")).to_contain_text("Grade 1 (Up to 30%)")
    expect(page.locator(".curves")).to_contain_text("B-lines")

    go("Exports")
    page.get_by_role("button", name="Make the export").click()
    expect(page.get_by_text("Clips: 3.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "clips.csv" in zipfile.ZipFile(download.value.path()).namelist()
    expect(page.get_by_text("Downloaded by")).to_be_visible()
    go("Models")
    page.get_by_label("A zip of").set_input_files(file("m.zip", bundle_zip(name="uploaded")))
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Compare…").click()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("unseen by both")).to_be_visible()
    page.get_by_role("button", name="Activate…").click()
    expect(page.get_by_role("dialog")).to_contain_text("Too few patients")
    page.get_by_role("button", name="Activate", exact=True).click()
    expect(page.get_by_text("✓ In service")).to_be_visible()

    def model_in_use():  # The same worker answers both times, with no restart.
        exam = team.client("nurse").send_exam({"R1": clip_bytes()})
        return team.client("physician").analysed(exam, 1)[0]["prediction"]["b_line_model"]

    assert model_in_use().startswith("uploaded-")
    page.get_by_role("button", name="Roll back").dblclick()
    expect(page.get_by_role("dialog", name="Take uploaded-")).to_contain_text("the starter")
    page.get_by_role("button", name="Roll back", exact=True).click()
    expect(page.get_by_text("✓ In service")).to_have_count(0)
    assert model_in_use().startswith("starter-")

    go("Patients")
    page.get_by_role("searchbox").fill("spring 0")
    page.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_text("No consent")).to_be_visible()
    go("Exports")
    expect(page.get_by_text("has withdrawn consent")).to_be_visible()
    go("Audit")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.get_by_label("Subject’s id").fill("spring")
    expect(page.get_by_text("Type an id")).to_be_visible()
    page.get_by_label("Subject’s id").fill("")
    page.get_by_label("Action").fill("patient.added")
    expect(page.locator("tbody tr")).to_have_count(5)
    page.get_by_label("Patient’s name").fill("spring 0")
    page.get_by_role("button", name="Spring <study>").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    shown = page.locator("tbody button").inner_text()
    page.get_by_role("button", name="Show everybody").click()
    expect(page.locator("tbody tr")).to_have_count(5)
    page.get_by_label("Subject’s id").fill(shown)
    expect(page.locator("tbody button")).to_have_text([shown])
    assert addresses and not any("spring" in address.lower() for address in addresses)
    page.set_viewport_size({"width": 360, "height": 740})
    for name in ("Dashboard", "Imports", "Sprints", "Models", "People"):
        go(name)
        page.wait_for_load_state("networkidle")


def test_an_admin_who_owes_a_blind_answer_is_told_what_is_withheld(team, check_accessibility):
    exam = team.client("nurse").send_exam({"R1": clip_bytes()})
    team.server.django(
        "from lusweb.accounts.models import Membership; from lusweb.exams.models import Exam; "
        f"exams = Exam.objects.filter(pk='{exam}'); exams.update(blind=True); "
        f"hers = Membership.objects.get(user__username='admin-{team.number}'); "
        "Membership.objects.create(user=hers.user, service=hers.service, role='physician')"
    )
    page = team.page("admin", "/dashboard/")
    expect(page.get_by_text("until your blind answer is final: 1.")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("link", name="Patients", exact=True).click()
    page.get_by_role("searchbox").fill("Marbury")
    page.get_by_role("button", name="Download record").click()
    expect(page.locator("#toast")).to_contain_text("you owe a blind answer")
    check_accessibility(page)

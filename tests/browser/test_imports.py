import json
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.browser.server import until
from tests.media import clip_bytes, distinct, zipped
from tests.sheets import workbook

pytestmark = [pytest.mark.browser, pytest.mark.admin]


def preview(page, label, content, basis="consent"):
    page.get_by_label(label).set_input_files({"name": "a", "mimeType": "a/b", "buffer": content})
    page.get_by_label("Name of this").fill("Ward <3>")
    page.get_by_label("Basis").select_option(basis)
    page.get_by_role("button", name="Preview", exact=True).click()


def again(page):
    page.get_by_role("button", name="Preview again").click()


def test_a_list_in_another_language_is_mapped_and_a_double_click_imports_it_once(
    team, check_accessibility
):
    page = team.page("admin", "/imports/")
    expect(page.get_by_text("Nothing has been imported yet")).to_be_visible()
    sheet = "Nazwisko;Urodzony;Zgoda;Uwagi\nŁucja Żak;01.02.1950;nie;<b>\nJan Bąk;03.04.1941;tak;\n"
    preview(page, "Sheet (CSV", sheet.encode("cp1250"))
    expect(page.get_by_text("Column C may be about consent")).to_be_visible()
    check_accessibility(page)
    page.get_by_label("Encoding").select_option("cp1250")
    again(page)
    expect(page.get_by_text("Łucja Żak; Jan Bąk")).to_be_visible()
    page.get_by_label("A · Nazwisko").select_option("name")
    page.get_by_label("B · Urodzony").select_option("born")
    page.get_by_label("C · Zgoda").select_option("consent")
    again(page)
    expect(page.get_by_text("the day or the month first")).to_be_visible()
    page.get_by_label("Dates like").select_option("day-first")
    again(page)
    expect(page.locator("tbody tr").first).to_have_text("Łucja Żak row 21 Feb 1950noneNonew")
    expect(page.get_by_label("D · Uwagi")).to_have_value("")
    check_accessibility(page)

    page.get_by_role("button", name="Import", exact=True).dblclick()
    expect(page.get_by_text("Imported.", exact=True)).to_be_visible()
    expect(page.locator(".import")).to_have_count(1)
    expect(page.locator(".import .warn")).to_have_count(0)


def test_on_a_phone_both_tabs_of_a_workbook_come_from_one_upload(team, check_accessibility):
    page, header = team.page("admin", "/imports/", phone=True), ["Name", "DOB", "Consent (Y/N)"]
    tabs = {
        "North": [header, ["Ida Moss", datetime(1941, 3, 9), "Y"]],
        "South": [header, ["Tom Reed", datetime(1950, 11, 25), "N"]],
    }
    preview(page, "Sheet (CSV", workbook(tabs))
    expect(page.get_by_text("The tab “South” is not read")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("combobox", name="Tab").select_option(label="South")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    again(page)
    expect(page.locator("tbody")).to_contain_text("Tom Reed")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Preview the tab “North”").click()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Imported.", exact=True)).to_have_count(2)
    expect(page.get_by_role("button", name="Preview the tab")).to_have_count(0)
    found = [
        team.client("admin").call("post", "patients/search/", {"text": n}) for n in ("moss", "reed")
    ]
    assert [patient["research_consent"] for (patient,) in found] == [True, False]


def test_an_archive_shows_the_labels_that_are_inside_it(team, check_accessibility):
    page, count = team.page("admin", "/imports/"), 2
    files = {f"study/c{n}.mp4": distinct(clip_bytes(), n) for n in range(count)}
    rows = "".join(f"c{n},{n // 2},R1,2,Dr A\n" for n in range(count))
    files["study/labels.csv"] = f"file,patient,Lung zone,B-line grade,Read by\n{rows}gone,1,R1,0,\n"
    preview(page, "Archive (zip", zipped(files))
    expect(page.get_by_text("coverage grade 2")).to_have_count(count)
    check_accessibility(page)
    expect(page.get_by_label("E · Read by")).to_have_value("")
    expect(page.get_by_role("button", name="Import the rest")).to_be_enabled()


def test_a_preview_does_not_wait_behind_an_archives_clips(team):
    admin, count = team.client("admin"), 10
    page = team.page("admin", "/imports/")
    service = f"services/{json.loads(page.locator('#service').text_content())}"

    def finished(path, **form):
        job = admin.call("post", path, **form)["id"]
        until(lambda: admin.call("get", f"jobs/{job}/")["state"] == "done", 180)
        return job

    def analysed():
        return sum(admin.call("get", f"{service}/sprints/")["partitions"].values())

    options = {"name": "Old", "consent_basis": "consent"}
    clips = zipped({f"patient_{n}.mp4": distinct(clip_bytes(), n) for n in range(count)})
    previewed = finished(f"{service}/imports/", data=options, files={"archive": clips})
    finished(f"jobs/{previewed}/confirm/")
    finished(
        f"{service}/imports/", data=options, files={"sheet": "name,dob\nIda Moss,1941-03-09\n"}
    )
    analysed_before_it = analysed()
    until(lambda: analysed() == count, 300, pause_s=0.5)
    assert analysed_before_it < count / 2

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_admin import file
from tests.media import clip_bytes, distinct, zipped

pytestmark = [pytest.mark.browser, pytest.mark.admin]


def archive():
    return {f"patient_{n}.mp4": distinct(clip_bytes(aim=3), n) for n in range(2)}


def test_earlier_clips_gain_the_map_and_a_sprint_checks_it(team, check_accessibility):
    page = team.page("admin", "/imports/")
    page.get_by_label("Archive (zip").set_input_files(file("a.zip", zipped(archive())))
    page.get_by_label("Name of this").fill("Old")
    page.get_by_label("Basis").select_option("consent")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name=re.compile("^Import")).last.click()
    expect(page.get_by_text("analysed in the background")).to_be_visible()
    page.goto("/sprints/")
    expect(page.locator("#partitions")).to_contain_text(re.compile(r": 2|: 1.*: 1"))
    team.server.django(
        "from lusweb.analysis.models import Prediction; Prediction.objects.filter(task='lung_map', "
        f"run__clip__exam__service__memberships__user__username='admin-{team.number}').delete()"
    )

    page.goto("/models/")
    again = page.get_by_role("button", name="Run over earlier clips: Lung map")
    again.click()
    expect(page.get_by_role("dialog")).to_contain_text("has not read: 2.")
    check_accessibility(page)
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_text(re.compile(r"Clips read by starter-lung-map-\w+: 2"))).to_be_visible()
    again.click()
    expect(page.locator("#toast")).to_contain_text("has read every clip")
    page.locator("#task").select_option("lung_map")
    expect(page.locator("#preset option:enabled")).to_have_text(["Fast", "Long"])
    check_accessibility(page)

    page.goto("/sprints/")
    page.get_by_label("Name").fill("Signs")
    page.locator("[name=pool]").select_option("random")
    page.get_by_label("Physician", exact=True).check()
    page.get_by_label("Also ask about fluid").check()
    page.get_by_role("button", name="Build the sprint").click()
    expect(page.get_by_text("0 of 2")).to_be_visible()
    reader = team.page("physician", "/labelling/")
    reader.get_by_role("link", name="Label", exact=True).click()
    for left, keys in ((2, "cf3"), (1, "3n")):  # She changes her mind, and then the order.
        expect(reader.locator("h1")).to_contain_text(f"{left} left")
        expect(reader.locator(".caption")).to_contain_text(re.compile(r"frame (?!1 )"))
        for key in keys[:-1]:
            reader.keyboard.press(key)
        expect(reader.locator("#panel [aria-pressed=true]")).to_have_attribute("data-key", keys[-2])
        check_accessibility(reader)
        reader.keyboard.press(keys[-1])
    expect(reader.get_by_text("Nothing is left")).to_be_visible()

    page.goto("/dashboard/")
    page.get_by_role("button", name=re.compile(r"^1\. Fluid, blind\. Physician: Yes")).click()
    expect(page.locator("#behind a")).to_contain_text("effusion present; consolidation absent")
    check_accessibility(page)
    page.locator("#behind a").click()
    expect(page.get_by_role("button", name="Outlines")).to_be_visible()
    expect(page.locator(".caption")).to_contain_text(re.compile(r"frame (?!1 )(?!.*outlines)"))
    check_accessibility(page)

"""Small acts that the reading room's tests share."""

from playwright.sync_api import expect


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def reading(team, exam, who="physician"):
    return team.client(who).call("get", f"exams/{exam}/reading/")


def answers(team, exam, who="physician"):
    return reading(team, exam, who)["answers"]


def add_clip(team, exam, zone, content, **fields):
    """Send one more clip, and wait for its analysis."""
    nurse = team.client("nurse")
    count = len(nurse.call("get", f"exams/{exam}/")["clips"])
    form = {"zone": zone, **fields}
    nurse.call("post", f"exams/{exam}/clips/", data=form, files={"file": content})
    nurse.analysed(exam, count + 1)


def open_exam(team, exam, who="physician", **options):
    page = team.page(who, f"/exams/{exam}/", **options)
    expect(page.locator("#opinion > *").first).to_be_visible()
    return page


def tile(page, zone):
    return page.locator(f"[data-zone={zone}] .tile")

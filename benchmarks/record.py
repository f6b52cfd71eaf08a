"""A patient's page with 300 signed exams, beside one with 3."""

import click
from playwright.sync_api import sync_playwright

from benchmarks.installs import clinic_option, running
from benchmarks.pages import fetcher, medians_ms, row
from tests.browser.server import Client, launch_chromium, sign_in
from tests.media import clip_bytes

ZONES = [f"{side}{number}" for side in "RL" for number in (1, 2, 3, 4)]
VITALS = {"spo2": 95, "systolic": 130, "pulse": 80, "temperature": 36.8, "weight_kg": 81}
# Each earlier visit is a copy of the signed one, two days before the next.
COPY = """
import uuid
from datetime import timedelta
from lusweb.exams.models import Exam
exam = Exam.objects.get(pk={exam!r})
report, notice = exam.reports.get(), exam.notices.get()
order = report.orders.get()
def copy(row, back, **changes):
    fields = {{field.attname: getattr(row, field.attname) for field in row._meta.fields}}
    times = ("created_at", "scanned_at", "last_scanned_at", "counts_from", "due_on")
    earlier = {{name: fields[name] - back for name in times if name in fields}}
    return type(row).objects.create(**fields | earlier | changes | {{"id": uuid.uuid4()}}).pk
for number in range(1, {count}):
    back = timedelta(days=2 * number)
    exam_id = copy(exam, back)
    report_id = copy(report, back, exam_id=exam_id)
    copy(notice, back, exam_id=exam_id, report_id=report_id, seen=True)
    copy(order, back, report_id=report_id)
"""


def patient_with(install, count):
    nurse, physician = Client(install, "nurse-0"), Client(install, "physician-0")
    exam = nurse.send_exam(dict.fromkeys(ZONES, clip_bytes()), vitals=VITALS)
    found = physician.call("get", f"exams/{exam}/")
    signs = {"grade": 1, "b_line_count": 3, "effusion": False, "consolidation": False}
    for clip in found["clips"]:
        physician.call("post", f"clips/{clip['id']}/answers/", signs)
    text = {"impression": "Mild congestion.", "plan": "Carry on.", "next_scan_in_days": 2}
    physician.call("post", f"exams/{exam}/sign/", text | {"revision": found["exam"]["revision"]})
    install.django(COPY.format(exam=exam, count=count))
    path = f"patients/{found['exam']['patient']['id']}/"
    assert physician.call("get", f"{path}record/")["exam_count"] == count
    return path


@click.command()
@clinic_option
def main(clinic):
    with running(clinic) as install, sync_playwright() as playwright:
        paths = [patient_with(install, count) for count in (3, 300)]
        works = [fetcher(install, "nurse2-0", "GET", f"/api/{path}record/", None) for path in paths]
        row("API: record of 3 exams, then of 300", *medians_ms(works, 100))
        page = launch_chromium(playwright).new_page(base_url=install.url, ignore_https_errors=True)
        page.goto("/login/?next=/account/")
        sign_in(page, "nurse2-0")

        def opener(path):
            return lambda: (
                page.goto(f"/{path}", wait_until="commit"),
                page.wait_for_function("() => document.querySelector('#trends svg')"),
            )

        name = "Page, until its trends are drawn: patient with 3 exams, then with 300"
        row(name, *medians_ms([*map(opener, paths)], 15))


if __name__ == "__main__":
    main()

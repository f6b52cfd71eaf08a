"""What each page fetches, and the page itself in Chromium, at 100,000 clips beside 1,000."""

import json
import statistics
import time
from datetime import date, timedelta
from functools import partial

import click
from playwright.sync_api import sync_playwright

from benchmarks.installs import clinic_option, populated, running
from tests.browser.server import Client, launch_chromium, sign_in, until

COUNT_QUERIES = """
import json
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
connection.close = lambda: None
counts = []
for user, method, path, body in json.loads({!r}):
    client = Client(headers={{"Authorization": "Bearer " + user, "Host": "localhost"}})
    with CaptureQueriesContext(connection) as queries:
        assert client.generic(method, path, json.dumps(body), "application/json", secure=True).status_code == 200
    counts.append(len(queries))
print(counts)
"""


def requests_of(install):
    physician = Client(install, "physician-0")
    signed = physician.call("post", "worklist/", {"show": "signed"})["exams"]
    row = next(
        each for each in signed if physician.call("get", f"exams/{each['id']}/reading/")["previous"]
    )
    (service,), name = physician.call("get", "me/")["roles"], row["patient"]["name"]
    audit, day = f"/api/services/{service}/audit/", date.fromisoformat(row["signed_at"][:10])
    return {
        "Worklist": ("physician-0", "POST", "/api/worklist/", {}),
        "Worklist, signed": ("physician-0", "POST", "/api/worklist/", {"show": "signed"}),
        "Worklist, search": (
            "physician-0",
            "POST",
            "/api/worklist/",
            {"show": "signed", "text": name},
        ),
        "Patient search": ("nurse-0", "POST", "/api/patients/search/", {"text": name[2:10]}),
        "Exam": ("physician-0", "GET", f"/api/exams/{row['id']}/reading/", None),
        "Dashboard": ("admin-0", "GET", "/api/dashboard/", None),
        "Sprints": ("admin-0", "GET", f"/api/services/{service}/sprints/", None),
        "Audit log": ("admin-0", "GET", audit, None),
        "Audit log, by kind": ("admin-0", "GET", f"{audit}?action=export", None),
        "Audit log, by day": ("admin-0", "GET", f"{audit}?day={day - timedelta(days=200)}", None),
        "Audit log, by subject": ("admin-0", "GET", f"{audit}?subject={row['id']}", None),
        "Nurse's home": ("nurse2-0", "GET", "/api/visit/", None),
    }


def medians_ms(works, repeats):
    """In turns, so that whatever else the machine is doing falls on each alike."""
    times = {work: [] for work in works}
    for _ in range(repeats):
        for work, own in times.items():
            started = time.perf_counter()
            work()
            own.append(1000 * (time.perf_counter() - started))
    return [statistics.median(own[1:]) for own in times.values()]


def row(name, small, large, more=""):
    print(f"{name}: {small:.0f} ms, then {large:.0f} ms, {large / small:.2f}x{more}", flush=True)


def fetcher(install, user, method, path, body):
    client = Client(install, user)
    return lambda: client.request(method, install.url + path, json=body).raise_for_status()


def is_counted(admin, sprints):
    """Cached figures are timed with nothing changing, when a small service does not recount them."""
    sizes_behind = admin.get(admin.url + sprints).json()["partitions_counted_at"]
    return not (admin.call("get", "dashboard/")["is_recounting"] or sizes_behind)


def query_counts(install, requests):
    counts = json.loads(install.django(COUNT_QUERIES.format(json.dumps(list(requests.values())))))
    return dict(zip(requests, counts, strict=True))


def time_api(asked, large):
    """`asked` has each install's requests, by name."""
    for install, own in asked.items():  # A first viewing is also logged.
        for request in own.values():
            fetcher(install, *request)()
    time.sleep(6)
    for install, own in asked.items():
        until(partial(is_counted, Client(install, "admin-0"), own["Sprints"][2]), 180, pause_s=1)
    counts = [query_counts(install, own) for install, own in asked.items()]
    for name in asked[large]:
        works = [fetcher(install, *own[name]) for install, own in asked.items()]
        queries = " and ".join(str(each[name]) for each in counts)
        row(f"API: {name}", *medians_ms(works, 40), f"; queries {queries}")
    started = time.perf_counter()
    assert large.lusweb("admin", "--user=admin-0", "dashboard").returncode == 0
    print(f"Counting the large dashboard afresh, by command: {time.perf_counter() - started:.1f} s")
    month, started = date.today() - timedelta(days=90), time.perf_counter()
    Client(large, "admin-0").call("get", f"dashboard/?month={month:%Y-%m}")
    print(f"First viewing of one month of it: {time.perf_counter() - started:.1f} s")


def time_pages(asked):
    pages = {
        "Worklist": ("physician-0", lambda own: "/worklist/", "a.exam"),
        "Exam": ("physician-0", lambda own: own["Exam"][2][4:-8], "[data-zone=R1] .tile"),
        "Dashboard": ("admin-0", lambda own: "/dashboard/", ".matrix svg"),
        "Audit log": ("admin-0", lambda own: "/audit/", "#events tr"),
        "Held clips": ("admin-0", lambda own: "/held/", "h1"),
    }
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)

        def opener(install, user, path, ready):
            page = browser.new_page(base_url=install.url, ignore_https_errors=True)
            page.goto("/login/?next=/account/")
            sign_in(page, user)
            return lambda: (
                page.goto(path, wait_until="commit"),
                page.wait_for_function(f"() => document.querySelector('{ready}')"),
            )

        for name, (user, path, ready) in pages.items():
            works = [opener(i, user, path(own), ready) for i, own in asked.items()]
            row(f"Page: {name}", *medians_ms(works, 8))
            for context in browser.contexts:
                context.close()


@click.command()
@click.option("--clips", default=100_000)
@clinic_option
def main(clips, clinic):
    with running(clinic) as small, running(clinic) as large:
        installs = populated(small, 1000), populated(large, clips)
        asked = {install: requests_of(install) for install in installs}
        time_api(asked, large)
        time_pages(asked)


if __name__ == "__main__":
    main()

"""At 360 pixels, on one bar of signal."""

import hashlib
import os
import sqlite3
from contextlib import closing
from uuid import UUID

import pytest
from playwright.sync_api import expect

from tests.app.exams.test_news2 import CASES, WORDINGS
from tests.browser.server import until
from tests.media import NAME, clip_bytes

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
ZONES = [f"{side}{number}" for side in "RL" for number in (1, 2, 3, 4)]
STORED = """async () => {
  const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
  const database = await result(indexedDB.open("lusweb"));
  const all = (name) => result(database.transaction(name).objectStore(name).getAll());
  return { outbox: await all("outbox"), files: (await all("files")).length, roster: await all("roster") };
}"""


def padded(index, size=0):
    """A clip with a box of its own at the end, so that no two are the same file."""
    filler = hashlib.shake_128(bytes([index])).digest(size + 8)
    return (
        clip_bytes(kind="pleural" if index % 4 == 3 else "parenchymal")
        + (len(filler) + 8).to_bytes(4)
        + b"free"
        + filler
    )


def gallery(folder, count, size=0):
    """Look-alike names that do not sort in the order of recording."""
    paths = [folder / f"VID_{(index * 5) % 8}.mp4" for index in range(count)]
    for index, path in enumerate(paths):
        path.write_bytes(padded(index, size))
        os.utime(path, (1.7e9 + 20 * index,) * 2)
    return sorted(paths)


def throttle(page):
    conditions = {
        "offline": False,
        "latency": 150,
        "downloadThroughput": 60_000,
        "uploadThroughput": 60_000,
    }
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)
    return lambda offline: session.send(
        "Network.emulateNetworkConditions", conditions | {"offline": offline}
    )


def open_app(team):
    team.client("nurse").add_patient()
    page = team.page("nurse", phone=True)
    expect(page.get_by_role("button", name=NAME)).to_be_visible()
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    return page


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def file(name, content):
    return {"name": name, "mimeType": "", "buffer": content}


def pick(page, files):
    page.locator("input[type=file]").set_input_files(files)


def placed(page):
    """Each picked file's zone, as the chest map shows it."""
    return page.locator(".slot:not(.open)").evaluate_all(
        "all => Object.fromEntries(all.map((s) => [s.lastChild.title, s.firstChild.data]))"
    )


def send(page, files=(), patient=f"{NAME} born 9 Mar 1941"):
    if files:
        pick(page, files)
        expect(page.locator(".slot:not(.open)")).to_have_count(len(files))
    tap(page, "Send")
    expect(page.get_by_role("dialog")).to_contain_text(patient)
    if (sides := page.get_by_label("Left and right")).count():
        sides.tap()
    tap(page, "Yes, send")
    expect(page.locator(".steps")).to_be_visible()
    return page.url.rpartition("/")[2]


def add_patient(page, name, born):
    page.get_by_role("link", name="Add patient").tap()
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Date of birth").fill(born)
    tap(page, "Add and start an exam")


def outbox_empties(page):
    until(lambda: not page.evaluate(STORED)["outbox"])


def test_an_8_zone_exam_takes_12_taps_at_most(team, tmp_path, check_accessibility):
    page = open_app(team)
    throttle(page)
    check_accessibility(page)
    page.evaluate(
        "addEventListener('pointerdown', () => (window.taps = (window.taps ?? 0) + 1), true)"
    )
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Why this exam?").fill("Breathless")
    for label, typed in {
        "Breaths": "22",
        "SpO₂": "93",
        "Systolic": "118",
        "Pulse": "104",
        "Weight": "81,5",
    }.items():
        page.get_by_label(label).fill(typed)
    page.get_by_label("Temperature").fill("378")
    page.get_by_label("Sitting").tap()
    expect(page.get_by_text("Not possible")).to_be_visible()
    page.get_by_label("Temperature").fill("37,8")
    for choice in ("Air", "Alert"):
        page.get_by_label(choice, exact=True).tap()
    expect(page.locator("form [role=status]")).to_contain_text(
        "NEWS2 5, urgentUploading is not an emergency call"
    )
    expect(page.get_by_role("link", name="555 0100")).to_have_attribute("href", "tel:5550100")
    with page.expect_file_chooser():
        page.get_by_role("button", name="Pick clips").tap()
    expect(page.get_by_role("heading", name=NAME)).to_be_in_viewport()
    check_accessibility(page)
    exam = send(page, gallery(tmp_path, 8))
    assert page.evaluate("taps") <= 12

    expect(page.get_by_text("✓ Picture is clear")).to_have_count(8, timeout=120_000)
    expect(page.locator(".steps [aria-current]")).to_have_text("Received")
    check_accessibility(page)
    received = team.client("physician").call("get", f"exams/{exam}/")
    assert (received["exam"]["news2"], received["exam"]["vitals"]["weight_kg"]) == (
        "NEWS2 5, urgent",
        81.5,
    )
    hashes = {clip["zone"]: clip["sha256"] for clip in received["clips"]}
    assert hashes == {
        zone: hashlib.sha256(padded(index)).hexdigest() for index, zone in enumerate(ZONES)
    }


def test_every_clip_arrives_once_through_every_mishap(team, server, tmp_path):
    size, page = 330_000, open_app(team)
    set_offline, context = throttle(page), page.context
    page.get_by_role("button", name=NAME).tap()
    exam = send(page, gallery(tmp_path, 4, size))

    def sql(query):
        with (
            closing(sqlite3.connect(server.data / "lusweb.sqlite3", timeout=20)) as database,
            database,
        ):
            return database.execute(query).fetchall()

    def mid_file(number):
        def is_part_sent():
            page.wait_for_timeout(50)
            rows = sql(
                f"SELECT offset, length FROM analysis_upload WHERE exam_id = '{UUID(exam).hex}'"
            )
            return len(rows) == number and any(0 < sent < length for sent, length in rows)

        until(is_part_sent)

    mid_file(1)  # The network drops.
    assert [
        row["id"] for row in team.client("physician").call("post", "worklist/", {})["exams"]
    ] == [exam]
    set_offline(True)
    expect(page.get_by_text("No connection")).to_be_visible()
    expect(page.locator(".steps [aria-current]")).to_have_text("On this phone")
    set_offline(False)

    mid_file(2)  # The tab closes.
    page.close()
    page = context.new_page()
    throttle(page)
    page.goto("/visit/")

    mid_file(3)  # The login expires.
    key = next(cookie["value"] for cookie in context.cookies() if cookie["name"] == "sessionid")
    sql(f"UPDATE django_session SET expire_date = '2000-01-01' WHERE session_key = '{key}'")
    expect(page.get_by_role("heading", name="This phone is locked")).to_be_visible()
    page.get_by_role("link", name="Sign in to send").tap()
    team.sign_in(page, "nurse")

    mid_file(4)  # The server restarts.
    server.kill()
    page.goto("/")
    expect(page.get_by_text("No connection")).to_be_visible()
    assert page.evaluate(STORED)["files"] == 1
    server.start()

    expect(page.get_by_text("Received", exact=True)).to_be_visible()
    clips = sorted(team.client("nurse").analysed(exam, 4), key=lambda clip: clip["zone"])
    stored = (path.read_bytes() for path in (server.data / "originals").iterdir() if path.is_file())
    originals = {hashlib.sha256(content).hexdigest(): content for content in stored}
    assert [originals[clip["sha256"]] for clip in clips] == [padded(i, size) for i in range(4)]
    assert [clip["state"] for clip in clips] == ["done"] * 4
    assert len(team.client("nurse").call("get", "visit/")["exams"]) == 1
    stored = page.evaluate(STORED)
    assert (stored["outbox"], stored["files"]) == ([], 0)


def test_an_exam_started_offline_waits_for_its_own_nurse(team, server, tmp_path):
    page = open_app(team)
    page.context.set_offline(True)
    page.reload()
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Pulse").fill("88")
    until(lambda: page.evaluate(STORED)["outbox"])
    page.reload()
    expect(page.get_by_label("Pulse")).to_have_value("88")
    exam = send(page, gallery(tmp_path, 1))
    assert [set(patient) for patient in page.evaluate(STORED)["roster"][0]["patients"]] == [
        {"id", "name", "birth_date"}
    ]
    cached = page.evaluate(
        "caches.keys().then((n) => caches.open(n[0])).then((c) => c.keys()).then((k) => k.map((r) => r.url))"
    )
    assert {url.removeprefix(server.url).split("/")[1] for url in cached} == {"visit", "static"}

    page.get_by_role("button", name="Sign out").tap()
    page.get_by_role("button", name="Sign out anyway").tap()
    expect(page.get_by_text(NAME)).to_have_count(0)
    assert page.evaluate(STORED)["roster"] == []
    page.context.set_offline(False)
    team.sign_in(page, "nurse2")
    expect(page.get_by_text("Patients you scan or add")).to_be_visible()
    expect(page.get_by_text("This phone holds unsent exams")).to_be_visible()
    expect(page.get_by_text(NAME)).to_have_count(0)
    assert team.client("nurse").get(f"{server.url}/api/exams/{exam}/").status_code == 404

    page.get_by_role("button", name="Sign out").tap()
    team.sign_in(page, "nurse")
    expect(page.get_by_text("Received", exact=True)).to_be_visible()
    assert team.client("nurse").call("get", f"exams/{exam}/")["exam"]["operator"] == "Nurse"


def test_zones_are_moved_by_a_tap_and_the_physicians_word_comes_back_live(
    team, tmp_path, check_accessibility
):
    page, physician = open_app(team), team.client("physician")
    page.get_by_role("button", name=NAME).tap()
    page.get_by_label("Protocol").select_option("12-zone")
    page.locator("input[type=file]").set_input_files(gallery(tmp_path, 2))
    page.locator("[data-zone=R2] .slot:not(.open)").tap()
    check_accessibility(page)
    page.locator("[data-zone=L5] .slot").tap()
    page.locator("[data-zone=R6] .slot").tap()
    page.get_by_label("Why not?").fill("Dressing")
    page.get_by_role("button", name="Save").tap()
    expect(page.locator("[data-zone=R6]")).to_contain_text("Skipped")
    page.get_by_role("button", name="Send", exact=True).tap()
    check_accessibility(page)
    page.get_by_label("Left and right").tap()
    page.get_by_role("button", name="Yes, send").tap()
    expect(page.locator(".clip[data-zone=L5]")).to_contain_text("Picture is clear")
    exam = page.url.rpartition("/")[2]

    physician.call(
        "post", f"exams/{exam}/notices/", {"kind": "retake", "zone": "L5", "text": "More depth"}
    )
    page.get_by_role("button", name="Acknowledge").tap()
    page.get_by_role("button", name="Send a new L5").tap()
    send(page, [{"name": "again.mp4", "mimeType": "video/mp4", "buffer": padded(9)}])
    clips = physician.analysed(exam, 3)
    assert [
        (clip["zone"], bool(clip["superseded_by"])) for clip in clips if clip["zone"] != "R1"
    ] == [("L5", True), ("L5", False)]

    page.get_by_role("link", name="Home").tap()
    for clip in clips:
        physician.call("post", f"clips/{clip['id']}/answers/", {"grade": 0})
    sent = physician.call("get", f"exams/{exam}/")["exam"]
    assert sent["not_scanned"] == {"R6": "Dressing"}
    physician.call(
        "post",
        f"exams/{exam}/sign/",
        {"impression": "Dry", "plan": "<b>Halve</b> the dose", "revision": sent["revision"]},
    )
    expect(page.get_by_text("<b>Halve</b> the dose")).to_be_visible()
    expect(page.get_by_text("✓ Read")).to_be_visible()
    check_accessibility(page)
    page.get_by_role("button", name="Acknowledge").tap()
    until(
        lambda: all(
            each["acknowledged_at"]
            for each in physician.call("get", f"exams/{exam}/reading/")["notices"]
        )
    )


def test_the_app_is_light_and_installable(team, check_accessibility):
    page = team.page("nurse", "/healthz", phone=True)
    session = page.context.new_cdp_session(page)
    session.send("Network.clearBrowserCache")
    page.goto("/visit/#/patient/new")
    expect(page.get_by_label("Full name")).to_be_visible()
    loaded = page.evaluate("performance.getEntries().map((entry) => entry.decodedBodySize ?? 0)")
    assert 30_000 < sum(loaded) < 150_000
    check_accessibility(page)
    problems = {
        each["errorId"]
        for each in session.send("Page.getInstallabilityErrors")["installabilityErrors"]
    }
    assert problems <= {"in-incognito"}
    page.goto("/logout/")
    page.get_by_role("button", name="Sign out").tap()
    expect(page.get_by_label("User name")).to_be_visible()
    check_accessibility(page)
    assert page.evaluate(STORED)["roster"] == []


def test_the_phones_own_rules(team):
    from lusweb.exams.news2 import news2

    page = team.page("nurse", phone=True)
    page.evaluate("""async () => Object.assign(window, ...await Promise.all(
        ["news2", "zones"].map((name) => import(`/static/visit/${name}.js`))),
        { table: JSON.parse(document.getElementById("tables").textContent) }) && 0""")
    cases = [(vitals, scale_2) for vitals, scale_2, _ in CASES] + [
        (vitals, False) for vitals, _ in WORDINGS
    ]
    texts = page.evaluate("(cases) => cases.map((each) => news2(table.news2, ...each).text)", cases)
    assert texts == [str(news2(vitals, scale_2=scale_2)) for vitals, scale_2 in cases]

    def measure(name, *typed):
        read = "([name, all]) => all.map((t) => readMeasure(t, table.measures[name]).value ?? null)"
        return page.evaluate(read, [name, list(typed)])

    assert measure("temperature", "37,5", " 37.5 ", "٣٧٫٥", "３７．５") == [37.5] * 4
    assert measure("temperature", "37,", "37,5,1", "-37", "") == [37, None, None, None]
    assert measure("spo2", "97%", "97 %", "97/80", "%") == [97, 97, None, None]
    assert measure("systolic", "120/80", "120 / 80 mmHg", "120 80", "12/8") == [
        120,
        120,
        None,
        None,
    ]
    assert measure("temperature", "37,5 °C", "37.5c", "38℃", "40F") == [37.5, 37.5, 38, None]
    assert measure("weight_kg", "81 KG", "180 lb", "15 st") == [81, None, None]
    assert measure("pulse", "88 bpm", "88/min", "88/60") == [88, 88, None]

    def propose(names, times, opened_at=10**12):
        files = [
            {"name": name, "lastModified": time} for name, time in zip(names, times, strict=True)
        ]
        zones = page.evaluate(
            """([picked, openedAt]) => {
              const { files } = inRecordedOrder(picked, openedAt);
              const zones = proposeZones(files, table.protocols.blue, []);
              return Object.fromEntries(files.map((file, index) => [file.name, zones[index]]));
            }""",
            [files, opened_at],
        )
        return [zones[name] for name in names]

    named = ["x_l2.mp4", "Right 3.mov", "Carl1.mp4", "R12.mp4", "L4.mp4"]
    assert propose(named, range(0, 25_000, 5000)) == ["L2", "R3", "R1", "R2", ""]
    assert propose(list("abcdefg"), range(0, 35_000, 5000))[-2:] == ["L3", ""]
    numbered = ["IMG_10.mp4", "IMG_9.mp4"]
    assert propose(numbered, [1, 2]) == ["R2", "R1"]
    assert propose(numbered, [60_000, 65_000]) == ["R1", "R2"]
    assert propose(numbered, [60_000, 65_000], opened_at=55_000) == ["R2", "R1"]  # As an iPhone.

"""What the nurse picks, where it lands on the chest, and what an older app left on the phone."""

import hashlib
import io
import random
import uuid
import zipfile
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.server import until
from tests.browser.test_nurse import (
    STORED,
    file,
    open_app,
    outbox_empties,
    padded,
    pick,
    placed,
    send,
    tap,
)
from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
UNZIP = """async (zips) => {
  const { listZip, unpack } = await import("/static/visit/zip.js");
  const read = async (bytes) => {
    const zip = new Blob([new Uint8Array(bytes)]);
    const files = await Promise.all((await listZip(zip)).map((member) => unpack(zip, member)));
    return Promise.all(files.map(async (file) => [...new Uint8Array(await file.arrayBuffer())]));
  };
  return Promise.all(zips.map((zip) => read(zip).catch((error) => error.message)));
}"""
STORE = """async ({ outbox, files, roster }) => {
  const opening = indexedDB.open("lusweb", 1);
  await new Promise((done) => (opening.onsuccess = done));
  const writing = opening.result.transaction(["outbox", "files", "roster"], "readwrite");
  for (const entry of outbox) writing.objectStore("outbox").put(entry, entry.id);
  for (const [id, bytes] of Object.entries(files))
    writing.objectStore("files").put(new Blob([new Uint8Array(bytes)]), id);
  writing.objectStore("roster").put({ ...roster, savedAt: Date.now() }, "only");
  await new Promise((done) => (writing.oncomplete = done));
}"""


def zipped(members, method=zipfile.ZIP_DEFLATED, comment=b""):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.comment = comment
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=zipfile.ZIP64_LIMIT < 2**30) as member:
                member.write(content)
    return buffer.getvalue()


def picture(kind):
    Image.effect_noise((64, 64), 40).save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def hashes(clips):
    return {clip["zone"]: clip["sha256"] for clip in clips}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def test_a_zip_and_pictures_are_placed_and_keep_their_zones(team, check_accessibility):
    page = open_app(team)
    page.get_by_role("button", name=NAME).tap()
    tap(page, "Send")
    expect(page.get_by_text("This exam is empty")).to_be_visible()

    members = {"study/": b"", "study/R1.mp4": padded(0), "study/left 3.bmp": picture("BMP")}
    litter = {"__MACOSX/study/._R1.mp4": b"x", "study/.DS_Store": b"x", "study/report.pdf": b"x"}
    download = zipped(members | litter)
    pictures = {"R2.tiff": picture("TIFF"), "R3.webp": picture("WEBP")}
    zips = {"download": download, "cut.zip": download[:-99], "papers.zip": zipped({"a.pdf": b"x"})}
    pick(page, [file(*each) for each in (zips | pictures | {"z.mp4": b""}).items()])
    zones = {"study/R1.mp4": "R1", "R2.tiff": "R2", "R3.webp": "R3", "study/left 3.bmp": "L3"}
    until(lambda: placed(page) == zones)
    expect(page.get_by_role("alert").locator(".note")).to_contain_text(
        [
            "report.pdf was not added",
            "cut.zip was not added: it is damaged",
            "no clips in it",
            "z.mp4 was not added: it is empty",
        ]
    )
    expect(page.locator("canvas.thumb")).to_have_count(3)  # A browser cannot show a TIFF.
    check_accessibility(page)
    for protocol in ("blue", "8-zone"):
        page.get_by_label("Protocol").select_option(protocol)
        assert placed(page) == zones

    page.locator("[data-zone=L1] .slot").tap()
    page.get_by_label("Why not?").fill("Dressing")
    tap(page, "Save")
    expect(page.locator("[data-zone=L1]")).to_contain_text("Skipped")
    tap(page, "Swap left and right")
    expect(page.locator("[data-zone=R1]")).to_contain_text("Skipped")
    exam = send(page)
    outbox_empties(page)
    received = team.client("nurse").call("get", f"exams/{exam}/")
    assert received["exam"]["not_scanned"] == {"R1": "Dressing"}
    assert hashes(received["clips"]) == {
        "L1": sha256(padded(0)),
        "L2": sha256(pictures["R2.tiff"]),
        "L3": sha256(pictures["R3.webp"]),
        "R3": sha256(members["study/left 3.bmp"]),
    }

    dice, zips, contents = random.Random(0), [], []
    for number in range(24):
        files = [dice.randbytes(dice.randrange(40)) * dice.randrange(9) for _ in range(number % 4)]
        with mock.patch.object(zipfile, "ZIP64_LIMIT", dice.choice([20, 2**31])):
            members = {f"é{index}": content for index, content in enumerate(files)}
            zips.append(zipped(members, dice.choice([0, 8]), dice.choice([b"", b"a comment"])))
        contents.append([list(content) for content in files])
    assert page.evaluate(UNZIP, [list(each) for each in zips]) == contents

    # Whichever byte is spoilt, the files come out right or the zip is refused in plain words.
    whole = zipped({"a": (content := b"lung " * 9)})
    spoilt = [[*whole[:at], whole[at] ^ 0x41, *whole[at + 1 :]] for at in range(len(whole))]
    for result in page.evaluate(UNZIP, spoilt):
        assert result == [list(content)] or str(result).startswith("it "), result
    assert "unusual way" in page.evaluate(UNZIP, [list(zipped({"a": b"x"}, zipfile.ZIP_BZIP2))])[0]


def test_an_outbox_of_version_0_2_opens_and_is_sent(team):
    nurse = team.client("nurse")
    patient = {"id": nurse.add_patient(), "name": NAME, "birth_date": "1941-03-09"}
    earlier = nurse.send_exam({"R1": padded(0)}, patient["id"])
    home, files = nurse.call("get", "visit/"), {}
    started = (datetime.now(UTC) - timedelta(hours=2)).isoformat(timespec="milliseconds")

    def entry(index, zone, **fields):
        files[clip := str(uuid.uuid4())] = list(padded(index))
        sizes = {"size": len(files[clip]), "sent": 0, "received": False}
        return {
            "id": str(uuid.uuid4()),
            "user": home["user"],
            "exam": str(uuid.uuid4()),
            "patient": patient,
            "protocol": "8-zone",
            "startedAt": started,
            "state": "queued",
            "examReceived": False,
            "retake": False,
            "typed": {"pulse": "88"},
            "notScanned": {},
            "clips": [{"id": clip, "zone": zone, "name": "VID.mp4", **sizes}],
        } | fields

    details = {
        "patient": patient["id"],
        "scanned_at": started,
        "protocol": "8-zone",
        "indication": "",
        "history": "",
        "position": "",
        "vitals": {"on_oxygen": None, "consciousness": None, "pulse": 88, "spo2": None},
        "worried": False,
        "not_scanned": {},
        "expected_clips": 1,
    }
    queued, draft = entry(1, "R2", details=details), entry(2, "L1", state="draft")
    empty = details | {"vitals": {"on_oxygen": None, "consciousness": None, "pulse": None}}
    retake = entry(4, "R1", exam=earlier, examReceived=True, retake=True, typed={}, details=empty)
    roster = {"user": home["user"], "services": home["services"], "patients": [patient]}

    page = team.page("nurse", "/healthz", phone=True)
    page.evaluate("import('/static/visit/store.js').then((store) => store.allOutgoing())")
    page.evaluate(STORE, {"outbox": [queued, draft, retake], "files": files, "roster": roster})
    page.goto("/visit/")
    until(lambda: len(page.evaluate(STORED)["outbox"]) == 1)
    page.get_by_role("link", name="On this phone: not sent").tap()
    expect(page.get_by_label("Pulse")).to_have_value("88")
    send(page)
    outbox_empties(page)

    for sent, clips in ((queued, {"R2": sha256(padded(1))}), (draft, {"L1": sha256(padded(2))})):
        received = nurse.call("get", f"exams/{sent['exam']}/")
        assert (received["exam"]["vitals"]["pulse"], hashes(received["clips"])) == (88, clips)
        scanned_at = datetime.fromisoformat(received["exam"]["scanned_at"])
        assert abs(scanned_at - datetime.fromisoformat(started)) < timedelta(minutes=1)
    assert [clip["to_read"] for clip in nurse.analysed(earlier, 2)] == [False, True]

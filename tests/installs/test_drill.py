"""Upload without pause, break everything in a seeded order, and then account for every clip.

LUSWEB_DRILL_CLIPS and LUSWEB_DRILL_SEED make it larger, or different.
"""

import base64
import hashlib
import json
import os
import random
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest
import requests

from tests.browser.server import CAST, Client, Server, until
from tests.installs import faults
from tests.installs.stack import missing_programs
from tests.media import lung_pictures, write_video

pytestmark = pytest.mark.drill
CLIPS, SEED = (int(os.environ.get(f"LUSWEB_DRILL_{k}", v)) for k, v in (("CLIPS", 24), ("SEED", 0)))
CLIPS_AN_EXAM, CLIPS_A_ROUND = 8, 50
OUTCOMES = """
import json
print(json.dumps({
    str(c.pk): [c.sha256, [r.failure for r in c.runs.all()],
                Prediction.objects.filter(run__clip=c, task="view").count(),
                sum(r.attempt - 1 for r in c.runs.all()), sum(r.outages for r in c.runs.all())]
    for c in Clip.objects.all()
}))
"""


def patiently(request):
    """As the phone does. It gives up only on a refusal, which no fault may cause."""

    def answered():
        with suppress(requests.RequestException):
            response = request()
            assert response.ok or response.status_code in (409, 500, 502, 503), response.text
            return response.ok and response

    return until(answered, 180, pause_s=0.3)


def upload(nurse, exam, content):
    """The clip's id, once the server has said that it holds all of it."""
    clip, url = str(uuid.uuid4()), f"{nurse.url}/api/uploads/"
    metadata = {"exam": exam, "zone": "R1", "clip": clip}
    tus = {
        "Tus-Resumable": "1.0.0",
        "Upload-Length": str(len(content)),
        "Upload-Metadata": ",".join(
            f"{k} {base64.b64encode(v.encode()).decode()}" for k, v in metadata.items()
        ),
    }

    def next_part():
        if not (standing := nurse.post(url, headers=tus, timeout=60)).ok:
            return standing
        offset = standing.headers["Upload-Offset"]
        headers = tus | {"Upload-Offset": offset, "Content-Type": "application/offset+octet-stream"}
        part = content[int(offset) :][: len(content) // 3 + 1]
        return nurse.patch(f"{url}{clip}/", part, headers=headers, timeout=60)

    while patiently(next_part).headers["Upload-Offset"] != str(len(content)):
        pass
    return clip


def findings(install, *checks):
    found = list(map(json.loads, install.lusweb("doctor", "--json").stdout.splitlines()))
    assert set(checks) <= {each["check"] for each in found}
    return {each["detail"] for each in found if each["check"] in checks and each["level"] != "ok"}


@pytest.mark.parametrize("kind", ["embedded", "clinic"])
def test_every_acknowledged_upload_ends_in_one_prediction_or_one_visible_failure(kind, tmp_path):
    if kind == "clinic" and missing_programs():
        pytest.skip(f"Not installed: {missing_programs()}")
    rng, good = (
        random.Random(SEED),
        write_video(tmp_path / "a.mp4", lung_pictures()[1]).read_bytes(),
    )
    contents = [rng.randbytes(faults.POISON_BYTES), b"a shopping list", *[good] * (CLIPS - 2)]
    with (
        getattr(faults, kind)(tmp_path, 100 + CLIPS) as (install, ways),
        ThreadPoolExecutor(4) as pool,
    ):
        install.django(CAST)
        nurse, turns, exams = Client(install, "nurse-0"), threading.Semaphore(0), []
        for _ in range(0, CLIPS, CLIPS_AN_EXAM):
            exams.append(nurse.send_exam({}))

        def send(number):
            assert turns.acquire(timeout=3600)
            return upload(
                Client(install, "nurse-0"), exams[number // CLIPS_AN_EXAM], contents[number]
            )

        def clips():
            urls = [f"{nurse.url}/api/exams/{exam}/" for exam in exams]
            return [
                c for url in urls for c in patiently(lambda url=url: nurse.get(url)).json()["clips"]
            ]

        def is_time_to_strike(patient_until):
            """Mid-job, however slowly a worker starts. Some rounds have no clip to analyse."""
            now = clips()
            is_idle = time.monotonic() > patient_until and all(c["state"] != "queued" for c in now)
            return is_idle or any(c["state"] == "running" and c["stage"] for c in now)

        if not faults.CAN_MOUNT:
            del ways["fill the disk"]
        order = [
            name
            for _ in range(0, CLIPS, CLIPS_A_ROUND)
            for name in rng.sample(list(ways), len(ways))
        ]
        sending = [pool.submit(send, number) for number in range(CLIPS)]
        try:
            for name in order:
                turns.release(max(CLIPS // len(order) - 1, 1))
                until(partial(is_time_to_strike, time.monotonic() + 20), 180, pause_s=0.05)
                time.sleep(rng.uniform(0, 0.1))
                turns.release()  # and mid-upload
                ways[name]()
            live = install.lusweb("backup", tmp_path / "live")
        finally:
            turns.release(CLIPS)
        sent = dict(zip((each.result() for each in sending), contents, strict=True))
        until(
            lambda: all(clip["state"] in ("done", "failed") for clip in clips()),
            120 + 3 * CLIPS,
            pause_s=1,
        )

        outcomes, shown = (
            json.loads(install.django(OUTCOMES)),
            {clip["id"]: clip for clip in clips()},
        )
        assert outcomes.keys() == sent.keys()
        for pk, (sha256, (failure,), predictions, *_) in outcomes.items():
            assert sha256 == hashlib.sha256(sent[pk]).hexdigest()
            assert predictions + bool(failure) == 1 and shown[pk]["failure"] == failure
            assert failure or sent[pk] is good
        poison = outcomes[next(iter(sent))]
        assert poison[3] - poison[4] == 2 and "could not be processed" in poison[1][0]
        of_good = [each for pk, each in outcomes.items() if sent[pk] is good]
        done, repeats, outages = (sum(each[at] for each in of_good) for at in (2, 3, 4))
        print(
            f"{kind}: {len(order)} faults, {done} of {len(of_good)} good clips analysed, "
            f"{repeats} attempts lost, {outages} of them to outages"
        )
        assert repeats and done == len(of_good)

        # What a crash left half written waits twelve hours for the sweeper, so bring that forward.
        install.django(
            "from django.utils import timezone; Disposal.objects.update(due_at=timezone.now())"
        )
        until(lambda: install.django("print(Disposal.objects.count())") == "0\n", pause_s=3)
        until(
            lambda: all(len(list(f.iterdir())) <= 1 for f in install.scratch)
        )  # Static files stay.
        assert findings(install, "files", "storage", "processes", "queue", "models") == set()
        assert "Marbury" not in install.log.read_text()

    assert live.returncode == 0, live.stderr
    restored = Server(tmp_path / "restored")
    assert restored.lusweb("restore", tmp_path / "live").returncode == 0
    assert findings(restored, "files") == set() and json.loads(restored.django(OUTCOMES))

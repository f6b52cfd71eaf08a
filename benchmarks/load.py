"""The worklist while fifty people work and the queue is full, beside the same with nobody there.

Each has a socket open. Ten physicians watch the worklist; twenty answer a clip every 3 s, and go back to it after
each exam; fifteen nurses each send a clip every 10 s; five admins search the audit log every 10 s. A page
whose socket says that something has changed fetches again, as the real ones do.
"""

import json
import random
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from benchmarks.inputs import small_clips
from benchmarks.installs import clinic_option, populated, running
from tests.browser.server import Client
from tests.media import clip_bytes

ROLES = ["physician"] * 30 + ["nurse"] * 15 + ["admin"] * 5
WATCHING = 10  # physicians who have the worklist open
STAFF = f"""
from hashlib import sha256
service, later = User.objects.get(username="admin-0").services()[0], ApiToken.objects.first().expires_at
for number, role in enumerate({ROLES}):
    user = User.objects.create(username=f"busy-{{number}}")
    user.memberships.create(service_id=service, role=role)
    user.tokens.create(digest=sha256(user.username.encode()).hexdigest(), expires_at=later)
"""


class Worker:
    def __init__(self, install, number, stop):
        self.client, self.rng, self.stop = (
            Client(install, f"busy-{number}"),
            random.Random(number),
            stop,
        )
        self.worklist_ms, self.requests = [], 0

    def call(self, *arguments, **options):
        self.requests += 1
        return self.client.call(*arguments, **options)

    def worklist(self):
        started = time.perf_counter()
        exams = self.call("post", "worklist/", {})["exams"]
        self.worklist_ms.append(1000 * (time.perf_counter() - started))
        return exams

    def rest(self, seconds):
        return self.stop.wait(self.rng.uniform(0.5, 1.5) * seconds)

    def watch(self, socket):
        """As the page does: a moment's delay, of up to a second, then a fetch, then a pause of two."""
        while not self.stop.wait(0.1):
            if drained(socket):
                time.sleep(self.rng.random())
                self.worklist()
                self.stop.wait(2)

    def physician(self, socket):
        while not self.rest(3):
            exam = self.rng.choice(self.worklist())["id"]
            self.call("post", f"exams/{exam}/claim/", {})
            for clip in self.call("get", f"exams/{exam}/reading/")["clips"]:
                if exam in drained(socket):
                    self.call("get", f"exams/{exam}/reading/")
                if not self.rest(3) and clip["run"]:
                    self.call("post", f"clips/{clip['id']}/answers/", {"grade": 1})

    def nurse(self, socket):
        self.call(
            "put", f"exams/{(exam := str(uuid.uuid4()))}/", {"patient": self.client.add_patient()}
        )
        while not self.rest(10):
            self.call(
                "post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": clip_bytes()}
            )
            if exam in drained(socket):
                self.call("get", "visit/")

    def admin(self, socket):
        (service,) = self.call("get", "me/")["roles"]
        while not self.rest(10):
            drained(socket)
            self.call("get", f"services/{service}/audit/?action=clip")

    def work(self, job):
        self.rest(2)
        with self.client.socket("updates/", max_queue=None) as socket:
            getattr(self, job)(socket)


def drained(socket):
    exams = set()
    with suppress(TimeoutError):
        while True:
            exams.add(json.loads(socket.recv(0))["exam"])
    return exams


def fill_queue(nurse, count):
    with tempfile.TemporaryDirectory() as name:
        contents = [path.read_bytes() for path in small_clips(Path(name))]
    for number in range(count):
        if number % 100 == 0:
            exam = nurse.send_exam({})
        file = contents[number % len(contents)]
        nurse.call("post", f"exams/{exam}/clips/", data={"zone": "R1"}, files={"file": file})


def percentiles(times):
    return "median {:.0f} ms, 95th percentile {:.0f} ms".format(*np.percentile(times, [50, 95]))


@click.command()
@click.option("--clips", default=100_000)
@click.option("--seconds", default=60)
@clinic_option
def main(clips, seconds, clinic):
    with running(clinic) as install, ThreadPoolExecutor(len(ROLES)) as pool:
        populated(install, clips).django(STAFF)
        stop, nurse = threading.Event(), Client(install, "nurse-0")
        alone = Worker(install, 0, stop)
        for _ in range(50):
            alone.worklist()
        fill_queue(nurse, 4 * seconds)
        jobs = ["watch"] * WATCHING + ROLES[WATCHING:]
        people = {Worker(install, number, stop): job for number, job in enumerate(jobs)}
        working = [pool.submit(person.work, job) for person, job in people.items()]
        time.sleep(seconds)
        stop.set()
        errors = [error for each in working if (error := each.exception())]
        times = [ms for person in people for ms in person.worklist_ms]
        queued = install.django("print(Run.objects.filter(state='queued').count())").strip()
        print(f"Idle: {percentiles(alone.worklist_ms[1:])}")
        print(f"Busy: {percentiles(times)}, of {len(times)}")
        print(
            f"{sum(p.requests for p in people) / seconds:.0f} requests a second; {queued} clips still queued"
        )
        print(f"Errors: {len(errors)}", *map(repr, errors[:3]))
        if not int(queued):
            raise click.ClickException(
                "The queue ran dry, so these are not a full queue's figures."
            )


if __name__ == "__main__":
    main()

"""Signing an 8-zone exam and fetching what comes of it, beside fetching the exam, through the API."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import click

from benchmarks.inputs import eight_zones
from benchmarks.installs import clinic_option, running
from tests.browser.server import Client

ROUNDS = 3


def one_exam(install, contents, times_ms):
    def timed(name, user, method, path, body=None):
        client, started = Client(install, f"{user}-0"), time.perf_counter()
        response = client.request(method, f"{install.url}/api/{path}", json=body)
        times_ms[name].append(1000 * (time.perf_counter() - started))
        response.raise_for_status()
        return response

    patient = (nurse := Client(install, "nurse-0")).add_patient()
    exam = nurse.send_exam(contents, patient)
    found = timed("The exam", "physician", "GET", f"exams/{exam}/reading/").json()
    for clip in found["clips"]:
        timed("An answer", "physician", "POST", f"clips/{clip['id']}/answers/", {"grade": 1})
    text = {"impression": "Congested.", "plan": "Carry on.", "revision": found["exam"]["revision"]}
    report = timed("Signing", "physician", "POST", f"exams/{exam}/sign/", text).json()["id"]
    timed("The PDF", "physician", "GET", f"reports/{report}/pdf/")
    timed("The FHIR bundle", "physician", "GET", f"reports/{report}/fhir/")
    timed("The patient's record", "admin", "GET", f"patients/{patient}/handover/")


@click.command()
@clinic_option
def main(clinic):
    times_ms = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, running(clinic) as install:
        contents = eight_zones(Path(name))
        for _ in range(ROUNDS):
            one_exam(install, contents, times_ms)
    for name, own in times_ms.items():
        print(f"{name}: {median(own):.0f} ms, {median(own) / median(times_ms['The exam']):.1f}x")


if __name__ == "__main__":
    main()

"""Two years of a service's work, as rows: `python -m benchmarks.population CLIPS`, in an install
that has the tests' cast and one analysed, signed exam for the others to be copies of."""

import random
import sys
import uuid
from collections import defaultdict
from datetime import date, timedelta

from lusweb.cli.processes import start_django

SYLLABLES = [
    first + second for first in "bdfghklmnprstvz" for second in ("a", "e", "i", "o", "un", "ar")
]
ZONES = [f"{side}{number}" for side in "RL" for number in (1, 2, 3, 4)]
EXAMS_A_PATIENT, LEAST_WAITING = 2, 60


def populate(clips):
    from django.db import transaction
    from django.utils import timezone

    from lusweb.accounts.models import User
    from lusweb.audit.models import Event
    from lusweb.reading.models import Answer
    from lusweb.reports.models import Report

    report, rng, rows = Report.objects.get(), random.Random(clips), defaultdict(list)
    first = Answer.objects.select_related("against__clip__exam__patient").first()
    run, exams = first.against, clips // len(ZONES)
    anonymised, (b_lines, lung_map, view) = run.clip.anonymised, run.predictions.order_by("task")
    readers = list(User.objects.filter(username__in=["physician-0", "physician2-0"]))

    def copy(row, **changes):
        fields = {field.attname: getattr(row, field.attname) for field in row._meta.fields}
        rows[type(row)].append(
            new := type(row)(**fields | {"id": uuid.uuid4(), "created_at": at} | changes)
        )
        return new

    def log(actor, action, subject):
        what = {"subject_type": subject._meta.model_name, "subject_id": subject.pk}
        rows[Event].append(
            Event(at=at, service_id=report.service_id, actor=actor, action=action, **what)
        )

    for number in range(exams):
        at = timezone.now() - timedelta(days=730 * (1 - number / exams), hours=1)
        if number % EXAMS_A_PATIENT == 0:
            name = " ".join("".join(rng.choices(SYLLABLES, k=3)) for _ in range(2))
            born = date(1930, 1, 1) + timedelta(days=rng.randrange(15_000))
            names = {
                "name": name.title(),
                "folded_name": name,
                "identifier": number,
                "folded_identifier": number,
            }
            patient = copy(report.exam.patient, birth_date=born, **names)
        waits = number >= exams - max(exams // 20, LEAST_WAITING)
        state = (
            {"waiting_since": at, "signed_at": None}
            if waits
            else {"signed_at": at + timedelta(minutes=rng.randrange(240))}
        )
        exam = copy(
            report.exam,
            patient_id=patient.pk,
            scanned_at=at,
            changed_at=at,
            priority=rng.choice([0, 0, 0, 1, 2]),
            **state,
        )
        log("nurse-0", "exam.submitted", exam)
        for zone in ZONES:
            clip = copy(
                run.clip,
                exam_id=exam.pk,
                zone=zone,
                sha256=f"{rng.getrandbits(256):064x}",
                original_name="",
                is_reported=not waits,
            )
            done = copy(run, clip_id=clip.pk, lease_until=at, checksums={})
            grade = rng.randrange(4)
            rows[type(anonymised)].append(
                type(anonymised)(clip=clip, begun_at=at, facts=anonymised.facts, checksums={})
            )
            copy(view, run_id=done.pk)
            said = {"grade": grade, "count": rng.randrange(6), "unsure": rng.random() < 0.2}
            copy(b_lines, run_id=done.pk, label=grade, summary=b_lines.summary | said)
            findings = {
                sign: finding | {"present": rng.choices([False, None, True], [90, 4, 6])[0]}
                for sign, finding in lung_map.summary["findings"].items()
            }
            copy(lung_map, run_id=done.pk, summary=lung_map.summary | {"findings": findings})
            log("nurse-0", "clip.received", clip)
            for reader in readers[: 0 if waits else 1 + (number % 10 == 0)]:
                how = {
                    "grade": rng.choice([grade, rng.randrange(4)]),
                    "blind": number % 10 == 0,
                    "b_line_count": rng.randrange(6),
                    **{sign: rng.random() < 0.1 for sign in findings},
                }
                log(reader.username, "clip.viewed", clip)
                log(
                    reader.username,
                    "answer.saved",
                    copy(first, clip_id=clip.pk, reader_id=reader.pk, against_id=done.pk, **how),
                )
        if not waits:
            log("physician-0", "report.signed", copy(report, exam_id=exam.pk))
        if number % 500 == 499 or number == exams - 1:
            with transaction.atomic():
                for model, batch in rows.items():
                    model.objects.bulk_create(batch)
            rows.clear()


if __name__ == "__main__":
    start_django()
    populate(int(sys.argv[1]))

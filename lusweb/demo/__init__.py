"""Fictional people and simulated clips, which go through the real pipeline like any others."""

import secrets
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import Role, Service, User
from lusweb.accounts.people import set_roles
from lusweb.analysis.status import clip_statuses
from lusweb.care.instructions import acknowledge
from lusweb.care.orders import reorder
from lusweb.care.summaries import save_summary
from lusweb.demo.clips import scan
from lusweb.demo.stories import SIGNS, STORIES, Story, Visit
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.exams.patients import save_patient
from lusweb.exams.submit import submit_exam
from lusweb.exams.symptoms import SYMPTOMS
from lusweb.reading.answers import save_answer
from lusweb.signing.reports import sign_report
from lusweb.web.errors import Refused

Answers = list[tuple[Clip, dict[str, Any]]]


def reset_logins() -> dict[str, str]:
    """One user for each role, with a new random password."""
    service, _ = Service.objects.get_or_create(
        name="Demo Home Care", defaults={"on_call_number": "555 0100", "blind_percent": 0}
    )
    passwords = {role: secrets.token_urlsafe(9) for role in Role.values}
    for number, (role, password) in enumerate(passwords.items(), 1):
        user, is_new = User.objects.get_or_create(
            username=role, defaults={"name": f"Demo {role.title()}", "phone": f"555 010{number}"}
        )
        user.set_password(password)
        user.save()
        if is_new:
            set_roles(service=service, user=user, roles=[role], by=None)
    return passwords


def add_demo_exams() -> None:
    """Today's exams come first, so that there is something to read while the earlier ones are made.

    A demo that was stopped meanwhile goes on from where it was.
    """
    if Patient.objects.exists() and not Patient.objects.filter(pk=_patient_id(STORIES[0])):
        return  # This folder has the patients of an earlier release.
    nurse, physician = (User.objects.get(username=role) for role in (Role.NURSE, Role.PHYSICIAN))
    patients = {story.name: _patient(story, nurse, physician) for story in STORIES}
    visits = [(story, visit) for story in STORIES for visit in story.visits]
    for story, visit in sorted(visits, key=lambda each: bool(each[1].impression)):
        if _is_made(visit, patient := patients[story.name]):
            continue
        with suppress(Refused):  # Somebody who is trying the demo got there first.
            exam, answers = _send(story, visit, patient, nurse)
            if visit.impression:
                _sign(exam, visit, answers, physician)


@transaction.atomic
def _patient(story: Story, nurse: User, physician: User) -> Patient:
    if made := Patient.objects.filter(pk=_patient_id(story)).first():
        return made
    patient = save_patient(
        Patient(pk=_patient_id(story), service_id=nurse.services()[0], added_by=nurse),
        by=nurse,
        name=story.name,
        birth_date=story.born,
        identifier=f"DEMO-{STORIES.index(story) + 1}",
        research_consent=True,
    )
    save_summary(patient, nurse, 0, **story.summary)
    if not story.visits:
        today, note = timezone.localdate(), "First scan at home. Weigh too."
        reorder(patient, physician, today, nurse.pk, protocol=story.protocol, note=note)
    return patient


def _patient_id(story: Story) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_URL, story.name)


def _exam_id(visit: Visit, patient: Patient) -> uuid.UUID:
    return uuid.uuid5(patient.pk, str(visit.days_ago))


def _is_made(visit: Visit, patient: Patient) -> bool:
    if not (exam := Exam.objects.filter(pk=_exam_id(visit, patient)).first()):
        return False
    has_clips = exam.clips.count() >= len(visit.zones.split())
    return exam.reports.exists() or (has_clips and not visit.impression)


def _send(story: Story, visit: Visit, patient: Patient, nurse: User) -> tuple[Exam, Answers]:
    vitals: dict[str, Any] = dict(zip(SIGNS, visit.signs, strict=True))
    wanted = visit.zones.split()
    exam, _ = submit_exam(
        pk=_exam_id(visit, patient),
        patient=patient,
        nurse=nurse,
        scanned_at=patient.created_at - timedelta(days=visit.days_ago),
        protocol=story.protocol,
        indication=visit.indication,
        history="A fictional patient. These clips are simulated.",
        position=Exam.Position.SITTING,
        vitals=vitals | {"on_oxygen": False, "consciousness": "alert"},
        symptoms=dict(zip(SYMPTOMS, visit.symptoms.split(), strict=True)),
        expected_clips=len(wanted),
    )
    chest = 100_000 * STORIES.index(story)
    return exam, [
        scan(exam, zone, wanted[index], seed=chest + 1000 * index, start_s=10 * visit.days_ago)
        for index, zone in enumerate(exam.scan_protocol.zones)
    ]


def _sign(exam: Exam, visit: Visit, answers: Answers, physician: User) -> None:
    while any(status.is_in_pipeline for status in clip_statuses(physician, exam)):
        time.sleep(0.5)
    for clip, findings in answers:
        save_answer(clip=clip, reader=physician, **findings)
    exam.refresh_from_db()
    words: dict[str, Any] = {"impression": visit.impression, "plan": visit.plan}
    report = sign_report(exam=exam, physician=physician, revision=exam.revision, **words)
    acknowledge(report.notices.get(), exam.operator)

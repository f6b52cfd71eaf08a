"""Fictional people and simulated clips, which go through the real pipeline like any others."""

import secrets
import uuid
from datetime import date, timedelta
from itertools import count
from typing import Any

from django.utils import timezone

from inference.media.encode import ClipWriter
from inference.media.readers import Frame
from inference.simulator.clips import SimulatedClip
from inference.simulator.screens import Lettering, Screen
from inference.tasks.scales import PARENCHYMAL, PLEURAL
from lusweb.accounts.models import Role, Service, User
from lusweb.accounts.people import set_roles
from lusweb.clips.intake import add_clip
from lusweb.exams.models import Exam, Patient
from lusweb.exams.patients import save_patient
from lusweb.exams.submit import submit_exam
from lusweb.storage.scratch import scratch_folder

FPS, FRAMES = 20, 60
SIGNS = ("breaths", "spo2", "systolic", "pulse", "temperature", "weight_kg")
PATIENTS = {
    "Demo Patient Alder": date(1941, 3, 9),
    "Demo Patient Birch": date(1950, 11, 23),
}
# The patient, days ago, the indication, the signs, and the B-line grade to aim for in each zone.
EXAMS = (
    (0, 0, "More breathless since Tuesday", (23, 93, 132, 102, 36.8, 83.9), "12302330"),
    (1, 0, "Routine heart-failure check", (16, 97, 128, 72, 36.6, 70.2), "00000100"),
    (0, 7, "Routine heart-failure check", (18, 96, 136, 80, 36.5, 81.0), "01000110"),
)


def reset_logins() -> dict[str, str]:
    """One user for each role, with a new random password."""
    service, _ = Service.objects.get_or_create(
        name="Demo Home Care", defaults={"on_call_number": "555 0100", "blind_percent": 0}
    )
    passwords = {role: secrets.token_urlsafe(9) for role in Role.values}
    for role, password in passwords.items():
        user, is_new = User.objects.get_or_create(
            username=role, defaults={"name": f"Demo {role.title()}"}
        )
        user.set_password(password)
        user.save()
        if is_new:
            set_roles(service=service, user=user, roles=[role], by=None)
    return passwords


def add_demo_exams() -> None:
    if Exam.objects.exists():
        return
    nurse = User.objects.get(username=Role.NURSE)
    patients = [
        save_patient(
            Patient(service_id=nurse.services()[0], added_by=nurse),
            by=nurse,
            name=name,
            birth_date=born,
            identifier=f"DEMO-{number}",
            research_consent=True,
        )
        for number, (name, born) in enumerate(PATIENTS.items(), 1)
    ]
    for number, (patient, days, indication, signs, aims) in enumerate(EXAMS):
        vitals: dict[str, Any] = dict(zip(SIGNS, signs, strict=True))
        exam, _ = submit_exam(
            pk=uuid.uuid4(),
            patient=patients[patient],
            nurse=nurse,
            scanned_at=timezone.now() - timedelta(days=days),
            indication=indication,
            history="A fictional patient. These clips are simulated.",
            position=Exam.Position.SITTING,
            vitals=vitals | {"on_oxygen": False, "consciousness": "alert"},
            expected_clips=len(aims),
        )
        for index, (zone, aim) in enumerate(zip(exam.scan_protocol.zones, aims, strict=True)):
            kind = PLEURAL if zone.pleural_expected else PARENCHYMAL
            _add_clip(exam, zone.code, _well_lit(1000 * number + 100 * index, kind, int(aim)))


def _well_lit(first_seed: int, kind: str, aim: int) -> SimulatedClip:
    """The simulator also makes poor pictures, on purpose. They would be a poor introduction."""
    clips = (SimulatedClip(seed, kind, aim=aim, probe="convex") for seed in count(first_seed))
    return next(clip for clip in clips if 45 < clip.frame(0).picture[clip.beam].mean() < 90)


def _add_clip(exam: Exam, zone: str, clip: SimulatedClip) -> None:
    screen = Screen(clip.seed, clip.beam, Lettering(exam.patient.name), size=(640, 480))
    pictures = [frame.picture for frame in clip.frames(FRAMES, FPS)]
    with scratch_folder() as folder:
        with ClipWriter(folder / "clip.mp4", *screen.size) as writer:
            for index, pixels in enumerate(screen.frames(pictures)):
                writer.write(Frame(pixels, index / FPS, 1 / FPS))
        with (folder / "clip.mp4").open("rb") as file:
            add_clip(exam=exam, zone=zone, file=file, by=exam.operator)

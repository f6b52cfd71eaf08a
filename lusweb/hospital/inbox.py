"""Files from scanners that wait for a nurse to say whose they are, and of which zone."""

import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import IO
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from inference.media.readers.source import TaggedPatient
from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.clips.identity import tags_match
from lusweb.clips.intake import add_clip, check_room
from lusweb.exams.models import Exam, Patient
from lusweb.exams.patients import visits
from lusweb.exams.protocols import DEFAULT_PROTOCOL
from lusweb.exams.serializers import check_zones
from lusweb.exams.submit import submit_exam
from lusweb.hospital.models import Instance, Study
from lusweb.storage import files
from lusweb.web.errors import Conflict, Refused

ONE_VISIT = timedelta(hours=12)


def waiting_instances() -> QuerySet[Instance]:
    return Instance.objects.exclude(file_name="")


def waiting_studies() -> QuerySet[Study]:
    return Study.objects.filter(pk__in=waiting_instances().values("study")).order_by("created_at")


def around(moment: datetime) -> tuple[datetime, datetime]:
    return moment - ONE_VISIT, moment + ONE_VISIT


def exams_to_join(study: Study, patient: Patient) -> QuerySet[Exam]:
    """Such as the one that brought the same visit's vital signs from the phone."""
    return visits(patient).filter(scanned_at__range=around(study.scanned_at)).order_by("scanned_at")


def names_another(study: Study, patient: Patient) -> bool:
    return bool(study.tagged) and tags_match(TaggedPatient(**study.tagged), patient) is False


def file_study(
    *,
    study: Study,
    nurse: User,
    patient: Patient,
    zones: dict[UUID, str],
    exam: UUID | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    despite_name: bool = False,
) -> Exam:
    """Safe to repeat. A file that is given no zone goes on waiting."""
    if not zones or study.instances.filter(pk__in=zones).count() < len(zones):
        raise Refused("Give a zone to at least one clip of this study, and to no other.")
    with transaction.atomic():
        patient.lock()
        study.lock()
        if study.open_exam is None:
            if names_another(study, patient) and not despite_name:
                raise Conflict("The scanner names somebody else. Check whose clips these are.")
            join(study, _chosen_exam(study, nurse, patient, exam, protocol))
            record(nurse, "study.assigned", study.exam, study=study.pk, despite_name=despite_name)
        joined = study.open_exam
        if joined is None or joined.patient != patient:
            raise Conflict("Somebody has given this study to another patient. Look at it again.")
        check_zones(joined.scan_protocol, zones.values())
    for instance in waiting_instances().filter(pk__in=zones):
        _file_instance(instance, joined, zones[instance.pk], nurse)
    return joined


def _file_instance(instance: Instance, exam: Exam, zone: str, nurse: User) -> None:
    store = files.store(files.ORIGINALS)
    try:
        with store.on_disk(instance.file_name) as path, path.open("rb") as file:
            make_clip(instance, file, exam, zone, nurse)
    except FileNotFoundError:
        raise Conflict("Somebody has just filed or deleted one of these. Look again.") from None
    release(instance.study, [instance.pk])


def _chosen_exam(
    study: Study, nurse: User, patient: Patient, pk: UUID | None, protocol: str
) -> Exam:
    if patient.service_id != study.service_id:
        raise Refused("This patient belongs to another service than the scanner does.")
    if pk is None:
        return begin_exam(study, patient, nurse, protocol)
    if exam := exams_to_join(study, patient).filter(pk=pk).first():
        return exam
    raise Conflict("That exam is no longer one of this patient's from that day.")


def begin_exam(study: Study, patient: Patient, nurse: User, protocol: str) -> Exam:
    order = study.order_id if study.order and study.order.patient == patient else None
    details = {"scanned_at": study.scanned_at, "protocol": protocol, "scan_order": order}
    return submit_exam(pk=uuid.uuid4(), patient=patient, nurse=nurse, **details)[0]


def join(study: Study, exam: Exam) -> None:
    study.exam = exam
    study.save(update_fields=["exam"])
    expect_clips(exam, waiting_instances().filter(study=study).count())


def expect_clips(exam: Exam, more: int, *, have_come: bool = False) -> None:
    """So that its physician sees that clips are still to come, and does not sign without them."""
    exam.lock()
    arrived = exam.clips.filter(replaces=None).count() - more * have_come
    exam.touch(expected_clips=max(max(exam.expected_clips, arrived) + more, 0))


def make_clip(instance: Instance, file: IO[bytes], exam: Exam, zone: str, by: User) -> None:
    """Under an id of that file and that exam, so that twice is once."""
    check_room(exam, zone, 0)
    add_clip(exam=exam, zone=zone, file=file, by=by, pk=uuid.uuid5(exam.pk, str(instance.pk)))


@transaction.atomic
def discard(study: Study, instances: list[UUID], nurse: User) -> None:
    study.lock()
    unwanted = list(waiting_instances().filter(pk__in=instances).values_list("pk", flat=True))
    count = release(study, unwanted)
    study.instances.filter(pk__in=unwanted).delete()  # So the scanner can send them again.
    if study.open_exam:
        expect_clips(study.open_exam, -count)
    record(nurse, "study.discarded", study, files=count)


@transaction.atomic
def release(study: Study, instances: Iterable[UUID]) -> int:
    """Take files out of the inbox, and say how many were in it. Its last takes the name along."""
    study.lock()
    waiting = waiting_instances().filter(study=study)
    for name in (going := waiting.filter(pk__in=instances)).values_list("file_name", flat=True):
        files.dispose(name, files.ORIGINALS)
    count = going.update(file_name="", label="")
    if not waiting.exists():
        Study.objects.filter(pk=study.pk).update(tagged={})
    return count

"""Taking a scanner's file in: into the exam of its order, or else into the inbox."""

import errno
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import IO
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from inference.media.readers import refusals
from inference.media.readers.source import MAX_BYTES
from lusweb.accounts.models import Role, Service
from lusweb.audit.log import record
from lusweb.care.due import due_scans
from lusweb.care.models import ScanOrder
from lusweb.clips.identity import tags_match
from lusweb.clips.models import Run
from lusweb.exams.models import Clip, Patient
from lusweb.hospital import inbox
from lusweb.hospital.dicom import identity
from lusweb.hospital.dicom.header import Header, read_header
from lusweb.hospital.dicom.worklist import as_signed
from lusweb.hospital.labels import zone_in
from lusweb.hospital.models import Device, Instance, Study
from lusweb.storage import files
from lusweb.web.errors import Refused

MOST_WAITING = 2000  # files in one service's inbox


def receive(device: Device, file: IO[bytes]) -> None:
    """When this returns, the file would outlast a power cut. One that comes again changes nothing."""
    file.seek(0)
    sha256 = files.checksum(file)
    if file.tell() > MAX_BYTES:
        raise Refused(refusals.TOO_BIG)
    same = Instance.objects.filter(pk=(pk := uuid.uuid5(device.service_id, sha256)))
    same.filter(
        file_name="", study__exam__withdrawn_at__isnull=False
    ).delete()  # It is wanted anew.
    if same.exists():
        return
    header = read_header(file)
    key = _key(device.service, "instance", header.recording or sha256)
    if _has_come_in_another_syntax(key, header.transfer_syntax):
        return
    order = _order_of(header, device.service_id)
    if order and header.taken_at < order.created_at:  # The scanner's clock is wrong.
        header = replace(header, taken_at=timezone.now())
    study = _study_of(header, device, order)
    facts = {name: getattr(header, name) for name in ("frames", "taken_at", "transfer_syntax")}
    instance = Instance(pk, study=study, sha256=sha256, key=key, **facts)
    if (exam := study.open_exam) and (zone := zone_in(header.label, exam.scan_protocol)):
        with suppress(Refused):  # Then a nurse must find it a place.
            inbox.make_clip(instance, file, exam, zone, exam.operator)
            return _keep(instance, header, device)
    if inbox.waiting_instances().filter(study__service=device.service_id).count() >= MOST_WAITING:
        raise OSError(errno.EDQUOT, "The inbox is full")
    instance.file_name, instance.label = f"inbox/{uuid.uuid4()}", header.label
    with files.pending(instance.file_name, files.ORIGINALS) as keep_file:
        file.seek(0)
        files.store(files.ORIGINALS).write(instance.file_name, file)
        _keep(instance, header, device, keep_file)


def _key(service: Service, kind: str, named: str) -> str:
    """Keyed, since what it is made from holds a patient's name."""
    return salted_hmac(kind, named, service.pseudonym_key, algorithm="sha256").hexdigest()


def _has_come_in_another_syntax(key: str, transfer_syntax: str) -> bool:
    """Unless that copy was withdrawn or could not be read, which is a reason to send it another way.

    In the same syntax, other bytes may be another recording, and so are kept.
    """
    failed = Clip.objects.filter(
        exam=OuterRef("study__exam"),
        sha256=OuterRef("sha256"),
        anonymised=None,
        runs__state=Run.State.FAILED,
    )
    is_withdrawn = Q(file_name="", study__exam__withdrawn_at__isnull=False)
    copies = Instance.objects.filter(~Exists(failed), key=key).exclude(is_withdrawn)
    return copies.exclude(transfer_syntax=transfer_syntax).exists()


@transaction.atomic
def _keep(
    instance: Instance, header: Header, device: Device, keep_file: Callable[[], None] | None = None
) -> None:
    (study := instance.study).lock()
    if Instance.objects.filter(pk=instance.pk).exists():  # It came twice at once.
        return
    instance.save(force_insert=True)
    record(None, "study.received", study.open_exam or study, device=device.pk)
    if keep_file:
        keep_file()
        Study.objects.filter(pk=study.pk).update(tagged=asdict(header.patient))
    if study.open_exam:
        inbox.expect_clips(study.open_exam, 1, have_come=not keep_file)


def _order_of(header: Header, service_id: UUID) -> ScanOrder | None:
    """The file must name both the order and its patient, as the worklist gave them."""
    named = Q(pk=identity.order_in(header.study_uid))
    if re.fullmatch("[0-9A-F]{16}", number := header.accession):
        named |= Q(pk__range=(UUID(number + 16 * "0"), UUID(number + 16 * "F")))
    orders = list(ScanOrder.objects.filter(named, patient__service=service_id))
    return orders[0] if len(orders) == 1 and _is_of(header, orders[0].patient) else None


def _is_of(header: Header, patient: Patient) -> bool:
    """A scanner lets its user type over the name and keep the number, so each must agree."""
    tagged, listed = header.patient, identity.patient_tags(as_signed(patient))
    by_name = tags_match(replace(tagged, identifier=""), patient)
    is_named = by_name or tagged.name == str(listed.PatientName)
    is_born = tagged.birth_date in ("", listed.PatientBirthDate)
    return tagged.identifier == listed.PatientID and bool(is_named) and is_born


@transaction.atomic
def _study_of(header: Header, device: Device, order: ScanOrder | None) -> Study:
    service = Service.objects.select_for_update(no_key=True).get(pk=device.service_id)
    # With no UID, nothing says that two files are of one patient.
    named = repr([header.study_uid or uuid.uuid4(), device.pk, *asdict(header.patient).values()])
    key = _key(service, "study", named)
    same = Study.objects.filter(key=key, scanned_at__range=inbox.around(header.taken_at))
    earlier = same.order_by("created_at").last()
    # Its clips proved to be somebody else's. These may be too, or may now be the right patient's.
    is_in_doubt = earlier and order and earlier.patient not in (None, order.patient)
    if earlier and not is_in_doubt:
        return earlier
    study = Study.objects.create(
        service=service, key=key, device_name=device.name, scanned_at=header.taken_at, order=order
    )
    if order and not is_in_doubt:
        order.patient.lock()
        _find_exam(study, order, device)
    return study


def _find_exam(study: Study, order: ScanOrder, device: Device) -> None:
    """The visit that the order has led to, or else a new one. In any doubt a nurse decides."""
    may_be_it = Q(scan_order=None, signed_at=None, created_at__gt=order.created_at)
    begun = list(
        inbox.exams_to_join(study, order.patient).filter(Q(scan_order=order.pk) | may_be_it)
    )
    nurses = [
        each
        for each in (order.nurse, device.nurse)
        if each and each.is_active and each.has_role(device.service_id, Role.NURSE)
    ]
    if len(begun) == 1:
        inbox.join(study, begun[0])
    elif not begun and nurses and due_scans().filter(pk=order.pk).exists():
        inbox.join(study, inbox.begin_exam(study, order.patient, nurses[0], order.protocol))

"""The scans that are due, as a modality worklist."""

import re
from collections.abc import Iterator
from datetime import date
from fnmatch import fnmatchcase
from typing import Any

from django.utils import timezone
from pydicom import Dataset

from lusweb.audit.log import record
from lusweb.care.due import due_scans
from lusweb.exams.folding import fold
from lusweb.exams.models import Patient
from lusweb.hospital.dicom import identity
from lusweb.hospital.models import Device

MOST_ITEMS = 500
EXACT_KEYS = ("PatientID", "AccessionNumber", "RequestedProcedureID", "StudyInstanceUID")


def as_signed(patient: Patient) -> dict[str, Any]:
    fields = ("id", "name", "identifier", "birth_date")
    return {name: getattr(patient, name) for name in fields}


def worklist(device: Device, query: Dataset) -> list[Dataset]:
    """Only the device's own service's, and those due nearest to today first, so that scans that
    were missed long ago never crowd today's out."""
    step = next(iter(query.get("ScheduledProcedureStepSequence") or ()), Dataset())
    orders = due_scans().filter(patient__service=device.service_id, patient__erased_at=None)
    found: list[Dataset] = []
    today = timezone.localdate()
    asked_for = orders if _fits("US", step.get("Modality")) else ()
    for order in sorted(asked_for, key=lambda order: abs(order.due_on - today)):
        # A missed scan is still owed, and scanners ask for today's.
        day = max(order.due_on, today)
        if not _is_within(day, step.get("ScheduledProcedureStepStartDate")):
            continue
        if _is_named(order.patient, query) and _matches(item := _item(order, day, device), query):
            found.append(_in_plainest_characters(_only_asked(item, query)))
        if len(found) == MOST_ITEMS:
            break
    record(None, "worklist.fetched", device, items=len(found))
    return found


def _item(order: Any, day: date, device: Device) -> Dataset:
    item, step = identity.patient_tags(as_signed(order.patient)), Dataset()
    number, what = identity.short_id(order.pk), f"Lung ultrasound, {order.get_protocol_display()}"
    item.StudyInstanceUID = identity.order_uid(order.pk)
    item.AccessionNumber = item.RequestedProcedureID = step.ScheduledProcedureStepID = number
    item.RequestedProcedureDescription = step.ScheduledProcedureStepDescription = what
    item.RequestingPhysician = item.ReferringPhysicianName = identity.person_name(str(order.author))
    item.RequestedProcedureComments = identity.one_value(order.note, 10_000)
    step.Modality, step.ScheduledStationAETitle = "US", device.ae_title
    step.ScheduledProcedureStepStartDate = f"{day:%Y%m%d}"
    step.ScheduledProcedureStepStartTime = "000000"  # An order has only a day.
    nurse = str(order.nurse) if order.has_nurse else ""
    step.ScheduledPerformingPhysicianName = identity.person_name(nurse)
    item.ScheduledProcedureStepSequence = [step]
    return item


def _fits(value: str, pattern: Any) -> bool:
    """DICOM's wild cards are * and ? alone."""
    return not pattern or fnmatchcase(value, str(pattern).replace("[", "[[]"))


def _is_within(day: date | None, asked: Any) -> bool:
    first, dash, last = str(asked or "").strip("*").partition("-")
    if not (first or last):
        return True
    return day is not None and first <= f"{day:%Y%m%d}" <= ((last or "9") if dash else first)


def _is_named(patient: Patient, query: Dataset) -> bool:
    """By its words in any order, since we do not know which is the family's."""
    words = fold(re.sub(r"[*?^=]", " ", str(query.get("PatientName") or ""))).split()
    is_born = _is_within(patient.birth_date, query.get("PatientBirthDate"))
    return is_born and all(word in patient.folded_name for word in words)


def _matches(item: Dataset, query: Dataset) -> bool:
    return all(_fits(str(item.get(key)), query.get(key)) for key in EXACT_KEYS)


def _only_asked(item: Dataset, query: Dataset) -> Dataset:
    """What we do not know is returned empty. An empty sequence asks for all that is in it."""
    answer = Dataset()
    for asked in query:
        if asked.tag not in item:
            answer.add_new(asked.tag, asked.VR, None)
        elif asked.VR == item[asked.tag].VR == "SQ" and asked.value and len(asked.value[0]):
            inner = _only_asked(item[asked.tag].value[0], asked.value[0])
            answer.add_new(asked.tag, "SQ", [inner])
        else:
            answer.add(item[asked.tag])
    return answer


def _in_plainest_characters(answer: Dataset) -> Dataset:
    """Many scanners know only Latin-1."""
    is_latin = all(ord(letter) < 256 for text in _texts(answer) for letter in text)
    answer.SpecificCharacterSet = "ISO_IR 100" if is_latin else "ISO_IR 192"
    return answer


def _texts(answer: Dataset) -> Iterator[str]:
    return (str(each.value) for each in answer.iterall() if each.VR in ("PN", "LO", "LT", "SH"))

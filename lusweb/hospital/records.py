"""What is kept here about one patient, for their hand-over and their erasure."""

from typing import Any

from django.db.models import Q

from inference.media.readers.source import TaggedPatient
from lusweb.clips.identity import tags_match
from lusweb.exams.models import Patient
from lusweb.hospital.inbox import release, waiting_instances, waiting_studies
from lusweb.hospital.kinds import NAMES
from lusweb.hospital.models import Delivery, Study


def hospital_record(patient: Patient) -> dict[str, Any]:
    """Where their reports were sent, and what of theirs waits in the inbox."""
    deliveries = Delivery.objects.filter(report__content__patient__id=str(patient.pk))
    return {
        "deliveries": [
            {
                "report": each.report_id,
                "to": NAMES[each.link.kind],
                "state": each.state,
                "delivered_at": each.delivered_at,
            }
            for each in deliveries.filter(link__service=patient.service_id).order_by("created_at")
        ],
        "waiting_in_inbox": [
            {
                "scanner": study.device_name,
                "scanned_at": study.scanned_at,
                "files": count,
            }
            for study in _studies(patient)
            if (count := waiting_instances().filter(study=study).count())
        ],
    }


def erase_from_hospital(patient: Patient) -> None:
    """Call this in the erasure's transaction, while the patient still has a name."""
    for study in _studies(patient):
        release(study, list(study.instances.values_list("pk", flat=True)))
        study.delete()


def _studies(patient: Patient) -> list[Study]:
    """Theirs, and those that nobody has filed yet but that bear their name and number or birth."""

    def names_them(study: Study) -> bool:
        tagged = TaggedPatient(**study.tagged)
        return bool(tagged.identifier or tagged.birth_date) and bool(tags_match(tagged, patient))

    theirs = Q(exam__patient=patient) | Q(exam=None, order__patient=patient)
    unfiled = waiting_studies().filter(service=patient.service_id, exam=None, order=None)
    return [*Study.objects.filter(theirs), *filter(names_them, unfiled)]

"""Knowing an erased patient again, so that no import brings them back.

Erasure leaves keyed hashes. They can confirm a name that somebody already has, and give none.
"""

import hmac
import itertools
from datetime import date

from lusweb.accounts.models import Service
from lusweb.exams.folding import fold
from lusweb.exams.models import Clip, Patient
from lusweb.exams.patients import fold_identifier
from lusweb.research.models import ErasureMark


class Erased:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._marks = set(service.erasuremark_set.values_list("digest", flat=True))

    def has_patient(self, name: str, birth_date: date | None, identifier: str) -> bool:
        """Any two of the three will do, since a list may lack one or have it wrong."""
        marks = _patient_marks(self._service, name, birth_date, identifier)
        return not self._marks.isdisjoint(marks)

    def has_file(self, sha256: str) -> bool:
        return _mark(self._service, f"file {sha256}") in self._marks


def leave_marks(patient: Patient) -> None:
    service = patient.service
    hashes = Clip.objects.filter(exam__patient=patient).values_list("sha256", flat=True)
    marks = _patient_marks(service, patient.name, patient.birth_date, patient.identifier)
    marks += [_mark(service, f"file {sha256}") for sha256 in hashes]
    rows = [ErasureMark(service=service, digest=mark) for mark in marks]
    ErasureMark.objects.bulk_create(rows, ignore_conflicts=True)


def _patient_marks(service: Service, name: str, born: date | None, identifier: str) -> list[str]:
    facts = {
        "name": " ".join(sorted(fold(name).split())),
        "born": born,
        "number": fold_identifier(identifier).lstrip("0"),  # Spreadsheets drop leading zeros.
    }
    known = [f"{kind} {value}" for kind, value in facts.items() if value]
    return [_mark(service, "\n".join(pair)) for pair in itertools.combinations(known, 2)]


def _mark(service: Service, text: str) -> str:
    return hmac.digest(service.pseudonym_key.encode(), f"erased:{text}".encode(), "sha256").hex()

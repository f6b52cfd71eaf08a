"""A sheet of patients. Rows that are wrong are listed and left out; the rest are added once."""

import re
from datetime import date
from pathlib import Path
from typing import Any

from django.utils import timezone

from inference.label_words import NO, YES
from inference.sheets import BadSheet, Row, plain, read_sheet
from lusweb.core.leases import Progress
from lusweb.core.text import fold
from lusweb.datasets.imports.dates import column_order, read_date
from lusweb.datasets.imports.outcome import Outcome
from lusweb.datasets.models import Job
from lusweb.exams.models import Patient
from lusweb.exams.patients import fold_identifier, save_patient

FIELDS = {
    "name": ("name", "full name", "patient name"),
    "given": ("first name", "given name", "given names", "forename"),
    "family": ("last name", "family name", "surname"),
    "born": ("date of birth", "birth date", "DOB", "born", "birthday"),
    "identifier": ("record number", "identifier", "MRN", "patient id", "NHS number", "id"),
    "consent": ("research consent", "consent"),
}


def import_patients(job: Job, path: Path, progress: Progress) -> Outcome:
    sheet, outcome = read_sheet(path, FIELDS, ["born"]), Outcome()
    if not {"name", "family"} & set(sheet.headers):
        raise BadSheet("The sheet needs a column named name, or first name and last name.")
    order = column_order(sheet.rows, "born", job.terms.get("date_order"))
    known = list(job.service.patient_set.exclude(birth_date=None))
    by_number = {_number(each.identifier): each for each in known if each.identifier}
    by_identity = {_identity(each.name, each.birth_date): each for each in known}
    for done, row in enumerate(sheet.rows):
        progress(f"{done // 100 * 100:,} of {len(sheet.rows):,} rows")
        try:
            name, born, consents = _read(row, order)
            number, identity = _number(row["identifier"]), _identity(name, born)
            patient = by_number.get(number) or by_identity.get(identity)
            if patient and _identity(patient.name, patient.birth_date) != identity:
                raise ValueError("this record number belongs to another name or date of birth")
            if patient and number and _number(patient.identifier) not in ("", number):
                raise ValueError("this name and date of birth have another record number")
        except ValueError as cause:
            outcome.refuse(f"Row {row.number}: {cause}.")
            continue
        if patient is None:
            patient = by_identity[identity] = Patient(
                service=job.service, name=name, birth_date=born
            )
            changes: dict[str, Any] = {"identifier": row["identifier"]}
            changes |= (
                {"research_consent": True}
                if consents and job.terms["consent_basis"] != "none"
                else {}
            )
            outcome.counts["new patients"] += 1
        # A list may withdraw consent. It never gives it back, since it may be older than a withdrawal.
        elif consents is False and patient.research_consent:
            changes = {"research_consent": False}
            outcome.counts["consents withdrawn"] += 1
        else:
            outcome.counts["here already"] += 1
            continue
        if job.terms["preview"]:
            vars(patient).update(changes)
        else:
            save_patient(patient, by=job.started_by, **changes)
        by_number.update({number: patient} if number else {})
    return outcome


def _number(identifier: str) -> str:
    """Spreadsheets drop leading zeros."""
    return fold_identifier(identifier).lstrip("0")


def _identity(name: str, born: date | None) -> tuple[object, ...]:
    return born, *sorted(fold(name).split())


def _read(row: Row, order: str) -> tuple[str, date, bool | None]:
    is_split = row["family"] and (row["given"] or row["name"])
    name = " ".join(
        (
            f"{row['given'] or row['name']} {row['family']}"
            if is_split
            else row["name"] or row["family"]
        ).split()
    )
    if not fold(name) or len(name) > 200 or len(row["identifier"]) > 64:
        raise ValueError(
            "a name is needed, of up to 200 characters, and a record number has up to 64"
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", row["identifier"], re.IGNORECASE):
        raise ValueError("a spreadsheet has rounded this record number. Format the column as text")
    born, word = read_date(row["born"], order), plain(row["consent"])
    if not date(1890, 1, 1) <= born <= timezone.localdate():
        raise ValueError("the date of birth must be in the past")
    if row["consent"] and word not in {*YES, *NO, "0", "1"}:
        raise ValueError("consent must be yes, no or empty")
    return name, born, (word in YES or word == "1") if word else None

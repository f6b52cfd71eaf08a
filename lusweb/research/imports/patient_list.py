"""A sheet of patients. Rows that are wrong are listed and left out; the rest are added once."""

from datetime import date
from pathlib import Path
from typing import Any
from uuid import UUID

from inference.labelled.sheets import Choices
from lusweb.exams.folding import fold
from lusweb.exams.models import Patient
from lusweb.exams.patients import fold_identifier, save_patient
from lusweb.jobs.leases import Progress
from lusweb.research.imports.consent_columns import yes_or_no_columns
from lusweb.research.imports.dates import column_order
from lusweb.research.imports.erased import Erased
from lusweb.research.imports.outcome import Outcome
from lusweb.research.imports.patient_sheet import FIELDS, Listed, open_patient_sheet, read_patient
from lusweb.research.models import Job
from lusweb.web.errors import Conflict, Refused

NEW, WITHDRAWN, NUMBERED, KNOWN = "new", "consent withdrawn", "record number added", "here already"
COUNTED_AS = {
    NEW: "new patients",
    WITHDRAWN: "consents withdrawn",
    NUMBERED: "record numbers added",
    KNOWN: "here already",
}
ALL_CONSENT = "No column is read as consent, so each new patient consents, as you stated."
NONE_CONSENTS = (
    "No column is read as consent, so new patients are stored without it. A licence or an "
    "approval does not stand for a patient’s consent, which also covers their future exams."
)
MOST_NOTED = 3


def import_patients(
    job: Job, path: Path, choices: Choices, outcome: Outcome, progress: Progress
) -> None:
    outcome.read(sheet := open_patient_sheet(path, choices), FIELDS)
    rows, register = sheet.rows(), _Register(job)
    if not rows:
        raise Refused("The sheet has no rows under its header.")
    order = column_order(rows, "born", sheet.name_of("born"), job.options.get("date_order"))
    basis, still_without = job.options["consent_basis"], 0
    allows_research = basis != "none"
    # A patient's consent also covers their future exams, so no licence or approval stands for it.
    all_consent = basis == "consent" and "consent" not in sheet.columns
    if allows_research and "consent" not in sheet.columns:
        outcome.notes.append(ALL_CONSENT if all_consent else NONE_CONSENTS)
        outcome.notes += [
            f"Column {sheet.describe(at)} holds yes and no. If it is about consent, choose it as such."
            for at in yes_or_no_columns(sheet)[:MOST_NOTED]
        ]
    first_rows: dict[UUID, int] = {}
    repeats = []
    for done, row in enumerate(rows):
        progress(f"{done // 100 * 100:,} of {len(rows):,} rows")
        try:
            listed = read_patient(row, order)
            consents = (
                all_consent if listed.consents is None else allows_research and listed.consents
            )
            patient, change = register.enter(listed, consents=consents)
        except Conflict:
            outcome.refuse_erased(f"Row {row.number}: this patient has been erased.")
            continue
        except ValueError as cause:
            outcome.refuse(f"Row {row.number}: {cause}.")
            continue
        if first_rows.setdefault(patient.pk, row.number) != row.number:
            repeats.append(f"{first_rows[patient.pk]} and {row.number}")
        still_without += consents and not patient.research_consent
        outcome.counts[COUNTED_AS[change]] += 1
        outcome.show(
            row=row.number,
            name=patient.name,
            birth_date=listed.born.isoformat(),
            identifier=patient.identifier,
            research_consent=patient.research_consent,
            outcome=change,
        )
    outcome.note_consent_not_given(still_without)
    if repeats:
        more = f"; and {len(repeats) - MOST_NOTED:,} more" if repeats[MOST_NOTED:] else ""
        outcome.notes.append(
            "Rows with the same name and date of birth are taken as one patient: "
            f"{'; '.join(repeats[:MOST_NOTED])}{more}. If they are twins, choose the column of "
            "first names."
        )


class _Register:
    """The service's patients. In a preview, it changes them only in memory."""

    def __init__(self, job: Job) -> None:
        self._job, self._erased = job, Erased(job.service)
        self._by_number: dict[str, Patient] = {}
        self._by_identity: dict[tuple[object, ...], Patient] = {}
        for patient in job.service.patient_set.exclude(birth_date=None):
            self._remember(patient)

    def enter(self, listed: Listed, *, consents: bool) -> tuple[Patient, str]:
        changes: dict[str, Any] = {}
        if (patient := self._find(listed)) is None:
            patient = Patient(service=self._job.service, name=listed.name, birth_date=listed.born)
            changes, change = {"identifier": listed.identifier, "research_consent": consents}, NEW
        else:
            change = KNOWN
            if _number(listed.identifier) and not patient.identifier:
                changes["identifier"], change = listed.identifier, NUMBERED
            # A list never gives consent back, since it may be older than a withdrawal.
            if listed.consents is False and patient.research_consent:
                changes["research_consent"], change = False, WITHDRAWN
        if changes and not self._job.options["preview"]:
            save_patient(patient, by=self._job.started_by, **changes)
        vars(patient).update(changes)
        self._remember(patient)
        return patient, change

    def _find(self, listed: Listed) -> Patient | None:
        number, identity = _number(listed.identifier), _identity(listed.name, listed.born)
        patient = self._by_number.get(number) or self._by_identity.get(identity)
        if patient is None:
            if self._erased.has_patient(listed.name, listed.born, listed.identifier):
                raise Conflict("This patient has been erased.")
            return None
        if _identity(patient.name, patient.birth_date) != identity:
            cause = "this record number belongs to another name or date of birth"
        elif number and _number(patient.identifier) not in ("", number):
            cause = "this name and date of birth have another record number"
        else:
            return patient
        is_lost = listed.consents is False and patient.research_consent
        raise ValueError(f"{cause}, so its withdrawal is not recorded" if is_lost else cause)

    def _remember(self, patient: Patient) -> None:
        self._by_identity[_identity(patient.name, patient.birth_date)] = patient
        if number := _number(patient.identifier):
            self._by_number[number] = patient


def _number(identifier: str) -> str:
    """Spreadsheets drop leading zeros."""
    return fold_identifier(identifier).lstrip("0")


def _identity(name: str, born: date | None) -> tuple[object, ...]:
    return born, *sorted(fold(name).split())

"""An archive of clips. Ids come from content, so importing it again adds nothing."""

import uuid
from pathlib import Path, PurePosixPath

from django.db import transaction

from inference.errors import UnreadableClip
from inference.file_names import patient_in_name, patient_key
from inference.readers import open_clip
from inference.readers.source import TaggedPatient
from lusweb.analysis.identity import PLACEHOLDER
from lusweb.analysis.intake import add_clip
from lusweb.core.files import checksum
from lusweb.core.leases import Progress
from lusweb.core.text import fold
from lusweb.datasets.imports.archive_files import ArchiveFiles
from lusweb.datasets.imports.archive_sheet import Listed, read_archive_sheet
from lusweb.datasets.imports.outcome import Outcome
from lusweb.datasets.models import Job
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.exams.patients import fold_identifier, save_patient
from lusweb.reviews.models import Answer

NOT_CLIPS = (".csv", ".xlsx", ".txt", ".md", ".json", ".pdf", ".db", ".ini", "license", "dicomdir")


class LeftOut(Exception):
    pass


def import_archive(job: Job, path: Path, sheet: Path | None, progress: Progress) -> Outcome:
    archive, outcome = ArchiveFiles(path), Outcome()
    names = [name for name in archive.names if not name.lower().endswith(NOT_CLIPS)]
    listed = read_archive_sheet(sheet, names, job.terms, outcome) if sheet else {}
    importer = _Importer(
        job, outcome, has_patient_folders=len({n.split("/")[0] for n in names}) > 1
    )
    for done, name in enumerate(names):
        progress(f"{done // 10 * 10:,} of {len(names):,} files")
        if (said := listed.get(name, Listed())) is None:
            continue
        try:
            with archive.on_disk(name) as file:
                importer.take(name, file, said)
        except (LeftOut, UnreadableClip) as cause:
            outcome.refuse(f"{name}: {cause}")
    outcome.counts["patients"] = len(set(importer.owners.values()))
    return outcome


class _Importer:
    def __init__(self, job: Job, outcome: Outcome, *, has_patient_folders: bool) -> None:
        self._job, self._terms, self._counts = job, job.terms, outcome.counts
        self._patient_depth = 0 if has_patient_folders else 1  # A zip may wrap all in one folder.
        self._space = uuid.uuid5(job.service_id, fold(job.terms["name"]))
        self.owners: dict[str, uuid.UUID] = {}  # by each file's hash

    def take(self, name: str, path: Path, said: Listed) -> None:
        with open_clip(path) as source, path.open("rb") as file:
            patient = self._patient(said.patient or self._patient_key(name, source.patient))
            if patient.erased_at:
                raise LeftOut("Its patient has been erased.")
            sha256 = checksum(file)
            clip = Clip.objects.filter(sha256=sha256, exam__service=self._job.service).first()
            owner = self.owners.get(sha256) or (clip.exam.patient_id if clip else patient.pk)
            if owner != patient.pk:
                raise LeftOut("This same file is here already, under another patient.")
            self._counts["here already" if clip or sha256 in self.owners else "new clips"] += 1
            self._counts["labelled"] += bool(said.view or said.scale)
            self.owners[sha256] = patient.pk
            if not self._terms["preview"]:
                exam, by = self._exam(patient), self._job.started_by
                self._label(clip or add_clip(exam=exam, zone=said.zone, file=file, by=by), said)

    def _patient_key(self, name: str, tagged: TaggedPatient | None) -> str:
        if (
            tagged
            and fold(tagged.identifier)
            and not PLACEHOLDER.fullmatch(fold(tagged.identifier))
        ):
            return patient_key(tagged.identifier)
        folders = PurePosixPath(name).parts[self._patient_depth : -1]
        if key := patient_in_name(name) or (folders and patient_key(folders[0])):
            return key
        raise LeftOut(
            "Nothing says whose it is. List it in a sheet, or give each patient a folder."
        )

    def _patient(self, key: str) -> Patient:
        patients = self._job.service.patient_set
        if self._terms["own_patients"]:  # Their own consent stands, whatever the importer states.
            digits = fold_identifier(key).lstrip("0")
            alike = patients.exclude(birth_date=None).filter(folded_identifier__endswith=digits)
            found = [
                each for each in alike if digits and each.folded_identifier.lstrip("0") == digits
            ]
            if len(found) != 1:
                raise LeftOut("Its record number is not that of exactly one of your patients.")
            return found[0]
        pk = uuid.uuid5(self._space, key)
        name = f"{self._terms['name']} {key}"[:200]
        return patients.filter(pk=pk).first() or Patient(
            pk=pk, service=self._job.service, name=name
        )

    @transaction.atomic
    def _exam(self, patient: Patient) -> Exam:
        job = self._job
        if patient._state.adding:
            consents = job.terms["consent_basis"] != "none"
            save_patient(patient, by=job.started_by, research_consent=consents)
        fields: dict[str, object] = {
            "service": job.service,
            "patient": patient,
            "operator": job.started_by,
        }
        fields |= {"kind": Exam.Kind.ARCHIVE, "protocol": job.terms["protocol"]}
        pk = uuid.uuid5(self._space, f"{patient.pk} {job.terms['protocol']}")
        return Exam.objects.get_or_create(pk=pk, defaults=fields)[0]

    @transaction.atomic
    def _label(self, clip: Clip, said: Listed) -> None:
        label = {
            "view": said.view,
            "grade": said.grade,
            **({"scale": said.scale} if said.scale else {}),
        }
        earlier = clip.answers.filter(source=Answer.Source.IMPORTED, is_current=True)
        if (said.view or said.scale) and not earlier.filter(**label).exists():
            earlier.update(is_current=False)
            clip.answers.create(reader=self._job.started_by, source=Answer.Source.IMPORTED, **label)

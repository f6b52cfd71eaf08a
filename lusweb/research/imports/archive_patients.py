"""Whose each file of an archive is."""

import uuid
from collections import defaultdict
from functools import cached_property
from pathlib import PurePosixPath

from inference.labelled.file_names import patient_in_name, patient_key
from inference.media.readers.source import TaggedPatient
from lusweb.clips.identity import PLACEHOLDER
from lusweb.exams.folding import fold
from lusweb.exams.models import Patient
from lusweb.exams.patients import fold_identifier
from lusweb.research.imports.archive_files import ArchiveFiles
from lusweb.research.imports.archive_sheet import Listed
from lusweb.research.models import Job


class LeftOut(Exception):
    pass


class ArchivePatients:
    def __init__(self, job: Job, archive: ArchiveFiles, *, sheet_has_patients: bool) -> None:
        self._job = job
        self.space = uuid.uuid5(job.service_id, fold(job.options["name"]))
        is_wrapped = len({name.split("/")[0] for name in archive.clips}) == 1
        self._level = job.options.get("folder_level") or (2 if is_wrapped else 1)
        # One folder round everything is a patient's only if nothing else tells patients apart.
        folders = {PurePosixPath(name).parent for name in archive.clips}
        is_one_patient = (
            len(folders) == 1
            and not (sheet_has_patients or job.options.get("folder_level"))
            and not any(patient_in_name(PurePosixPath(name).name) for name in archive.clips)
        )
        self._only_folder = (folders.pop().name or archive.folder_name) if is_one_patient else ""

    def find(self, name: str, listed: Listed, tagged: TaggedPatient | None) -> tuple[Patient, str]:
        """The patient, who may be unsaved, and where their name came from."""
        identifier = fold(tagged.identifier) if tagged else ""
        is_tagged = identifier and not PLACEHOLDER.fullmatch(identifier)
        folder = PurePosixPath(name).parent.parts[self._level - 1 : self._level]
        keys = {
            "sheet": listed.patient,
            "DICOM tag": patient_key(tagged.identifier) if tagged and is_tagged else "",
            "file name": patient_in_name(name),
            "folder": patient_key(folder[0] if folder else self._only_folder),
        }
        for source, key in keys.items():
            if key:
                own = self._job.options["own_patients"]
                return self._own(key) if own else self._stand_in(key), source
        if listed.row:
            raise LeftOut(f"Row {listed.row} has no patient, and nothing else says whose it is.")
        raise LeftOut(
            "Nothing says whose it is. List it in a sheet, or give each patient a folder."
        )

    @cached_property
    def _by_number(self) -> dict[str, list[uuid.UUID]]:
        patients = self._job.service.patient_set.exclude(birth_date=None)
        by_number = defaultdict(list)
        for pk, number in patients.values_list("pk", "folded_identifier"):
            by_number[number.lstrip("0")].append(pk)
        return by_number

    def _own(self, key: str) -> Patient:
        number = fold_identifier(key).lstrip("0")
        if not number or len(found := self._by_number[number]) != 1:
            raise LeftOut("Its record number is not that of exactly one of your patients.")
        return Patient.objects.get(pk=found[0])

    def _stand_in(self, key: str) -> Patient:
        job, pk = self._job, uuid.uuid5(self.space, key)
        name = f"{job.options['name']} {key}"[:200]
        known = job.service.patient_set.filter(pk=pk).first()
        return known or Patient(pk=pk, service=job.service, name=name)

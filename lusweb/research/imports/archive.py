"""An archive of clips. Ids come from content, so importing it again adds nothing."""

import uuid
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from inference.errors import UnreadableClip
from inference.labelled.sheets import Choices
from inference.media.readers import open_clip
from inference.media.readers.source import Source
from lusweb.clips.intake import add_clip
from lusweb.exams.models import Clip, Exam, Patient
from lusweb.exams.patients import save_patient
from lusweb.jobs.leases import Progress
from lusweb.reading.models import Answer
from lusweb.research.consent import usable_clips, withdraw_clips
from lusweb.research.imports.archive_files import ArchiveFiles
from lusweb.research.imports.archive_patients import ArchivePatients, LeftOut
from lusweb.research.imports.archive_sheet import Listed, read_labels
from lusweb.research.imports.erased import Erased
from lusweb.research.imports.outcome import Outcome
from lusweb.research.models import Job
from lusweb.storage.files import checksum
from lusweb.web.errors import Conflict, Refused

ERASED = "Its patient has been erased."


def import_archive(
    job: Job, path: Path, sheet: Path | None, choices: Choices, outcome: Outcome, progress: Progress
) -> None:
    archive = ArchiveFiles(path)
    if not archive.clips:
        raise Refused("The archive holds no clips.")
    listed = read_labels(job.options, archive, sheet, choices, outcome)
    has_patients = outcome.sheet is not None and {"file", "patient"} <= set(outcome.sheet.columns)
    patients = ArchivePatients(job, archive, sheet_has_patients=has_patients)
    importer = _Importer(job, patients, outcome)
    for done, name in enumerate(archive.clips):
        progress(f"{done // 10 * 10:,} of {len(archive.clips):,} files")
        try:
            with archive.on_disk(name) as file:
                importer.take(name, file, listed.get(name, Listed()))
        except Conflict:
            outcome.refuse_erased(f"File {done + 1:,} of the archive: {ERASED}")
        except (LeftOut, UnreadableClip) as cause:
            outcome.refuse(f"{name}: {cause}")
    outcome.counts["patients"] = len(set(importer.owners.values()))
    outcome.note_consent_not_given(len(importer.without_consent))


class _Importer:
    def __init__(self, job: Job, patients: ArchivePatients, outcome: Outcome) -> None:
        self._job, self._patients, self._outcome = job, patients, outcome
        self._erased = Erased(job.service)
        self._is_preview = job.options["preview"]
        self._allows_research = job.options["consent_basis"] != "none"
        # As it was at the start, since withdrawing one clip may withdraw its patient's others.
        usable = usable_clips().filter(exam__service=job.service).values_list("sha256", flat=True)
        self._to_withdraw = set() if self._allows_research else set(usable)
        self.owners: dict[str, uuid.UUID] = {}  # by each file's hash
        self.without_consent: set[uuid.UUID] = set()

    def take(self, name: str, path: Path, listed: Listed | None) -> None:
        with path.open("rb") as file:
            sha256 = checksum(file)
        copies = Clip.objects.filter(sha256=sha256, exam__service=self._job.service)
        self._withdraw(copies, sha256)  # Whatever else is wrong with the file or its row.
        clip = copies.select_related("exam").first()
        if not clip and self._erased.has_file(sha256):
            raise Conflict(ERASED)
        if listed is None:
            return
        with open_clip(path) as source:
            patient, said_by = self._patients.find(name, listed, source.patient)
            if patient.erased_at:
                raise Conflict(ERASED)
            owner = self.owners.get(sha256) or (clip.exam.patient_id if clip else patient.pk)
            if owner != patient.pk:
                raise LeftOut("This same file is here already, under another patient.")
            _check_frames(listed, source)
        is_new = not clip and sha256 not in self.owners
        self.owners[sha256] = patient.pk
        consents = patient.research_consent or patient._state.adding
        if self._allows_research and not consents:
            self.without_consent.add(patient.pk)
        is_barred = bool(clip and hasattr(clip, "bar"))
        zone = self._zone(clip, listed)
        self._outcome.counts["new clips" if is_new else "here already"] += 1
        self._outcome.counts["labelled"] += bool(listed.answers)
        self._outcome.show(
            file=name,
            patient=patient.name,
            patient_from=said_by,
            zone=zone,
            labels=listed.answers,
            research_use=self._allows_research and consents and not is_barred,
            outcome="new" if is_new else "here already",
        )
        if self._is_preview:
            return
        if clip is None:
            with path.open("rb") as file:
                clip = add_clip(
                    exam=self._exam(patient), zone=zone, file=file, by=self._job.started_by
                )
            self._withdraw(copies, sha256)
        self._label(clip, zone, listed.answers)

    def _withdraw(self, copies: QuerySet[Clip], sha256: str) -> None:
        if sha256 in self._to_withdraw:
            self._to_withdraw.remove(sha256)
            self._outcome.counts["taken out of research"] += 1
        if not self._allows_research and not self._is_preview:
            withdraw_clips(copies, by=self._job.started_by)

    def _zone(self, clip: Clip | None, listed: Listed) -> str:
        """A sheet may correct an archived clip's zone, but never a nurse's."""
        if clip is None:
            return listed.zone
        is_ours = (
            clip.exam.kind == Exam.Kind.ARCHIVE
            and clip.exam.protocol == self._job.options["protocol"]
        )
        return listed.zone if is_ours and listed.zone else clip.zone

    @transaction.atomic
    def _exam(self, patient: Patient) -> Exam:
        job = self._job
        if patient._state.adding:
            save_patient(patient, by=job.started_by, research_consent=self._allows_research)
        fields = {
            "service": job.service,
            "patient": patient,
            "operator": job.started_by,
            "kind": Exam.Kind.ARCHIVE,
            "protocol": job.options["protocol"],
        }
        pk = uuid.uuid5(self._patients.space, f"{patient.pk} {job.options['protocol']}")
        return Exam.objects.get_or_create(pk=pk, defaults=fields)[0]

    @transaction.atomic
    def _label(self, clip: Clip, zone: str, answers: list[dict[str, Any]]) -> None:
        if zone != clip.zone:
            Clip.objects.filter(pk=clip.pk).update(zone=zone)
        if not answers:
            return
        earlier = clip.answers.filter(source=Answer.Source.IMPORTED, is_current=True)
        if list(earlier.order_by("created_at").values(*answers[0])) != answers:
            earlier.update(is_current=False)
            for answer in answers:
                clip.answers.create(
                    reader=self._job.started_by, source=Answer.Source.IMPORTED, **answer
                )


def _check_frames(listed: Listed, source: Source) -> None:
    ends = [answer["last_frame"] for answer in listed.answers if answer["last_frame"] is not None]
    if ends and max(ends) >= (count := sum(1 for _ in source.frames())):
        raise LeftOut(f"It has {count} frames, but a label runs past that.")

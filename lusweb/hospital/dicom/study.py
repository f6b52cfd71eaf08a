"""A signed exam as a DICOM study: its report, and a cine for each clip."""

import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from importlib.metadata import version
from pathlib import Path
from typing import IO, NamedTuple

from django.db.models import Q
from pydicom import Dataset, FileMetaDataset
from pydicom.uid import (
    UID,
    EncapsulatedPDFStorage,
    ExplicitVRLittleEndian,
    JPEGBaseline8Bit,
    UltrasoundMultiFrameImageStorage,
)

from inference.outputs import CLIP
from lusweb.exams.models import Clip
from lusweb.hospital.deliveries import clips_of, sendable_clips
from lusweb.hospital.dicom import identity
from lusweb.hospital.dicom.cine import write_cine
from lusweb.hospital.dicom.identity import date_and_time, one_value, person_name, uid_of
from lusweb.jobs.leases import Progress
from lusweb.reports.models import Report
from lusweb.reports.pdf import report_pdf
from lusweb.reports.signed import amended_content
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder

CINE, DOCUMENT = UltrasoundMultiFrameImageStorage, EncapsulatedPDFStorage
# What each is written in, unless its receiver cannot take that.
SYNTAXES = {CINE: JPEGBaseline8Bit, DOCUMENT: ExplicitVRLittleEndian}
REPORT_SERIES = 900  # after every zone's


class Written(NamedTuple):
    path: Path
    clip: Clip | None


class Study:
    """Every UID comes from what it names, so that sending twice makes one study."""

    def __init__(self, report: Report, issuer: str = "") -> None:
        self._report, self._issuer, self._content = report, issuer, amended_content(report)
        self._scanned_at = datetime.fromisoformat(self._content["scanned_at"])
        self._zone = timezone(self._scanned_at.utcoffset() or timedelta())
        # An exam that is moved to another patient is another study.
        self.uid = uid_of("study", report.exam_id, self._content["patient"]["id"])

    def write_cines(
        self, folder: Path, syntax: UID = SYNTAXES[CINE], progress: Progress = lambda _: None
    ) -> list[Written]:
        written = []
        for number, clip in enumerate(sendable_clips(self._report), 1):
            path, tags = folder / f"{number:02}-{clip.zone}.dcm", self._cine(clip, syntax)
            with files.store().on_disk(clip.anonymised.video) as video:
                write_cine(path, tags, video, clip.anonymised.facts, lambda: progress("preparing"))
            written.append(Written(path, clip))
        return written

    def leaving(
        self, folder: Path, cines: list[Written], syntax: UID = SYNTAXES[DOCUMENT]
    ) -> Iterator[Written]:
        """The report, and then the cines. A clip may be held or repaired while they are being made,
        so each is asked about, and the report's pictures are cut, only as it is about to leave."""
        self._document(syntax).save_as(path := folder / "report.dcm", enforce_file_format=True)
        yield Written(path, None)
        for written in cines:
            clip = written.clip
            same = clip and Q(pk=clip.pk, anonymised__folder=clip.anonymised.folder)
            if same and sendable_clips(self._report).filter(same).exists():
                yield written

    def _tags(self, kind: UID, uid: UID, syntax: UID) -> Dataset:
        content, tags = self._content, identity.patient_tags(self._content["patient"], self._issuer)
        tags.file_meta = FileMetaDataset()
        tags.file_meta.TransferSyntaxUID = syntax
        tags.file_meta.ImplementationClassUID = identity.IMPLEMENTATION
        tags.file_meta.ImplementationVersionName = identity.IMPLEMENTATION_NAME
        tags.SOPClassUID, tags.SOPInstanceUID, tags.StudyInstanceUID = kind, uid, self.uid
        tags.TimezoneOffsetFromUTC = f"{self._scanned_at:%z}"[:5]
        tags.StudyDate, tags.StudyTime = date_and_time(self._scanned_at, self._zone)
        tags.StudyID = identity.short_id(self._report.exam_id)
        tags.StudyDescription = one_value(f"Lung ultrasound, {content['protocol']}")
        tags.AccessionNumber = tags.ReferringPhysicianName = ""
        tags.InstitutionName = one_value(content["service"])
        tags.Manufacturer = tags.ManufacturerModelName = "lusweb"
        tags.SoftwareVersions = version("lusweb")
        return tags

    def _cine(self, clip: Clip, syntax: UID) -> Dataset:
        zones = self._report.exam.scan_protocol.zones
        number, zone = next((n, each) for n, each in enumerate(zones, 1) if each.code == clip.zone)
        uid = uid_of(self.uid, clip.pk, zone.code, clip.anonymised.checksums[CLIP])
        tags = self._tags(CINE, uid, syntax)
        tags.Modality, tags.BodyPartExamined, tags.Laterality = "US", "LUNG", zone.side
        tags.SeriesInstanceUID, tags.SeriesNumber = uid_of(self.uid, zone.code), number
        tags.SeriesDescription = f"{zone.code} {zone.name}"
        tags.ProtocolName = one_value(self._content["protocol"])
        tags.OperatorsName = person_name(self._content["operator"])
        tags.InstanceNumber = self._report.exam.clips.filter(
            created_at__lte=clip.created_at
        ).count()
        tags.ContentDate, tags.ContentTime = tags.StudyDate, tags.StudyTime
        return tags

    def _document(self, syntax: UID) -> Dataset:
        """A PACS keeps what it is given, so each addendum is a new document, with all before it."""
        report, addenda = self._report, list(self._report.addenda.all())
        # The PDF has no picture from a held clip, and so is another once that is let go.
        held = clips_of(report).exclude(hold="").values_list("pk", flat=True)
        tags = self._tags(DOCUMENT, uid_of(report.pk, len(addenda), *held), syntax)
        if addenda and addenda[-1].entered_in_error:
            title = "WITHDRAWN: lung ultrasound report, entered in error"
        else:
            title = "Lung ultrasound report" + (f", addendum {len(addenda)}" if addenda else "")
            title = f"URGENT: {title}" if self._content["urgent"] else title
        tags.Modality, tags.ConversionType, tags.BurnedInAnnotation = "DOC", "WSD", "YES"
        # A series of its own, since a PACS lists series by their first description.
        tags.SeriesInstanceUID = uid_of(report.pk, "series", len(addenda))
        earlier = report.exam.reports.filter(created_at__lt=report.created_at)
        tags.SeriesNumber = (
            REPORT_SERIES + len(addenda) + sum(1 + each.addenda.count() for each in earlier)
        )
        tags.SeriesDescription = tags.DocumentTitle = title
        tags.InstanceNumber, tags.VerificationFlag = 1, "VERIFIED"
        signed_at = (addenda[-1] if addenda else report).created_at
        tags.ContentDate, tags.ContentTime = date_and_time(signed_at, self._zone)
        tags.AcquisitionDateTime = f"{tags.StudyDate}{tags.StudyTime}"
        tags.ConceptNameCodeSequence = [kind := Dataset()]
        kind.CodeValue, kind.CodingSchemeDesignator = "18748-4", "LN"
        kind.CodeMeaning = "Diagnostic imaging study"
        tags.MIMETypeOfEncapsulatedDocument = "application/pdf"
        pdf = report_pdf(report)
        tags.EncapsulatedDocument, tags.EncapsulatedDocumentLength = pdf, len(pdf)
        return tags


def write_zip(report: Report, issuer: str, target: IO[bytes]) -> None:
    study = Study(report, issuer)
    with scratch_folder() as folder, zipfile.ZipFile(target, "w") as archive:
        for written in study.leaving(folder, study.write_cines(folder)):
            archive.write(written.path, written.path.name)

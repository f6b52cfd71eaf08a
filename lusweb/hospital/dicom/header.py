"""The few tags that say where a scanner's file belongs. A bad value counts as absent."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import IO

import pydicom
from django.utils import timezone
from pydicom import Dataset

from inference.media.readers import dicom_tags, refusals
from inference.media.readers.source import MAX_FRAMES, TaggedPatient
from lusweb.hospital.dicom.identity import one_value
from lusweb.hospital.labels import BETWEEN_LABELS
from lusweb.web.errors import Refused

LABELS = ("ImageComments", "ViewName", "StageName", "SeriesDescription")
TIMES = [
    f"{when}{part}" for when in ("Content", "Acquisition", "Study") for part in ("Date", "Time")
]
OTHERS = ("PatientName", "PatientID", "PatientBirthDate", "StudyInstanceUID", "AccessionNumber")
WANTED = [*LABELS, *TIMES, *OTHERS, "TimezoneOffsetFromUTC", "NumberOfFrames", "Rows", "Columns"]
WANTED += ["SOPInstanceUID", "SeriesInstanceUID", "InstanceNumber"]


@dataclass(frozen=True)
class Header:
    patient: TaggedPatient
    study_uid: str
    accession: str
    label: str
    frames: int
    taken_at: datetime
    transfer_syntax: str
    # All the tags that say which recording this is, since some scanners use a UID twice.
    # With no UID, it is empty.
    recording: str


def read_header(file: IO[bytes]) -> Header:
    file.seek(0)
    try:
        tags = pydicom.dcmread(file, defer_size=4096, stop_before_pixels=True, specific_tags=WANTED)
    except Exception:  # pydicom raises many kinds for bad data.
        raise Refused(refusals.DAMAGED) from None
    if "Rows" not in tags:
        raise Refused(refusals.NO_PICTURE)
    labels = dict.fromkeys(filter(None, (_text(tags, keyword) for keyword in LABELS)))
    return Header(
        patient=TaggedPatient(*(_text(tags, keyword) for keyword in OTHERS[:3])),
        study_uid=_text(tags, "StudyInstanceUID"),
        accession=_text(tags, "AccessionNumber"),
        label=BETWEEN_LABELS.join(labels)[:200],
        frames=min(max(int(dicom_tags.number(tags, "NumberOfFrames")), 1), MAX_FRAMES),
        taken_at=_taken_at(tags),
        transfer_syntax=_text(tags.file_meta, "TransferSyntaxUID")[:64],
        recording=_text(tags, "SOPInstanceUID") and repr([_text(tags, each) for each in WANTED]),
    )


def _text(tags: Dataset, keyword: str) -> str:
    try:
        return one_value(str(tags.get(keyword) or ""), 200)
    except Exception:  # Values are parsed when first read, and fail in many ways.
        return ""


def _taken_at(tags: Dataset) -> datetime:
    """By the scanner's clock, unless that is ahead of ours or has plainly never been set."""
    now = timezone.now()
    for day, time in zip(TIMES[::2], TIMES[1::2], strict=True):
        text = f"{_text(tags, day)} {_text(tags, time).partition('.')[0]:0<6}"
        offset = _text(tags, "TimezoneOffsetFromUTC")
        with suppress(ValueError, OverflowError):
            moment = datetime.strptime(text + offset, "%Y%m%d %H%M%S" + ("%z" if offset else ""))
            moment = moment if offset else timezone.make_aware(moment)
            if _text(tags, time) and (now - moment).days < 365:
                return min(moment, now)
    return now

"""DICOM stills and cines. Only timing, spacing and layout are taken from the tags."""

import io
import logging
import os
import tempfile
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

import pydicom
from pydicom import Dataset
from pydicom.uid import ImplicitVRLittleEndian, MPEGTransferSyntaxes

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.media.readers import dicom_tags, refusals
from inference.media.readers.dicom_pixels import PixelData
from inference.media.readers.source import (
    MAX_BYTES,
    Frame,
    Source,
    check_length,
    check_size,
    square_pixels,
)
from inference.media.readers.video import read_video

MAX_HEADER_BYTES = 64 * 2**20
# Ultrasound, and the codes that screen captures of it get.
MODALITIES = ("US", "OT", "SC", "XC", "")

# pydicom quotes the values that it dislikes, names among them.
logging.getLogger("pydicom").disabled = True
warnings.filterwarnings("ignore", module=r"pydicom\b")


class _Deflated(Exception):
    """The rest of the file is compressed, from this offset."""


class _Header(io.BytesIO):
    """The start of a file. A length that points past it is refused before memory is asked for."""

    def __init__(self, file: IO[bytes]) -> None:
        self._size = file.seek(0, os.SEEK_END)
        file.seek(0)
        super().__init__(file.read(MAX_HEADER_BYTES))
        self.refusal: str | None = None

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:  # pydicom would inflate all of it in memory, with no limit.
            raise _Deflated(self.tell())
        data = super().read(size)
        if size > MAX_HEADER_BYTES or self.tell() == MAX_HEADER_BYTES:
            self.refusal = refusals.OVERSIZED_HEADER
        elif 0 < len(data) < size:
            self.refusal = refusals.CUT_OFF
        if self.refusal:
            raise UnreadableClip(self.refusal)
        return data


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except UnreadableClip:
        raise
    except Exception:  # pydicom and its codecs raise many kinds for bad data.
        raise UnreadableClip(refusals.DAMAGED) from None


@contextmanager
def read_dicom(file: IO[bytes]) -> Iterator[Source]:
    with tempfile.TemporaryFile() as video, tempfile.TemporaryFile() as inflated:
        with _damage_refused():
            try:
                source = _source(file, video)
            except _Deflated as deflated:
                file.seek(deflated.args[0])
                _inflate(file, inflated)
                source = _source(inflated, video)
        yield source


def _inflate(file: IO[bytes], target: IO[bytes]) -> None:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        packed = inflater.unconsumed_tail or file.read(2**16)
        if not target.write(inflater.decompress(packed, 2**22)) and not packed:
            raise UnreadableClip(refusals.CUT_OFF)
        if target.tell() > MAX_BYTES:
            raise UnreadableClip(refusals.INFLATES_TOO_BIG)


def _read_header(file: IO[bytes]) -> tuple[Dataset, int]:
    header = _Header(file)
    try:
        tags = pydicom.dcmread(header, stop_before_pixels=True, force=True)
    except _Deflated:
        raise
    except Exception:
        raise UnreadableClip(header.refusal or refusals.DAMAGED) from None
    tags.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
    return tags, header.tell()


def _source(file: IO[bytes], video: IO[bytes]) -> Source:
    tags, pixels_at = _read_header(file)
    if "Rows" not in tags:
        kind = tags.get("SOPClassUID") or tags.file_meta.get("MediaStorageSOPClassUID")
        if not kind:
            raise UnreadableClip(refusals.NOT_A_CLIP)
        is_image = "Image" in kind.name
        raise UnreadableClip(refusals.CUT_OFF if is_image else refusals.NON_IMAGE_DICOM)
    if (tags.get("Modality") or "") not in MODALITIES:
        raise UnreadableClip(refusals.NOT_ULTRASOUND)
    check_size(tags.Columns, tags.Rows)
    data = PixelData(file, tags, pixels_at)
    if tags.file_meta.TransferSyntaxUID in MPEGTransferSyntaxes:
        data.copy_fragments(video)
        source = read_video(video)
    else:
        source = _cine(tags, data)
    return replace(
        source,
        mm_per_px=dicom_tags.mm_per_px(tags),
        several_panels=dicom_tags.several_panels(tags),
        patient=dicom_tags.patient(tags),
    )


def _cine(tags: Dataset, data: PixelData) -> Source:
    check_length(data.count, 0)
    lengths_s, assumed = dicom_tags.frame_lengths_s(tags, data.count)
    check_length(data.count, sum(lengths_s) - 1)
    aspect = dicom_tags.pixel_aspect(tags)

    def frames() -> Iterator[Frame]:
        time_s = 0.0
        with _damage_refused():
            for pixels, length_s in zip(data.pictures(), lengths_s, strict=True):
                yield Frame(square_pixels(pixels, aspect), time_s, length_s)
                time_s += length_s

    def seek(number: int, count: int) -> Picture | None:
        with suppress(UnreadableClip), _damage_refused():
            return square_pixels(next(data.pictures(number)), aspect)
        return None

    return Source(frames, timing_assumed=assumed, seek=seek)

"""An anonymised clip as an Ultrasound Multi-frame file. It is never in memory whole."""

import io
import itertools
import shutil
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from PIL import Image
from pydicom import Dataset

from inference.errors import PlainError
from inference.media.readers import open_clip

QUALITY = 95
PIXEL_DATA, ITEM, END_OF_ITEMS = b"\xe0\x7f\x10\x00", b"\xfe\xff\x00\xe0", b"\xfe\xff\xdd\xe0"
UNDEFINED_LENGTH = 2**32 - 1
STEADY_WITHIN_MS = 0.05  # A clip's clock rounds each frame's length by less than this.


def write_cine(
    path: Path, tags: Dataset, video: Path, facts: dict[str, Any], tick: Callable[[], None]
) -> None:
    """Uncompressed, its pixels are those of the same JPEGs, so both are rightly one instance."""
    syntax, times_ms, sizes, jpeg_bytes = tags.file_meta.TransferSyntaxUID, [], [], 0
    with tempfile.TemporaryFile(dir=path.parent) as pixels, open_clip(video) as source:
        for frame in source.frames():
            tick()
            Image.fromarray(frame.pixels).save(
                jpeg := io.BytesIO(), "JPEG", quality=QUALITY, subsampling="4:2:2"
            )
            jpeg_bytes += jpeg.tell()
            stored = _item(jpeg.getvalue()) if syntax.is_compressed else Image.open(jpeg).tobytes()
            sizes.append(pixels.write(stored))
            times_ms.append(1000 * frame.time_s)
            if pixels.tell() >= UNDEFINED_LENGTH:
                raise PlainError("A clip would be over 4 GB, which a DICOM file cannot hold.")
        tags.Rows, tags.Columns = frame.pixels.shape[:2]
        _describe_pixels(tags, len(sizes), jpeg_bytes, video.stat().st_size)
        _describe_timing(tags, times_ms, facts["timing_assumed"])
        if facts["mm_per_px"]:
            tags.SequenceOfUltrasoundRegions = [_region(tags, facts["mm_per_px"] / 10)]
        with path.open("wb") as file:
            tags.save_as(file, enforce_file_format=True)
            _append_pixels(file, pixels, sizes, syntax)


def _item(value: bytes) -> bytes:
    value += b"\0" * (len(value) % 2)
    return ITEM + struct.pack("<I", len(value)) + value


def _append_pixels(file: IO[bytes], pixels: IO[bytes], sizes: list[int], syntax: Any) -> None:
    """Pixel Data is the last element. Our clips' sides are even, and so is its length."""
    length = UNDEFINED_LENGTH if syntax.is_compressed else sum(sizes)
    file.write(
        PIXEL_DATA + (b"" if syntax.is_implicit_VR else b"OB\0\0") + struct.pack("<I", length)
    )
    if syntax.is_compressed:
        offsets = itertools.accumulate(sizes[:-1], initial=0)
        file.write(_item(struct.pack(f"<{len(sizes)}I", *offsets)))
    pixels.seek(0)
    shutil.copyfileobj(pixels, file, 2**20)
    if syntax.is_compressed:
        file.write(END_OF_ITEMS + bytes(4))


def _describe_pixels(tags: Dataset, frames: int, jpeg_bytes: int, video_bytes: int) -> None:
    is_jpeg = tags.file_meta.TransferSyntaxUID.is_compressed
    tags.NumberOfFrames, tags.SamplesPerPixel, tags.PlanarConfiguration = frames, 3, 0
    tags.PhotometricInterpretation = "YBR_FULL_422" if is_jpeg else "RGB"
    tags.BitsAllocated, tags.BitsStored, tags.HighBit, tags.PixelRepresentation = 8, 8, 7, 0
    tags.ImageType, tags.PatientOrientation = ["DERIVED", "SECONDARY", "CHEST"], ""
    tags.DerivationDescription = "Text and the screen around the beam have been removed"
    tags.BurnedInAnnotation, tags.LossyImageCompression = "NO", "01"
    tags.LossyImageCompressionMethod = ["ISO_14496_10", "ISO_10918_1"]
    whole = 3 * tags.Rows * tags.Columns * frames
    tags.LossyImageCompressionRatio = [f"{whole / size:.1f}" for size in (video_bytes, jpeg_bytes)]


def _describe_timing(tags: Dataset, times_ms: list[float], is_assumed: bool) -> None:
    gaps = [later - earlier for earlier, later in itertools.pairwise(times_ms)]
    mean = times_ms[-1] / max(len(gaps), 1)
    if all(abs(gap - mean) < STEADY_WITHIN_MS for gap in gaps):
        tags.FrameIncrementPointer, tags.FrameTime = "FrameTime", f"{mean:.4f}"
    else:
        tags.FrameIncrementPointer = "FrameTimeVector"
        tags.FrameTimeVector = ["0", *(f"{gap:.2f}" for gap in gaps)]
    if gaps:
        tags.CineRate = tags.RecommendedDisplayFrameRate = max(round(1000 / mean), 1)
    if is_assumed:
        tags.ImageComments = "The scanner gave no frame rate, so this timing is assumed."


def _region(tags: Dataset, cm_per_px: float) -> Dataset:
    """The whole picture, as two-dimensional tissue in centimetres."""
    region = Dataset()
    region.RegionSpatialFormat = region.RegionDataType = 1
    region.RegionFlags = region.RegionLocationMinX0 = region.RegionLocationMinY0 = 0
    region.RegionLocationMaxX1, region.RegionLocationMaxY1 = tags.Columns - 1, tags.Rows - 1
    region.PhysicalUnitsXDirection = region.PhysicalUnitsYDirection = 3
    region.PhysicalDeltaX = region.PhysicalDeltaY = cm_per_px
    return region

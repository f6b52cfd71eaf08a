"""A DICOM file's pixel data, read one frame at a time and turned to RGB exactly once."""

import itertools
import os
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import IO, Any

import cv2
import numpy as np
from pydicom import Dataset
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut, as_pixel_options, get_decoder
from pydicom.uid import JPEGBaseline8Bit

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.media.readers import refusals
from inference.media.readers.dicom_colour import as_rgb, has_subsampled_chroma
from inference.media.readers.dicom_tags import number
from inference.media.readers.source import MAX_FRAMES, check_length

JPEG_XL = tuple(f"1.2.840.10008.1.2.4.{last}" for last in (110, 111, 112))  # unknown to pydicom
ITEM, END_OF_ITEMS, UNDEFINED = b"\xfe\xff\x00\xe0", b"\xfe\xff\xdd\xe0", 0xFFFFFFFF
FRAME_STARTS = (b"\xff\xd8", b"\xff\x4f\xff\x51", b"\xff\x0a", b"\x00\x00\x00\x0c")


class PixelData:
    """Frames are counted from the data, once its structure shows that all of it is there."""

    def __init__(self, file: IO[bytes], tags: Dataset, offset: int) -> None:
        self._file, self._tags, self._syntax = file, tags, tags.file_meta.TransferSyntaxUID
        self._size = file.seek(0, os.SEEK_END)
        self._colours = tags.PhotometricInterpretation
        self._is_planar = int(number(tags, "PlanarConfiguration") == 1)
        implicit, little = tags.original_encoding
        file.seek(offset)
        element = file.read(8 if implicit else 12)
        if len(element) < 8:
            raise UnreadableClip(refusals.CUT_OFF)
        (length,) = struct.unpack("<I" if little else ">I", element[-4:])
        self._start, self._vr = file.tell(), element[4:6].decode("latin-1")
        if length == UNDEFINED:
            self._fragments = self._walk()[1:]  # The first item is the table of offsets.
            self.count = self._frame_starts() or len(self._fragments)
        elif self._start + length > self._size:
            raise UnreadableClip(refusals.CUT_OFF)
        else:
            self.count = self._count_native(length)
        if not self.count:
            raise UnreadableClip(refusals.NO_PICTURE)

    def _count_native(self, length: int) -> int:
        tags, stated = self._tags, int(number(self._tags, "NumberOfFrames")) or 1
        plane = tags.Rows * tags.Columns * tags.BitsAllocated // 8
        if self._colours == "YBR_FULL_422" and length // (3 * plane) == stated:
            self._colours = "YBR_FULL"  # It was unpacked from JPEG, and kept that tag.
        self._frame_bytes = plane * (2 if self._colours == "YBR_FULL_422" else tags.SamplesPerPixel)
        # Some writers pad each frame to an even length, and others pad the end.
        is_each_padded = self._frame_bytes % 2 and length == stated * (self._frame_bytes + 1)
        self._stride = self._frame_bytes + bool(is_each_padded)
        count, rest = divmod(length, self._stride)
        check_length(count, 0)
        while count > stated and not (frame := self._native(count - 1)).strip(frame[:1]):
            count -= 1
        if rest > 1 and count != stated:
            raise UnreadableClip(refusals.DAMAGED)
        return int(count)

    def _native(self, index: int) -> bytes:
        self._file.seek(self._start + index * self._stride)
        return self._file.read(self._frame_bytes + self._frame_bytes % 2)

    def _walk(self) -> list[tuple[int, int]]:
        items: list[tuple[int, int]] = []
        while (item := self._file.read(8))[:4] != END_OF_ITEMS:
            if len(item) < 8:
                raise UnreadableClip(refusals.CUT_OFF)
            if item[:4] != ITEM or len(items) > 50 * MAX_FRAMES:
                raise UnreadableClip(refusals.DAMAGED)
            items.append((self._file.tell(), int.from_bytes(item[4:], "little")))
            self._file.seek(sum(items[-1]))
        return items

    def _frame_starts(self) -> int:
        """A JPEG frame may be split over several fragments; only its first has the signature."""
        if len(self._fragments) == number(self._tags, "NumberOfFrames"):
            return len(self._fragments)
        heads = (os.pread(self._file.fileno(), 4, offset) for offset, _ in self._fragments)
        return sum(head.startswith(FRAME_STARTS) for head in heads)

    def copy_fragments(self, target: IO[bytes]) -> None:
        for offset, length in self._fragments:
            self._file.seek(offset)
            for done in range(0, length, 2**20):
                target.write(self._file.read(min(2**20, length - done)))

    def pictures(self, first: int = 0) -> Iterator[Picture]:
        self._file.seek(self._start)
        file: Any = self._file
        if self._syntax in JPEG_XL:
            from imagecodecs import jpegxl_decode

            frames = itertools.islice(
                generate_frames(file, number_of_frames=self.count), first, None
            )
            return (self._as_rgb(jpegxl_decode(frame), "RGB") for frame in frames)
        return (
            self._as_rgb(array, str(facts["photometric_interpretation"]))
            for array, facts in self._decoded(file, first)
        )

    def _decoded(self, file: Any, first: int) -> Iterator[tuple[Picture, dict[str, str | int]]]:
        try:
            decoder = get_decoder(self._syntax)
        except NotImplementedError:
            raise UnreadableClip(refusals.UNKNOWN_CODEC) from None
        options = as_pixel_options(self._tags, number_of_frames=self.count)
        options.update(raw=True, pixel_keyword="PixelData", pixel_vr=self._vr)
        options["photometric_interpretation"] = self._colours
        if decoder.is_native:
            # One by one, since pydicom forgets 4:2:2 after a cine's first frame.
            options.update(number_of_frames=1, planar_configuration=self._is_planar)
            return (
                decoder.as_array(self._native(at), **options) for at in range(first, self.count)
            )
        options["planar_configuration"] = 0  # Each codec has its own order, whatever the tag says.
        if self._syntax == JPEGBaseline8Bit and self._colours == "RGB":
            if has_subsampled_chroma(next(generate_frames(file, number_of_frames=self.count))):
                options["photometric_interpretation"] = "YBR_FULL_422"
            file.seek(self._start)
        return decoder.iter_array(
            file, indices=range(first, self.count) if first else None, **options
        )

    def _as_rgb(self, array: Picture, colours: str) -> Picture:
        tags = self._tags
        if array.shape[:2] != (tags.Rows, tags.Columns):
            raise UnreadableClip(refusals.DAMAGED)
        if tags.PhotometricInterpretation == "PALETTE COLOR":
            coloured: Picture = self._palette[array]
            return coloured
        if array.dtype != np.uint8 or tags.BitsStored != 8:
            width = number(tags, "WindowWidth") or 2**tags.BitsStored
            middle = 0 if tags.PixelRepresentation else width / 2
            centre = number(tags, "WindowCenter") if number(tags, "WindowWidth") else middle
            array = np.clip(((array - float(centre)) / width + 0.5) * 256, 0, 255).astype(np.uint8)
        if tags.PhotometricInterpretation == "MONOCHROME1":
            array = 255 - array
        if array.ndim == 2:
            return cv2.cvtColor(array, cv2.COLOR_GRAY2RGB)
        return as_rgb(array[..., :3], is_called_ybr=colours.startswith("YBR_FULL"))

    @cached_property
    def _palette(self) -> Picture:
        indices = np.arange(2**self._tags.BitsAllocated).astype(f"u{self._tags.BitsAllocated // 8}")
        colours = apply_color_lut(indices, self._tags)[:, :3]
        # Some scanners put 8-bit colours into 16-bit entries without scaling them.
        return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)

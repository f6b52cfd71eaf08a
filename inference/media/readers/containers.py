"""What a file's own structure says: its kind, and whether all of it is here.

FFmpeg plays a cut-off file as far as it goes and calls that the end, so we ask the container.
"""

import os
import re
from typing import IO, Literal

# PNG, JPEG, BMP, TIFF in either byte order, and WebP.
STILLS = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|BM.{13}\0\0\0|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP", re.DOTALL
)
ZIPS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
PLAYLISTS = re.compile(
    rb"(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat|\[playlist\]|file\s+['\w]|(<\?.*?)?<(MPD|asx|smil|playlist))",
    re.IGNORECASE | re.DOTALL,
)
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"moof")
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
MAX_PARTS = 100_000


def is_dicom(head: bytes) -> bool:
    """Older scanners leave out the preamble, and start with a tag of group 2 or 8."""
    return head[128:132] == b"DICM" or bool(re.match(rb"[\x02\x08]\x00[\x00-\x20]\x00", head))


def is_still(file: IO[bytes]) -> bool:
    """HEIC and AVIF are made of MP4's boxes, but have no tracks."""
    head = _read(file, 0, 32)
    if head[4:8] == b"ftyp":
        _, boxes = _mp4_boxes(file, file.seek(0, os.SEEK_END))
        return b"meta" in boxes and b"moov" not in boxes
    return bool(STILLS.match(head))


def is_cut_off(file: IO[bytes]) -> bool:
    size = file.seek(0, os.SEEK_END)
    head = _read(file, 0, 4096)
    if head[4:8] in MP4_BOXES:
        end, boxes = _mp4_boxes(file, size)
        return end > size or not ({b"moov", b"mdat"} <= boxes or b"meta" in boxes)
    if head.startswith(b"RIFF"):
        return _riff_end(file) > size
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_end(head) > size
    if (at := head.find(ASF_FILE_PROPERTIES)) >= 0:
        is_broadcast = _number(head[at + 88 : at + 92], "little") & 1
        return not is_broadcast and _number(head[at + 40 : at + 48], "little") > size
    if head.startswith(b"GIF8"):
        return not _read(file, max(size - 64, 0), 64).rstrip(b"\0\r\n").endswith(b"\0;")
    if head.startswith((b"II", b"MM")):
        return _tiff_end(file, size) > size
    if head[: 188 * 3 : 188] == b"GGG":  # An MPEG transport stream has packets of one size.
        return size % 188 != 0
    return False


def _mp4_boxes(file: IO[bytes], size: int) -> tuple[int, set[bytes]]:
    """Where the last box ends, and the kinds of box."""
    end, seen = 0, set()
    for _ in range(MAX_PARTS):
        box = _read(file, end, 16) if end < size else b""
        length = _number(box[8:16] if _number(box[:4]) == 1 else box[:4])
        # Some phones add a trailer of their own after the last box.
        if len(box) < 8 or (end + length > size and box[4:8] not in MP4_BOXES):
            break
        seen.add(box[4:8])
        end = end + length if length >= 8 else size
    return end, seen


def _riff_end(file: IO[bytes]) -> int:
    end = 0
    while (chunk := _read(file, end, 8)).startswith(b"RIFF"):
        length = _number(chunk[4:], "little")
        if length in (0, 0xFFFFFFFF):  # Written to a stream, with no going back to fill it in.
            break
        end += 8 + length
    return end


def _tiff_end(file: IO[bytes], size: int) -> int:
    """The end of the last page's directory. Each directory points to the next."""
    head = _read(file, 0, 4)
    order: Literal["big", "little"] = "little" if head.startswith(b"II") else "big"
    counter, entry, pointer = (8, 20, 8) if b"+" in head else (2, 12, 4)  # BigTIFF, or classic
    end = 2 * pointer
    for _ in range(MAX_PARTS):
        if end > size or not (start := _number(_read(file, end - pointer, pointer), order)):
            break
        entries = _number(_read(file, min(start, size), counter), order)
        end = start + counter + entries * entry + pointer
    return end


def _matroska_end(head: bytes) -> int:
    at = head.find(MATROSKA_SEGMENT) + 4
    if not 4 <= at < len(head):
        return len(head) + 1
    width = 9 - head[at].bit_length()
    unknown = (1 << 7 * width) - 1  # As a browser's recorder writes it.
    length = _number(head[at : at + width]) & unknown
    return 0 if length == unknown else at + width + length


def _read(file: IO[bytes], offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _number(data: bytes, order: Literal["big", "little"] = "big") -> int:
    return int.from_bytes(data, order)

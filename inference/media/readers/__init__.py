"""Open any export by its content, as a re-iterable stream of upright colour frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inference.errors import UnreadableClip
from inference.media.readers import refusals
from inference.media.readers.containers import PLAYLISTS, ZIPS, is_dicom, is_still
from inference.media.readers.source import MAX_BYTES, Frame, Source

__all__ = ["Frame", "Source", "open_clip"]


@contextmanager
def open_clip(path: Path) -> Iterator[Source]:
    """Raises UnreadableClip here or, for damage deep in the file, while the frames are read."""
    # Here, so that a process that needs only the limits and the refusals loads no decoder.
    from inference.media.readers.stills import read_still
    from inference.media.readers.video import read_video

    if not path.is_file():
        raise UnreadableClip(refusals.MISSING)
    if path.stat().st_size > MAX_BYTES:
        raise UnreadableClip(refusals.TOO_BIG)
    try:
        file = path.open("rb")
    except OSError:
        raise UnreadableClip(refusals.MISSING) from None
    with file:
        head = file.read(512)
        if not head:
            raise UnreadableClip(refusals.EMPTY)
        if is_dicom(head):
            from inference.media.readers.dicom import read_dicom  # pydicom is slow to import

            with read_dicom(file) as source:
                yield source
        elif PLAYLISTS.match(head):
            raise UnreadableClip(refusals.PLAYLIST)
        elif head.startswith(ZIPS):
            raise UnreadableClip(refusals.ZIP)
        elif is_still(file):
            yield read_still(file)
        else:
            yield read_video(file)

"""Decode a short clip once, however many passes are made over it."""

from collections.abc import Iterator
from dataclasses import replace

from inference.media.readers.source import Frame, Source

KEPT_BYTES = 96 * 2**20


def replayed(source: Source) -> Source:
    whole: list[Frame] = []
    may_fit = True

    def frames() -> Iterator[Frame]:
        nonlocal may_fit
        if whole:
            yield from whole
            return
        seen: list[Frame] = []
        for frame in source.frames():
            may_fit = may_fit and (len(seen) + 1) * frame.pixels.nbytes <= KEPT_BYTES
            if may_fit:
                seen.append(frame)
            else:
                seen.clear()
            yield frame
        whole.extend(seen)

    return replace(source, frames=frames)

"""Decode a short clip once, however many passes are made over it."""

from collections.abc import Iterator
from dataclasses import replace

from inference.media.readers.source import Frame, Source

CACHE_BYTES = 96 * 2**20


def replayed(source: Source) -> Source:
    cache: list[Frame] = []
    may_fit = True

    def frames() -> Iterator[Frame]:
        nonlocal may_fit
        if cache:
            yield from cache
            return
        seen: list[Frame] = []
        for frame in source.frames():
            may_fit = may_fit and (len(seen) + 1) * frame.pixels.nbytes <= CACHE_BYTES
            if may_fit:
                seen.append(frame)
            else:
                seen.clear()
            yield frame
        cache.extend(seen)

    return replace(source, frames=frames)

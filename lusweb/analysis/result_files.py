"""A run's timeline, heatmaps and outlines. They are stored gzipped, or by version 0.2.0 as they are."""

import gzip

from inference.outputs import GZIPPED
from lusweb.clips.models import Run
from lusweb.storage import files


def has_result(run: Run, name: str) -> bool:
    return name in run.checksums or name + GZIPPED in run.checksums


def read_result(run: Run, name: str) -> bytes:
    if name + GZIPPED in run.checksums:
        return gzip.decompress(files.read(f"{run.folder}/{name}{GZIPPED}"))
    return files.read(f"{run.folder}/{name}")

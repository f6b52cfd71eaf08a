"""The files that the pipeline writes. Importing this loads nothing heavy."""

import gzip
from pathlib import Path

CLIP = "clip.mp4"
POSTER = "poster.jpg"
TIMELINE = "frames.csv"
OUTLINES = "outlines.json"
OVERLAY = "overlay.mp4"
GZIPPED = ".gz"


def compress_results(folder: Path) -> None:
    """A server stores the timeline, heatmaps and outlines gzipped, at about a third of their size."""
    for path in list(folder.iterdir()):
        if path.suffix in (".csv", ".npy", ".json"):
            packed = gzip.compress(path.read_bytes(), compresslevel=6, mtime=0)
            path.with_name(path.name + GZIPPED).write_bytes(packed)
            path.unlink()

"""One of our own exports, as a zip or unpacked. Only people's labels are used, never a model's."""

import csv
import io
import shutil
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inference.errors import BadTrainingData
from inference.labelled.clips import Beams, ClipData, LabelledClip, file_beams
from inference.labelled.label_words import COVERAGE, Allowed, LabelScheme
from inference.tasks.scales import COVERAGE_GRADES, COVERAGE_SCALE, PRESENCE_SCALE, VIEWS

Root = Path | zipfile.Path


def is_export(path: Path) -> bool:
    return zipfile.is_zipfile(path) or (path / "SHA256SUMS").exists()


def read_export(task: str, path: Path, splits: tuple[str, ...], scratch: Path) -> ClipData:
    root: Root = zipfile.Path(path) if path.is_file() else path
    scheme = (
        LabelScheme("view", VIEWS) if task == "view" else LabelScheme(COVERAGE, COVERAGE_GRADES)
    )
    clips = {}
    try:
        for row in _rows(root, "clips.csv"):
            if row["split"] in splits:
                beams = partial(_beams, root, f"clips/{Path(row['clip']).name}.mp4", scratch)
                marks = row["clip"], row["patient"]
                clips[row["clip"]] = LabelledClip(
                    row["clip"], row["patient"], beams, marks, _label(scheme, row)
                )
        for row in _rows(root, "frames.csv"):
            if row["clip"] in clips and (label := _label(scheme, row)):
                clips[row["clip"]].ranges.append((int(row["frame"]), int(row["frame"]), label))
    except (KeyError, OSError, ValueError, zipfile.BadZipFile):
        raise BadTrainingData(f"{path} is not a lusweb export, or has been changed.") from None
    labelled = [clip for clip in clips.values() if clip.label or clip.ranges]
    if not labelled:
        raise BadTrainingData(
            f"The export has no labelled clips in its {' or '.join(splits)} split."
        )
    return ClipData(labelled, scheme.labels, scheme.scale, "a lusweb export")


def _rows(root: Root, name: str) -> Iterator[dict[str, str]]:
    with (root / name).open("rb") as file:
        yield from csv.DictReader(io.TextIOWrapper(file, "utf-8-sig", newline=""))


def _label(scheme: LabelScheme, row: dict[str, str]) -> Allowed | None:
    if scheme.kind == "view":
        return scheme.read(row["label_view"])
    scale = row.get("label_scale", COVERAGE_SCALE)
    if scale == PRESENCE_SCALE:
        return scheme.read({"0": "no", "1": "yes"}.get(row["label_grade"], ""))
    return scheme.read(row["label_grade"]) if scale == COVERAGE_SCALE else None


def _beams(root: Root, name: str, scratch: Path) -> Beams:
    if isinstance(root, Path):
        return file_beams(root / name)
    with (root / name).open("rb") as packed, (scratch / "clip").open("wb") as file:
        shutil.copyfileobj(packed, file)
    return file_beams(scratch / "clip")

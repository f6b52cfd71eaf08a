"""One of our own exports, as a zip or unpacked. Only people's labels are used, never a model's."""

import csv
import io
import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from inference.anonymise.geometry import Geometry
from inference.errors import BadTrainingData
from inference.labelled.beams import Beams, open_beams
from inference.labelled.clips import ClipData, LabelledClip
from inference.labelled.label_words import read_yes_or_no
from inference.labelled.target import Target
from inference.runtime.signs import FINDINGS
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_SCALE
from inference.tasks.task import Task

Root = Path | zipfile.Path


def is_export(path: Path) -> bool:
    return zipfile.is_zipfile(path) or (path / "SHA256SUMS").exists()


def read_export(task: Task, path: Path, splits: tuple[str, ...], scratch: Path) -> ClipData:
    target, clips = Target.of(task), {}
    try:
        root: Root = zipfile.Path(path) if path.is_file() else path
        for row in _rows(root, "clips.csv"):
            if row["split"] in splits:
                name, patient = row["clip"], row["patient"]
                file = f"clips/{Path(name).name}.mp4"
                beams = partial(_open_beams, root, file, _geometry(row), scratch)
                clips[name] = LabelledClip(
                    name, patient, beams, (name, patient), _label(row, target)
                )
        for row in _rows(root, "frames.csv"):
            if row["clip"] in clips and (label := _label(row, target)):
                clips[row["clip"]].ranges.append((int(row["frame"]), int(row["frame"]), label))
    except (KeyError, OSError, TypeError, ValueError, csv.Error, zipfile.BadZipFile):
        raise BadTrainingData(f"{path} is not a lusweb export, or has been changed.") from None
    labelled = [clip for clip in clips.values() if clip.label or clip.ranges]
    if not labelled:
        raise BadTrainingData(
            f"The export has no labelled clips in its {' or '.join(splits)} split."
        )
    return ClipData(labelled, target, "a lusweb export")


def _rows(root: Root, name: str) -> Iterator[dict[str, str]]:
    with (root / name).open("rb") as file:
        yield from csv.DictReader(io.TextIOWrapper(file, "utf-8-sig", newline=""))


def _label(row: dict[str, str], target: Target) -> Label | None:
    grade = int(float(row["label_grade"])) if row["label_grade"] else None
    label = Label(row["label_view"], grade, row.get("label_scale", COVERAGE_SCALE))
    effusion, consolidation = (read_yes_or_no(row.get(f"label_{name}", "")) for name in FINDINGS)
    label = replace(label, effusion=effusion, consolidation=consolidation)
    return label if target.is_answered_by(label) else None


def _geometry(row: dict[str, str]) -> Geometry | None:
    """Exports of earlier releases have none."""
    return Geometry.from_facts(json.loads(row["geometry"])) if row.get("geometry") else None


def _open_beams(
    root: Root, name: str, geometry: Geometry | None, scratch: Path
) -> AbstractContextManager[Beams]:
    if isinstance(root, Path):
        return open_beams(root / name, geometry)
    with (root / name).open("rb") as packed, (scratch / "clip").open("wb") as file:
        shutil.copyfileobj(packed, file)
    return open_beams(scratch / "clip", geometry)

"""Write a snapshot's zip, a clip at a time, so that memory does not grow with its size."""

import csv
import io
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
from django.db.models import Exists, OuterRef, QuerySet
from django.template.loader import render_to_string
from PIL import Image

from inference.outputs import CLIP, HEATMAPS, TIMELINE, timeline_columns
from inference.scales import COVERAGE_DEFINITION, COVERAGE_SCALE
from inference.sheets import as_cell
from lusweb.accounts.models import Service
from lusweb.analysis.models import Run
from lusweb.core import files
from lusweb.core.scratch import scratch_folder
from lusweb.datasets import tables
from lusweb.datasets.archive import Archive
from lusweb.datasets.pseudonyms import SPLITS, Pseudonyms
from lusweb.reviews.models import Answer

BATCH = 200
FRAME_COLUMNS = ("clip", *timeline_columns(), *tables.FRAME_LABEL_COLUMNS)


def exportable(service: Service, terms: dict[str, Any]) -> QuerySet[Run]:
    """Current runs of consenting patients' clips that are not held, and that the filter takes."""
    runs = Run.objects.filter(
        is_current=True,
        clip__hold="",
        clip__exam__service=service,
        clip__exam__patient__research_consent=True,
    ).exclude(tags_match=False)  # It may be somebody else's, who has not consented.
    lookups = {
        "since": "clip__exam__scanned_at__date__gte",
        "until": "clip__exam__scanned_at__date__lte",
        "kind": "clip__exam__kind",
        "view": "prediction__view",
    }
    runs = runs.filter(**{path: terms[name] for name, path in lookups.items() if terms.get(name)})
    if terms.get("labelled_only"):
        runs = runs.filter(Exists(Answer.objects.filter(clip=OuterRef("clip"), is_current=True)))
    return runs


def write_export(
    service: Service, terms: dict[str, Any], target: Path, each_batch: Callable[[list[Run]], None]
) -> str:
    """Returns the zip's SHA-256."""
    names, counts = Pseudonyms(service), Counter[str]()
    headers = {
        "clips": tables.CLIP_COLUMNS,
        "answers": tables.ANSWER_COLUMNS,
        "frames": FRAME_COLUMNS,
    }
    with scratch_folder() as folder, target.open("wb") as file, ExitStack() as stack:
        sheets = {
            name: stack.enter_context((folder / name).open("w", newline="", encoding="utf-8"))
            for name in headers
        }
        archive = stack.enter_context(Archive(file, (folder / "sums").open("w+b")))
        rows = {name: csv.writer(sheets[name]) for name in headers}
        for name, columns in headers.items():
            rows[name].writerow(columns)
        for batch in _batches(exportable(service, terms)):
            answers = defaultdict(list)
            said = Answer.objects.filter(clip__in=[run.clip_id for run in batch])
            for answer in said.select_related("shown").order_by("created_at"):
                answers[answer.clip_id].append(answer)
            for run in batch:
                name, own = names.name("clip", run.clip_id), answers[run.clip_id]
                row = tables.clip_row(run, own, names)
                rows["clips"].writerow(map(as_cell, row))
                counts.update(
                    f"{c}: {row[tables.CLIP_COLUMNS.index(c)]}" for c in ("split", "label_source")
                )
                for order, answer in enumerate(own, 1):
                    rows["answers"].writerow(map(as_cell, tables.answer_row(answer, order, names)))
                sheets["frames"].write(_frame_lines(run, name, own))
                _add_files(archive, run, name, terms)
            each_batch(batch)
        for name in headers:
            sheets[name].close()
            archive.add(f"{name}.csv", (folder / name).open("rb"), may_be_huge=True)
        facts = {"counts": sorted(counts.items()), "splits": SPLITS, "scale": COVERAGE_SCALE}
        datasheet = render_to_string(
            "datasets/datasheet.md", facts | {"definition": COVERAGE_DEFINITION}
        )
        archive.add("README.md", io.BytesIO(datasheet.encode()))
    return archive.sha256


def _batches(runs: QuerySet[Run]) -> Iterator[list[Run]]:
    """By id, which is random, so that the order of the rows tells nothing of dates."""
    ordered = runs.select_related("clip__exam", "prediction").order_by("pk")
    batch = list(ordered[:BATCH])
    while batch:
        yield batch
        batch = list(ordered.filter(pk__gt=batch[-1].pk)[:BATCH])


def _frame_lines(run: Run, name: str, answers: list[Answer]) -> str:
    lines = files.read(f"{run.folder}/{TIMELINE}").decode().splitlines()[1:]
    ends = list(itertools.repeat(",,\r\n", len(lines)))
    for frame, (view, grade) in tables.frame_labels(answers).items():
        ends[frame] = f",{view},{'' if grade is None else grade}\r\n"
    return "".join([f"{name},{line}{end}" for line, end in zip(lines, ends, strict=True)])


def _add_files(archive: Archive, run: Run, name: str, terms: dict[str, Any]) -> None:
    archive.add(f"clips/{name}.mp4", files.store().stream(f"{run.folder}/{CLIP}"))
    for model, file in HEATMAPS.items() if terms.get("heatmaps") else ():
        if file in run.checksums:
            archive.add(
                f"heatmaps/{name}-{model}.npy", files.store().stream(f"{run.folder}/{file}")
            )
    if terms.get("frames"):
        with files.store().on_disk(f"{run.folder}/{CLIP}") as path, av.open(str(path)) as container:
            for index, frame in enumerate(container.decode(video=0)):
                picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
                picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
                archive.add(f"frames/{name}/{index:05}.png", io.BytesIO(buffer.getvalue()))

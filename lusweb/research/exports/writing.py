"""Write a snapshot's zip, a clip at a time, so that memory does not grow with its size."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.template.loader import render_to_string
from PIL import Image

from inference.labelled.sheets import as_cell
from inference.outputs import OUTLINES, TIMELINE
from inference.tasks import WITH_HEATMAPS
from inference.tasks.scales import COVERAGE_DEFINITION, COVERAGE_SCALE
from inference.tasks.timeline import timeline_columns
from inference.tasks.view import VIEW
from lusweb.accounts.models import Service
from lusweb.analysis.predictions import has_prediction
from lusweb.analysis.result_files import has_result, read_result
from lusweb.clips.models import Run
from lusweb.research.consent import usable
from lusweb.research.exports import tables
from lusweb.research.exports.pseudonyms import SPLITS, Pseudonyms
from lusweb.research.labels import ClipAnswers, answers_of, final_answers
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder
from lusweb.storage.zips import Archive

BATCH = 200
SHEETS = ("clips", "answers", "frames")
FRAME_COLUMNS = ("clip", *timeline_columns(), *tables.FRAME_LABEL_COLUMNS)


def exportable(service: Service, options: dict[str, Any]) -> QuerySet[Run]:
    """Current runs of the clips that research may use, and that the filter takes."""
    runs = Run.objects.filter(usable("clip__"), is_current=True, clip__exam__service=service)
    lookups = {
        "since": "clip__exam__scanned_at__date__gte",
        "until": "clip__exam__scanned_at__date__lte",
        "kind": "clip__exam__kind",
    }
    runs = runs.filter(
        **{path: options[name] for name, path in lookups.items() if options.get(name)}
    )
    if view := options.get("view"):
        runs = runs.filter(has_prediction(VIEW, label=VIEW.labels.index(view)))
    if options.get("labelled_only"):
        runs = runs.filter(Exists(final_answers().filter(clip=OuterRef("clip"))))
    return runs


def write_export(
    service: Service, options: dict[str, Any], target: Path, each_clip: Callable[[Run], None]
) -> str:
    """Returns the zip's SHA-256."""
    names, counts = Pseudonyms(service), Counter[str]()
    with scratch_folder() as folder, target.open("wb") as file, ExitStack() as stack:
        sheets = {
            name: stack.enter_context((folder / name).open("w", newline="", encoding="utf-8"))
            for name in SHEETS
        }
        archive = stack.enter_context(Archive(file, (folder / "sums").open("w+b")))
        rows = {name: csv.writer(sheet) for name, sheet in sheets.items()}
        rows["answers"].writerow(tables.ANSWER_COLUMNS)
        rows["frames"].writerow(FRAME_COLUMNS)
        for batch in _batches(exportable(service, options)):
            by_clip = answers_of([run.clip_id for run in batch])
            for run in batch:
                answers = by_clip[run.clip_id]
                row = tables.clip_row(run, answers.consensus, names)
                if not counts:
                    rows["clips"].writerow(row.keys())
                rows["clips"].writerow(map(as_cell, row.values()))
                counts.update(f"{column}: {row[column]}" for column in ("split", "label_source"))
                for order, answer in enumerate(answers.history, 1):
                    cells = tables.answer_row(answer, order, answer in answers.final, names)
                    rows["answers"].writerow(map(as_cell, cells))
                sheets["frames"].write(_frame_lines(run, row["clip"], answers))
                _add_files(archive, run, row["clip"], options)
                each_clip(run)
        for name in SHEETS:
            sheets[name].close()
            archive.add(f"{name}.csv", (folder / name).open("rb"), may_be_huge=True)
        facts = {"counts": sorted(counts.items()), "splits": SPLITS, "scale": COVERAGE_SCALE}
        datasheet = render_to_string(
            "research/datasheet.md", facts | {"definition": COVERAGE_DEFINITION}
        )
        archive.add("README.md", io.BytesIO(datasheet.encode()))
    return archive.sha256


def _batches(runs: QuerySet[Run]) -> Iterator[list[Run]]:
    """By id, which is random, so that the order of the rows tells nothing of dates."""
    ordered = (
        runs.select_related("clip__exam", "clip__anonymised")
        .prefetch_related("predictions")
        .order_by("pk")
    )
    batch = list(ordered[:BATCH])
    while batch:
        yield batch
        batch = list(ordered.filter(pk__gt=batch[-1].pk)[:BATCH])


def _frame_lines(run: Run, name: str, answers: ClipAnswers) -> str:
    header, *lines = read_result(run, TIMELINE).decode().splitlines()
    # A run from before a task was added lacks its columns, which come last.
    missing = "," * (len(timeline_columns()) - len(header.split(",")))
    ends = list(itertools.repeat(",,\r\n", len(lines)))
    for frame, label in answers.frame_labels.items():
        ends[frame] = f",{label.view},{'' if label.grade is None else label.grade}\r\n"
    return "".join([f"{name},{line}{missing}{end}" for line, end in zip(lines, ends, strict=True)])


def _add_files(archive: Archive, run: Run, name: str, options: dict[str, Any]) -> None:
    archive.add(f"clips/{name}.mp4", files.store().stream(run.clip.anonymised.video))
    if has_result(run, OUTLINES):
        archive.add(f"outlines/{name}.json", io.BytesIO(read_result(run, OUTLINES)))
    for task in WITH_HEATMAPS.values() if options.get("heatmaps") else ():
        if has_result(run, task.heatmaps_file):
            heatmaps = io.BytesIO(read_result(run, task.heatmaps_file))
            archive.add(f"heatmaps/{name}-{task.name}.npy", heatmaps)
    if options.get("frames"):
        import av  # Of the processes that load this module, only the job worker needs it.

        with (
            files.store().on_disk(run.clip.anonymised.video) as path,
            av.open(str(path)) as container,
        ):
            for index, frame in enumerate(container.decode(video=0)):
                picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
                picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
                archive.add(f"frames/{name}/{index:05}.png", io.BytesIO(buffer.getvalue()))

"""`lusweb analyse`: the worker's pipeline, on files, with no database."""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inference.errors import PlainError, is_out_of_memory
from inference.outputs import CLIP, OUTLINES, OVERLAY, POSTER, TIMELINE
from inference.tasks import TASKS, WITH_HEATMAPS
from inference.tasks.lung_map import LUNG_MAP
from lusweb.cli.options import EXISTING_FOLDER, FOLDER, device_option

if TYPE_CHECKING:
    from inference.pipeline import Options, Pipeline

KEYS = ("frames", "duration_s", "beam", "clip", "overlay", "timeline", "findings", "outlines")
UNEXPECTED = "This file could not be processed."
log = logging.getLogger(__name__)


def _model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Like --view-model. The command gets each bundle's folder under its task's name."""
    for task in reversed(TASKS.values()):
        flag, text = (
            f"--{task.noun.lower()}-model",
            f"A {task.noun} bundle, instead of the starter.",
        )
        command = click.option(flag, task.name, type=EXISTING_FOLDER, help=text)(command)
    return command


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="Gets one new folder for each file.")
@click.option("--overlay", is_flag=True, help="Also write the clip with its results drawn.")
@click.option("--keep-surround", is_flag=True, help="Keep the screen, with its text inpainted.")
@_model_options
@device_option
def analyse(
    files: tuple[str, ...],
    out: Path,
    overlay: bool,
    keep_surround: bool,
    device: str,
    **models: Path | None,
) -> None:
    """Anonymise, classify and outline clips. Prints one JSON line for each, in order."""
    from tqdm import tqdm

    from inference.pipeline import Options, Pipeline

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlainError(f"Cannot write to {out}: {error.strerror}.") from None
    pipeline = Pipeline({task: folder for task, folder in models.items() if folder}, device=device)
    failed = False
    for name in tqdm(files, unit="file", leave=False):
        started = time.perf_counter()
        result = _analyse_one(pipeline, Path(name), out, Options(keep_surround), overlay)
        seconds = round(time.perf_counter() - started, 3)
        with tqdm.external_write_mode():
            click.echo(json.dumps({"input": name, **result, "seconds": seconds}))
        failed |= any(result[task] is None for task in TASKS)
    raise SystemExit(int(failed))


def _analyse_one(
    pipeline: "Pipeline", path: Path, out: Path, options: "Options", overlay: bool
) -> dict[str, Any]:
    from inference.tasks.overlay import write_overlay

    folder = out / secrets.token_hex(6)
    folder.mkdir(mode=0o700)
    try:
        analysis = pipeline.analyse(path, folder, options)
        if overlay:
            write_overlay(analysis.predictions, analysis.plan.geometry, folder)
    except BaseException as error:
        shutil.rmtree(folder)
        if not isinstance(error, Exception):
            raise
        if is_out_of_memory(error):
            reason = "This machine ran out of memory for this file."
        elif isinstance(error, OSError):
            reason = f"The results could not be written: {error.strerror}."
        elif isinstance(error, PlainError):
            reason = str(error)
        else:
            log.exception(reason := UNEXPECTED)
        return {"status": "refused", "reason": reason} | dict.fromkeys([*KEYS, *TASKS])
    summaries = analysis.predictions.summaries
    mapped = summaries.get(LUNG_MAP.name)
    return analysis.summary() | {
        "findings": mapped and mapped["findings"],
        "outlines": mapped and str(folder / OUTLINES),
        "clip": str(folder / CLIP),
        "overlay": str(folder / OVERLAY) if overlay else None,
        "timeline": str(folder / TIMELINE),
        "poster": str(folder / POSTER),
        "heatmaps": {
            name: str(folder / task.heatmaps_file)
            for name, task in WITH_HEATMAPS.items()
            if name in summaries
        },
    }

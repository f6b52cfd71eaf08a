"""The pipeline beside its baselines, in one run. Baselines are timed on a few frames and scaled."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click

from benchmarks.screen_cases import write_video
from inference.models.bundle import STARTERS, Bundle
from inference.models.devices import usable_cores
from inference.models.scoring import Scoring
from inference.pipeline import Pipeline
from inference.readers import open_clip
from inference.simulator.clips import SimulatedClip
from inference.simulator.screens import Lettering, Screen

FRAMES = 100


def seconds(work, repeats=5):
    """The median, after one call to warm up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def pictures_of(path):
    with open_clip(path) as source:
        return [frame.pixels for frame in source.frames()]


def screen_clip(path, size, frames):
    clip = SimulatedClip(77, aim=1, probe="convex", height_px=size[1] * 2 // 3)
    shown = list(
        Screen(77, clip.beam, Lettering("Quennell Marbury"), size=size).frames(
            [f.picture for f in clip.frames(50)]
        )
    )
    looped = itertools.islice(itertools.cycle(shown + shown[::-1]), frames)
    write_video(path, looped, options={"preset": "superfast", "crf": "22"}, fps=30)
    return path


def small_clips(folder):
    if real := os.environ.get("LUSWEB_REAL_DATA"):
        whole = (
            p
            for p in sorted(Path(real, "blues").glob("*.mp4"))[7::23]
            if len(pictures_of(p)) >= FRAMES
        )
        return list(itertools.islice(whole, 5))
    clip = SimulatedClip(78, aim=1, probe="convex", height_px=350)
    write_video(folder / "small.mp4", (f.picture[:, :350].copy() for f in clip.frames(FRAMES)))
    return [folder / "small.mp4"]


def row(name, ours, theirs):
    print(f"{name}: {ours:.2f} s against {theirs:.1f} s, {theirs / ours:.1f}x")


def against_baselines(folder):
    from benchmarks.papers_recipe import PapersRecipe, batched_torch

    pipeline, recipe, clips = Pipeline(), PapersRecipe(), small_clips(folder)
    beams = pictures_of(clips[0])[:FRAMES]
    ours = statistics.mean(
        seconds(lambda path=path: pipeline.analyse(path, folder), 3) for path in clips
    )
    row(
        "Whole pipeline, 100 frames at 350 px",
        ours,
        FRAMES * seconds(lambda: recipe.analyse(beams[50])),
    )

    def classify():
        with ThreadPoolExecutor(usable_cores()) as pool:
            scorings = [Scoring(each, pool) for each in pipeline.classifiers.values()]
            for beam, scoring in itertools.product(beams, scorings):
                scoring.add(beam)
            assert all(scoring.result() for scoring in scorings)

    theirs = [batched_torch(Bundle.load(STARTERS / task)) for task in pipeline.classifiers]
    baseline = seconds(lambda: [explain(beams[:16]) for explain in theirs], 3) * FRAMES / 16
    row("Classify and explain", seconds(classify), baseline)

    pipeline.classifiers.clear()
    export = screen_clip(folder / "720p.mp4", (1280, 720), FRAMES)
    frame = pictures_of(export)[50]
    baseline = FRAMES * seconds(lambda: recipe.anonymise(frame))
    row("Anonymise a 720p export", seconds(lambda: pipeline.analyse(export, folder), 3), baseline)


def long_clips(folder):
    for frames in (540, 5400):
        path = screen_clip(folder / "1080p.mp4", (1920, 1080), frames)
        command = [sys.executable, "-m", "lusweb", "analyse", path, "--out", folder]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        result, status = child.stdout.readline(), Path(f"/proc/{child.pid}/status").read_text()
        child.wait()
        peak_kb = int(status.partition("VmHWM:")[2].split()[0])
        print(
            f"1080p, {frames // 30} s: {json.loads(result)['seconds']:.0f} s, peak memory {peak_kb / 1024:.0f} MB"
        )


@click.command()
@click.option(
    "--long", is_flag=True, help="Time and memory on 18 s and 3 minutes of 1080p (Linux)."
)
def main(long):
    with tempfile.TemporaryDirectory() as name:
        (long_clips if long else against_baselines)(Path(name))


if __name__ == "__main__":
    main()

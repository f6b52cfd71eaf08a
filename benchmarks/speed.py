"""The pipeline beside its baselines, in one run. Baselines are timed on a few frames and scaled."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import click

from benchmarks.inputs import FRAMES, pictures_of, screen_clip, small_clips
from benchmarks.papers_recipe import PapersRecipe, batched_torch
from benchmarks.timing import classify, seconds
from inference.pipeline import Options, Pipeline
from inference.runtime.bundle import STARTERS, Bundle


def row(name, ours, theirs):
    print(f"{name}: {ours:.3f} s against {theirs:.1f} s, {theirs / ours:.1f}x", flush=True)


@click.command()
def main():
    with tempfile.TemporaryDirectory() as name:
        folder, pipeline, recipe = Path(name), Pipeline(), PapersRecipe()
        clips, export = small_clips(folder), screen_clip(folder / "720p.mp4", (1280, 720), FRAMES)
        beams, screen = pictures_of(clips[0])[:FRAMES], pictures_of(export)[50]

        ours = statistics.mean(
            seconds(partial(pipeline.analyse, path, folder), 3) for path in clips
        )
        row(
            "Whole pipeline, 100 frames at 350 px",
            ours,
            FRAMES * seconds(lambda: recipe.analyse(beams[50])),
        )

        theirs = [batched_torch(Bundle.load(STARTERS / task)) for task in pipeline.classifiers]
        baseline = seconds(lambda: [explain(beams[:16]) for explain in theirs], 3) * FRAMES / 16
        row("Classify and explain", seconds(lambda: classify(pipeline, beams)), baseline)

        no_models = Options(classifiers=dict.fromkeys(pipeline.classifiers))
        ours = seconds(lambda: pipeline.analyse(export, folder, no_models))
        row("Anonymise a 720p export", ours, FRAMES * seconds(lambda: recipe.anonymise(screen)))

        for size, path in (("350 px", clips[0]), ("720p", export)):
            work = partial(pipeline.analyse, path, folder)
            wall, core = seconds(work, 3), seconds(work, 3, time.process_time)
            print(
                f"100 frames at {size}: {wall:.2f} s, {core:.2f} core seconds, {3600 / core:,.0f} an hour per core"
            )


if __name__ == "__main__":
    main()

"""The pipeline beside its baselines, in one run. Baselines are timed on a few frames and scaled."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import av
import click
import numpy as np

from benchmarks.inputs import FRAMES, SEED, pictures_of, screen_clip, small_clips
from benchmarks.papers_recipe import PapersRecipe, batched_torch
from benchmarks.timing import PAPERS_TASKS, classify, seconds
from inference.outputs import CLIP, compress_results
from inference.pipeline import Options, Pipeline
from inference.runtime.bundle import STARTERS, Bundle


def row(name, ours, theirs):
    print(f"{name}: {ours:.3f} s against {theirs:.1f} s, {theirs / ours:.1f}x", flush=True)


def transcode(path, to):
    """The floor: merely decoding a clip, and writing it as H.264."""
    with av.open(path) as source, av.open(to, "w") as target:
        video = source.streams.video[0]
        options = {"preset": "veryfast", "crf": "17", "threads": "1"}
        stream = target.add_stream("libx264", video.average_rate, options=options)
        stream.width, stream.height = video.width, video.height
        for frame in source.decode(video):
            frame.pict_type = av.video.frame.PictureType.NONE  # Or it copies the source's choices.
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))


def psnr_db(source, stored, kept):
    """Within the beam, against the source as it decodes."""
    pairs = zip(pictures_of(source), pictures_of(stored), strict=True)
    errors = [np.mean((one[kept].astype(float) - other[kept]) ** 2) for one, other in pairs]
    return 10 * np.log10(255**2 / np.mean(errors))


def against_the_transcode(pipeline, name, paths):
    def store(path, folder):
        """As a worker does."""
        analysis = pipeline.analyse(path, folder)
        compress_results(folder)
        return analysis

    ours = theirs = our_bytes = their_bytes = 0
    qualities = []
    for path in paths:
        with tempfile.TemporaryDirectory() as scratch:
            stored, floor = Path(scratch, "stored"), Path(scratch, "floor.mp4")
            stored.mkdir()
            ours += seconds(partial(store, path, stored), 3, time.process_time)
            theirs += seconds(partial(transcode, path, floor), 3, time.process_time)
            qualities.append(psnr_db(path, stored / CLIP, store(path, stored).plan.kept > 0))
            our_bytes += sum(file.stat().st_size for file in stored.iterdir())
            their_bytes += floor.stat().st_size
    print(
        f"100 frames at {name}: {ours / len(paths):.2f} core seconds, {ours / theirs:.1f}x a transcode's, "
        f"{3600 * len(paths) / ours:,.0f} an hour per core; {our_bytes / their_bytes:.2f}x its bytes, "
        f"at {min(qualities):.1f} dB or more"
    )


@click.command()
def main():
    with tempfile.TemporaryDirectory() as name:
        folder, pipeline, recipe = Path(name), Pipeline(), PapersRecipe()
        clips = small_clips(folder)
        beams = pictures_of(clips[0])[:FRAMES]
        # How much text a screen has moves both our time and the baseline's.
        exports = [
            screen_clip(folder / f"720p-{at}.mp4", (1280, 720), FRAMES, SEED + 100 * at)
            for at in range(3)
        ]

        ours = statistics.mean(
            seconds(partial(pipeline.analyse, path, folder), 3) for path in clips
        )
        row(
            "Whole pipeline, 100 frames at 350 px",
            ours,
            FRAMES * seconds(lambda: recipe.analyse(beams[50])),
        )

        theirs = [batched_torch(Bundle.load(STARTERS / task)) for task in PAPERS_TASKS]
        baseline = seconds(lambda: [explain(beams[:16]) for explain in theirs], 3) * FRAMES / 16
        row("Classify and explain", seconds(lambda: classify(pipeline, beams)), baseline)

        no_models = Options(classifiers=dict.fromkeys(pipeline.classifiers))
        for export in exports:
            ours = seconds(partial(pipeline.analyse, export, folder, no_models))
            baseline = FRAMES * seconds(partial(recipe.anonymise, pictures_of(export)[50]))
            row("Anonymise a 720p export", ours, baseline)

        against_the_transcode(pipeline, "350 px", clips)
        against_the_transcode(pipeline, "720p", exports)


if __name__ == "__main__":
    main()

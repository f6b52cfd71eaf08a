"""A GPU worker beside a CPU worker on the same machine: their times, and how far they agree."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.inputs import FRAMES, pictures_of, screen_clip, small_clips
from benchmarks.timing import classify, seconds
from inference.pipeline import Pipeline
from inference.runtime.devices import usable_cores


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, pipelines = Path(name), (Pipeline(), Pipeline(device="cuda"))
        clips, export = small_clips(folder), screen_clip(folder / "720p.mp4", (1280, 720), FRAMES)
        beams = [beam for path in clips for beam in pictures_of(path)[:FRAMES]]
        print(f"Cores: {usable_cores()}. Text found on the GPU: {pipelines[1]._finder.on_gpu}")
        works = {
            "Classify and explain 100 frames": lambda p: [partial(classify, p, beams[:FRAMES])],
            "Whole pipeline at 350 px": lambda p: [
                partial(p.analyse, path, folder) for path in clips
            ],
            "Whole pipeline at 720p": lambda p: [partial(p.analyse, export, folder)],
        }
        for title, work in works.items():
            cpu, gpu = (statistics.mean(seconds(each, 3) for each in work(p)) for p in pipelines)
            print(
                f"{title}: {cpu:.3f} s on the CPU, {gpu:.3f} s with the GPU, {cpu / gpu:.1f}x",
                flush=True,
            )
        gaps = np.abs(np.subtract(*(np.hstack(classify(p, beams)) for p in pipelines)))
        print(
            f"Probabilities of {len(beams)} frames differ by {gaps.mean():.4f} on average, "
            f"{gaps.max():.4f} at most"
        )


if __name__ == "__main__":
    main()

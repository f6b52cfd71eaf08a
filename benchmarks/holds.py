"""How often is real lung held, or hidden by a box, when the picture is coarse or over-sharpened?"""

import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import tqdm

from benchmarks import real_data
from benchmarks.screen_cases import write_video
from inference.anonymise.survey import brightness
from inference.media.readers import open_clip
from inference.pipeline import Pipeline
from inference.simulator.clutter import sharpened, speckled
from inference.simulator.dice import Dice

FORMS = ("as it is", "small and sharp", "coarse speckle")
SMALL_PX, LARGEST_SHARE = 220, 0.02


@dataclass(frozen=True)
class Outcome:
    name: str
    form: str
    hold: str | None
    largest_box: float  # as a share of the beam


def shrunk(pixels):
    scale = SMALL_PX / max(pixels.shape)
    size = [2 * round(side * scale / 2) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def coarsened(dice, frames):
    """Small, lifted off black where the clip is ever lit, and with new speckle on every frame."""
    greys = [brightness(shrunk(pixels)) for pixels in frames]
    is_lit = np.max(greys, 0) > 12
    across, down = dice(2, 4), dice(1.6, 2.6)
    return [speckled(dice, grey + 30.0 * is_lit, across, down, share=0.65) for grey in greys]


def in_form(path, form, folder):
    if form == "as it is":
        return path
    with open_clip(path) as source:
        pictures = (frame.pixels for frame in source.frames())
        if form == "small and sharp":
            frames = [sharpened(shrunk(pixels), 2, 1.5) for pixels in pictures]
        else:
            frames = coarsened(Dice(zlib.crc32(path.name.encode())), pictures)
    write_video(made := folder / "made.mp4", frames, options={"crf": "17", "preset": "veryfast"})
    return made


def clips():
    rows = real_data.listing("pocus") + real_data.listing("blues")[::5]
    return [Path(row["path"]) for row in rows]


def measure(pipeline, path, form, folder):
    analysis = pipeline.analyse(in_form(path, form, folder), folder)
    kept = analysis.plan.kept > 0
    hidden = max((kept[cover.box.slices].sum() for cover in analysis.plan.covers), default=0)
    return Outcome(path.name, form, analysis.hold, hidden / kept.sum())


def report(outcomes):
    for form in FORMS:
        own = [each for each in outcomes if each.form == form]
        held = sum(each.hold is not None for each in own)
        boxed = sum(each.largest_box > LARGEST_SHARE for each in own)
        print(f"{form}: {held} of {len(own)} held, {boxed} with a box over {LARGEST_SHARE:.0%}")
    for each in outcomes:
        if each.hold or each.largest_box:
            print(f"{each.name}, {each.form}: largest box {each.largest_box:.1%}. {each.hold}")


@click.command()
@click.option("--every", default=1, help="Take only every so many of the clips.")
def main(every):
    pipeline, outcomes = Pipeline(threads=1), []
    pipeline.classifiers.clear()  # They have no say in anonymising.
    for path in tqdm(clips()[::every], mininterval=10):
        with tempfile.TemporaryDirectory() as folder:
            outcomes += [measure(pipeline, path, form, Path(folder)) for form in FORMS]
    report(outcomes)


if __name__ == "__main__":
    main()

"""Are depth rulers read, and removed without a hold? Needs the DejaVu, Liberation and Noto fonts."""

import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from benchmarks.screen_cases import CODECS, font_file, real_clips, write_video
from inference.media.readers import open_clip
from inference.pipeline import Pipeline
from inference.simulator.clips import SimulatedClip
from inference.simulator.dice import DEPTHS, RAYS, Dice
from inference.simulator.probe import ScanConverter
from inference.simulator.rulers import RulerScreen, RulerStyle
from inference.simulator.screens import Lettering

FRAMES = 10
FONTS = (
    "DejaVu Sans",
    "DejaVu Sans Mono:bold",
    "Liberation Sans",
    "Liberation Sans Narrow:bold",
    "Liberation Serif",
    "Noto Sans",
)


@dataclass(frozen=True)
class Outcome:
    seed: int
    style: RulerStyle
    over_the_beam: bool
    held: bool
    error: float | None  # None if no scale was given
    covered: float


def beam_pictures(dice, clip):
    """Simulated lung, or the middle of a real clip drawn into the simulated probe's fan."""
    if not (dice.chance(0.4) and real_clips()):
        return [frame.picture for frame in clip.frames(FRAMES, fps=10)]
    draw, middles = ScanConverter(clip.probe, *clip.beam.shape[::-1]), [np.zeros(1)]
    while middles[0].mean() < 8:  # The middle of some clips is plain black.
        with open_clip(real_clips()[dice.count(0, len(real_clips()) - 1)]) as source:
            frames = zip(range(FRAMES), source.frames(), strict=False)
            middles = [frame.pixels[25:290, 90:260, 1] for _, frame in frames]
    return [draw(cv2.resize(each, (RAYS, DEPTHS))).astype(np.uint8) for each in middles]


def make_screen(seed, folder):
    dice = Dice(seed, 31)
    clip = SimulatedClip(seed, aim=dice.count(0, 3), height_px=480)
    lettering = Lettering("Quennell Marbury", font_file(FONTS[dice.count(0, len(FONTS) - 1)]))
    screen = RulerScreen(seed, clip.probe, lettering)
    gamma = (
        dice(0.5, 0.9) if dice.chance(0.5) else 1
    )  # High gain puts bright tissue behind a ruler.
    levels = (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    frames = screen.frames([levels[picture] for picture in beam_pictures(dice, clip)])
    if dice.chance(0.2):
        path = folder / f"{seed}.{'png' if dice.chance(0.5) else 'jpg'}"
        Image.fromarray(next(frames)).save(path, quality=dice.count(70, 95))
    else:
        codec, extension, options = CODECS[dice.count(0, len(CODECS) - 1)]
        write_video(path := folder / f"{seed}.{extension}", frames, codec, options, fps=10)
    return screen, screen.placed(clip.beam.astype(np.uint8)) > 0, path


def measure(pipeline, seed, folder):
    screen, beam, path = make_screen(seed, folder)
    analysis = pipeline.analyse(path, folder)
    covered, numerals = np.zeros_like(beam), np.zeros_like(beam)
    for box in (*analysis.plan.old_ticks, *(cover.box for cover in analysis.plan.covers)):
        covered[box.slices] = True
    for left, top, right, bottom in np.maximum(screen.numeral_boxes, 0).astype(int):
        numerals[top:bottom, left:right] = True
    return Outcome(
        seed,
        screen.style,
        over_the_beam=bool((numerals & beam).any()),
        held=analysis.hold is not None,
        error=analysis.plan.mm_per_px and abs(analysis.plan.mm_per_px / screen.mm_per_px - 1),
        covered=covered[beam].mean(),
    )


def report(outcomes):
    def tally(label, test, among=outcomes):
        seeds = [each.seed for each in among if test(each)]
        print(f"{label}: {len(seeds)} of {len(among)}", seeds if 0 < len(seeds) < 25 else "")

    over = [each for each in outcomes if each.over_the_beam]
    tally("Held", lambda each: each.held)
    tally("Held, of those with numerals over the beam", lambda each: each.held, over)
    tally("Scale within 2%", lambda each: each.error is not None and each.error <= 0.02)
    tally("Scale wrong by over 5%", lambda each: (each.error or 0) > 0.05)
    tally("No scale", lambda each: each.error is None)
    print(f"Largest error: {max(each.error or 0 for each in outcomes):.2%}")
    covered = [each.covered for each in over if not each.held] or [0]
    print(f"Beam covered, of those not held: mean {np.mean(covered):.2%}, most {max(covered):.2%}")
    for trait in ("place", "marks", "numbering"):
        made = Counter(getattr(each.style, trait) for each in outcomes)
        unread = Counter(getattr(each.style, trait) for each in outcomes if each.error is None)
        print(f"No scale, by {trait}:", {kind: f"{unread[kind]}/{made[kind]}" for kind in made})


@click.command()
@click.option("--screens", default=300)
@click.option("--first-seed", default=70_000)
def main(screens, first_seed):
    pipeline, outcomes = Pipeline(threads=1), []
    pipeline.classifiers.clear()  # They have no say in anonymising.
    for seed in tqdm(range(first_seed, first_seed + screens), mininterval=10):
        with tempfile.TemporaryDirectory() as name:
            outcomes.append(measure(pipeline, seed, Path(name)))
    report(outcomes)


if __name__ == "__main__":
    main()

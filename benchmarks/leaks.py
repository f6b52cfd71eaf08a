"""Do planted names survive anonymising, and how much of the beam does?

Needs Tesseract with the eng, rus, ell, ara and chi_sim languages, and the Noto and DejaVu fonts.
"""

import difflib
import itertools
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import tqdm

from benchmarks.screen_cases import Case, make_case
from inference.anonymise.survey import stroke_map
from inference.media.readers import open_clip
from inference.outputs import CLIP
from inference.pipeline import Options, Pipeline


@dataclass(frozen=True)
class Outcome:
    case: Case
    held: bool
    read_before: bool
    read_after: bool
    ink_survives: bool
    kept: float
    extra: float
    marker_side: str | None

    @property
    def is_clean(self):
        return self.case.layout == "single" and not self.case.intrusion


def name_pictures(path, case):
    with open_clip(path) as source:
        frame = next(itertools.islice(source.frames(), case.name_frame, None))
    grey = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY)
    return [
        grey[max(top - 4, 0) : bottom + 4, max(left - 4, 0) : right + 4]
        for left, top, right, bottom in case.name_boxes
    ]


def tesseract_reads(picture, case):
    """Whether any four letters of the name in a row can be read, or two Chinese characters."""
    if np.ptp(picture) < 8:
        return False
    large = cv2.resize(picture, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC)
    on_white = 255 - large if large.mean() > np.median(large) else large
    text = subprocess.run(
        ["tesseract", "-", "-", "--psm", "7", "-l", case.language],
        input=cv2.imencode(".png", on_white)[1].tobytes(),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    ).stdout.decode()
    read, name = ("".join(filter(str.isalpha, each.casefold())) for each in (text, case.name))
    return difflib.SequenceMatcher(None, read, name).find_longest_match().size >= min(
        4, len(name) // 2
    )


def ink_survives(before, after):
    """A stricter test that needs no reading: is a fifth of the name's strokes still in place?"""
    strokes = stroke_map(before).astype(float)
    return bool(np.minimum(strokes, stroke_map(after)).sum() > 0.2 * strokes.sum())


def measure(pipeline, case, folder, keep_surround=False):
    analysis = pipeline.analyse(case.path, folder, Options(keep_surround))
    before, after = name_pictures(case.path, case), name_pictures(folder / CLIP, case)
    kept = analysis.plan.kept > 0
    return Outcome(
        case,
        held=analysis.hold is not None,
        read_before=tesseract_reads(before[-1], case),  # the one on the beam, if there is one
        read_after=any(tesseract_reads(picture, case) for picture in after),
        ink_survives=any(map(ink_survives, before, after)),
        kept=(kept & case.beam).sum() / case.beam.sum(),
        extra=(kept & ~case.beam).sum() / case.beam.sum(),
        marker_side=analysis.plan.marker and analysis.plan.marker.side,
    )


def report(outcomes):
    def tally(label, among, test):
        seeds = [each.case.seed for each in among if test(each)]
        print(f"{label}: {len(seeds)} of {len(among)}", seeds if 0 < len(seeds) < 25 else "")

    ok = [each for each in outcomes if not each.held]
    clean = [each for each in outcomes if each.is_clean]
    tally("Real clip as the beam", outcomes, lambda each: each.case.is_real)
    tally("Name read by Tesseract before", outcomes, lambda each: each.read_before)
    subtle = [each for each in outcomes if each.case.subtle]
    tally("Small or faint name read by Tesseract before", subtle, lambda each: each.read_before)
    in_beam = [each for each in outcomes if each.case.intrusion]
    tally("Not held, of screens with the name in the beam", in_beam, lambda each: not each.held)
    tally("Name read by Tesseract in an ok output", ok, lambda each: each.read_after)
    tally("Name's strokes left in an ok output", ok, lambda each: each.ink_survives)
    held = [each for each in outcomes if each.held]
    tally("Name read by Tesseract in a held output", held, lambda each: each.read_after)
    tally("Name's strokes left in a held output", held, lambda each: each.ink_survives)
    tally("Held, of one beam with no text in it", clean, lambda each: each.held)
    panels = [each for each in outcomes if each.case.layout != "single"]
    tally("Not held, of dual panels and M-mode", panels, lambda each: not each.held)
    tally("Under 99% of the beam kept", clean, lambda each: each.kept < 0.99)
    tally("Over 5% extra", clean, lambda each: each.extra > 0.05)
    marked = [each for each in clean if each.marker_side]
    tally(
        "Marker on the wrong side", marked, lambda each: each.marker_side != each.case.marker_side
    )
    for name in ("kept", "extra"):
        values = np.array([getattr(each, name) for each in clean])
        of_ok = values[[not each.held for each in clean]].mean()
        print(
            f"Beam {name}: mean {values.mean():.2%}, of ok {of_ok:.2%}, median {np.median(values):.2%}"
        )


@click.command()
@click.option("--screens", default=600)
@click.option("--first-seed", default=120_000)
@click.option("--keep-surround", is_flag=True)
def main(screens, first_seed, keep_surround):
    pipeline, outcomes = Pipeline(threads=1), []
    pipeline.classifiers.clear()  # They have no say in anonymising.
    for seed in tqdm(range(first_seed, first_seed + screens), mininterval=10):
        with tempfile.TemporaryDirectory() as name:
            outcomes.append(
                measure(pipeline, make_case(seed, Path(name)), Path(name), keep_surround)
            )
    report(outcomes)


if __name__ == "__main__":
    main()

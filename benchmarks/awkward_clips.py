"""Real lung put on a screen and then turned, filmed, zoomed or interrupted: is its beam found?"""

import itertools
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.real_data import listing
from benchmarks.screen_cases import write_video
from inference.anonymise.layout import find_layout
from inference.anonymise.shapes import outline_mask
from inference.anonymise.survey import survey_clip
from inference.media.readers import open_clip
from inference.media.readers.replay import replayed
from inference.simulator.camera import filmed

FRAMES, SIDE_PX = 20, 240


def on_screen(beam, zoom=1.0):
    side, screen = round(SIDE_PX * zoom), np.zeros((320, 400, 3), np.uint8)
    left = 200 - side // 2
    screen[50 : 50 + side, left : left + side] = cv2.resize(
        beam, (side, side), interpolation=cv2.INTER_AREA
    )
    return cv2.putText(screen, "Marbury, Quennell  ID 20", (8, 18), 0, 0.45, (235, 235, 235))


def layout_of(frames):
    with tempfile.TemporaryDirectory() as folder:
        options = {"crf": "18", "preset": "ultrafast"}
        write_video(path := Path(folder, "clip.mp4"), frames, options=options, fps=12)
        with open_clip(path) as opened:
            source = replayed(opened)
            return find_layout(survey_clip(source.frames()), source)


def lung_kept(layout, frames):
    if layout.outline is None:
        return "held"
    lit = np.median(frames, 0)[40:, :, 1] > 20
    kept = outline_mask(layout.outline, *layout.survey.size)[40:] > 0
    return "all kept" if kept[lit].mean() > 0.98 else "LUNG LOST"


def filming(screens, seed):
    def film(frames):
        return [cv2.resize(each, (400, 320)) for each in filmed(frames, seed, shake_px=seed % 3)]

    outline = layout_of(film(screens)).outline
    if outline is None:
        return "held"
    # The same camera sees a white beam and a black one, which shows where the beam is.
    white, black = (film([on_screen(np.full_like(screens[0], level))])[0] for level in (255, 0))
    beam_area = (cv2.absdiff(white, black).max(2) > 50).sum()
    return "cut out" if cv2.contourArea(np.float32(outline)) < 1.25 * beam_area else "TOO MUCH KEPT"


def outcomes(beams, seed):
    screens = [on_screen(each) for each in beams]
    for name, turns in ("upright", 0), ("upside down", 2), ("sideways", 1 + seed % 2 * 2):
        found = layout_of([np.rot90(each, -turns).copy() for each in screens[:6]])
        if found.outline is None or not found.turns_are_certain:
            yield name, "declined"
        else:
            yield name, "right way up" if found.turns == turns else "WRONG WAY UP"

    yield "filmed", filming(screens[:6], seed)

    found = layout_of([on_screen(each, 0.8) for each in beams[:13]] + screens[13:])
    yield "depth change", lung_kept(found, screens[13:])
    yield "depth change is noticed", "yes" if found.depth_changes else "NO"

    panel = cv2.GaussianBlur(screens[0], (0, 0), 10) // 2 + 25
    panel[80:240, 130:170] = 200
    for name, frame in ("mostly unlit", on_screen(beams[0] * 0)), ("mostly a menu", panel):
        found = layout_of([frame] * 30 + screens)
        yield name, "MISSED" if found.shows_beam[:30].any() else lung_kept(found, screens)


@click.command()
@click.option("--every", default=15, help="Take one real clip in this many.")
def main(every):
    counts = defaultdict(Counter)
    for seed, row in enumerate((listing("pocus") + listing("blues"))[::every]):
        with open_clip(Path(row["path"])) as source:
            beams = [each.pixels for each in itertools.islice(source.frames(), 2, FRAMES + 2)]
        for name, outcome in outcomes(beams, seed):
            counts[name][outcome] += 1
            if outcome.isupper():
                print(f"{row['file']}, {name}: {outcome.lower()}", flush=True)
    for name, count in counts.items():
        print(f"{name}: {dict(count)}")


if __name__ == "__main__":
    main()

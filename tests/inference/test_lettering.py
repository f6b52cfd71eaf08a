"""A box goes over lettering and barcodes, no larger than they are, and over nothing else."""

import numpy as np
import pytest
import zxingcpp
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from inference.anonymise import plan
from inference.anonymise.readouts import is_readout
from inference.anonymise.shapes import Box
from inference.anonymise.survey import survey_clip
from inference.anonymise.text import find_text
from inference.media.readers import Frame
from inference.outputs import CLIP
from inference.pipeline import Options
from inference.simulator import clutter
from inference.simulator.dice import Dice
from inference.simulator.words import font_file
from tests.media import NAME, lung_pictures, read_all, screen_frames, write_video

READOUTS = ["MI 0.7", "TIS 0.2  MI 1.1", "Gain 54", "12.0 cm", "C5-2", "28 Hz", "Lung", "TIs<0.1"]


@pytest.fixture
def search(pipeline):
    def find(pictures):
        frames = [Frame(each, index / 10, 0.1) for index, each in enumerate(pictures)]
        kept = np.full(pictures[0].shape[:2], 255, np.uint8)
        return find_text(pipeline._finder, survey_clip(frames), lambda: iter(frames), kept)

    return find


def lung(seed=3, probe="convex"):
    return lung_pictures(seed, probe=probe, aim=1)[1]


def rgb(pictures):
    return [np.dstack([each] * 3) for each in pictures]


def write(frames, text, at, size=14, ink=(240, 240, 240), font="DejaVu Sans"):
    """Write on each frame, and return the ink's box."""
    face = ImageFont.truetype(font_file(font), size)
    for frame in frames:
        draw = ImageDraw.Draw(image := Image.fromarray(frame))
        draw.text(at, text, ink, face)
        frame[:] = image
    left, top, right, bottom = map(round, draw.textbbox(at, text, face))
    return Box(left + 1, top, right - 1, bottom)


def is_hidden(box, covers, frame=0):
    hidden = np.zeros((2000, 2000), bool)
    for cover in covers:
        hidden[cover.box.slices] |= cover.applies_to(frame)
    return hidden[box.slices].all()


def cluttered(kind, seed):
    greys = lung(seed, "linear" if seed % 2 else "convex")
    if kind == "coarse speckle":
        dice = Dice(seed)
        return rgb(clutter.speckled(dice, each + 40.0 * (each > 0), 2.5, 2, 0.65) for each in greys)
    if kind == "bronchograms":
        return rgb(
            clutter.sharpened(clutter.with_specks(Dice(seed), each), 2, 1.5) for each in greys
        )
    if kind == "colour flow":
        return [clutter.with_flow(Dice(seed, index // 5), each) for index, each in enumerate(greys)]
    frames = rgb(greys)
    for index, frame in enumerate(frames):
        if kind == "calipers":
            clutter.draw_calipers(Dice(seed), frame, np.array([(30, 60), (120, 72)]), (255, 255, 0))
        elif kind == "ecg":
            clutter.draw_ecg(Dice(seed), frame, 170, (0, 230, 60), sweep=9 * index)
        else:
            for top in range(8, 190, 12 + 6 * seed):
                frame[top : top + 4 + 2 * seed, 100:112] = plan.COVER_COLOUR
    return frames


@pytest.mark.parametrize("seed", [3, 4])
@pytest.mark.parametrize(
    "kind", ["coarse speckle", "bronchograms", "colour flow", "calipers", "ecg", "our own boxes"]
)
def test_what_is_not_lettering_gets_no_box(search, kind, seed):
    found = search(cluttered(kind, seed))
    assert found.covers == found.readouts == []


@pytest.mark.parametrize("kind", ["coarse speckle", "bronchograms", "ecg"])
def test_a_brief_name_among_clutter_gets_a_box_of_its_own_size(search, kind):
    frames = cluttered(kind, 4)
    name = write(frames[6:9], NAME, (60, 130), font="DejaVu Sans:bold")
    covers = search(frames).covers
    assert all(is_hidden(name, covers, index) for index in (6, 7, 8))
    assert all(name.grown(16, 10).contains(cover.box) for cover in covers)
    assert not any(cover.applies_to(0) for cover in covers)


@pytest.mark.parametrize(
    ("text", "size", "ink", "font"),
    [
        ("Ng", 11, 255, "DejaVu Sans"),
        ("李明", 12, 255, "Noto Sans CJK SC"),
        ("55019283", 9, 200, "DejaVu Sans Mono"),
        ("سلمى عبد الرحمن", 15, 95, "Noto Naskh Arabic"),
        ("Remy", 70, 255, "Noto Serif"),
    ],
)
def test_short_small_faint_and_large_names_are_found_on_a_few_frames(search, text, size, ink, font):
    frames = rgb(each // 3 for each in lung())
    name = write(frames[4:7], text, (50, 95), size, (ink,) * 3, font)
    assert is_hidden(name, search(frames).covers, 5)


def test_a_name_of_two_thin_letters_is_found(search):
    frames = rgb(each // 3 for each in lung())
    name = write(frames, "Li", (120, 95), 18)
    assert is_hidden(name, search(frames).covers)


def test_a_yellow_name_on_white_tissue_is_found(search):
    frames = rgb(255 - each // 12 for each in lung())
    name = write(frames, "سلمى عبد الرحمن", (60, 90), 16, (250, 230, 60), "Noto Sans Arabic")
    assert is_hidden(name, search(frames).covers, 7)


def test_a_sliding_name_is_covered_wherever_it_is(search):
    frames = rgb(lung())
    places = {index: write([frames[index]], NAME, (60, 11 * index)) for index in range(7, 13)}
    covers = search(frames).covers
    assert all(is_hidden(name, covers, index) for index, name in places.items())


def stamp(frames, form, left, top, turns=0):
    code = zxingcpp.create_barcode("MARBURY 5501", getattr(zxingcpp.BarcodeFormat, form))
    picture = np.array(zxingcpp.write_barcode_to_image(code, scale=1 if form == "Code128" else 2))
    picture = np.rot90(picture, turns)
    for frame in frames:
        frame[top : top + len(picture), left : left + picture.shape[1]] = picture[..., None]


@pytest.mark.parametrize(
    ("form", "turns", "shown"),
    [
        ("QRCode", 0, slice(None)),
        ("QRCode", 0, slice(7, 8)),
        ("DataMatrix", 0, slice(7, 8)),
        ("Code128", 0, slice(7, 8)),
        ("Code128", 1, slice(5, 11)),
    ],
)
def test_a_barcode_counts_as_text(search, form, turns, shown):
    frames = rgb(lung())
    stamp(frames[shown], form, 30, 6, turns)
    assert zxingcpp.read_barcodes(frames[7])
    for cover in search(frames).covers:
        if cover.applies_to(7):
            frames[7][cover.box.slices] = plan.COVER_COLOUR
    lines = [*frames[7], *frames[7].transpose(1, 0, 2)]
    pictures = [frames[7], *(np.stack([line] * 8) for line in lines)]
    assert not any(map(zxingcpp.read_barcodes, pictures))


def analysed(pipeline, frames, folder, **options):
    path = write_video(folder / "in.mp4", frames, fps=10, crf="18", preset="veryfast")
    return pipeline.analyse(path, folder, Options(**options))


def test_a_kept_surround_loses_its_barcode(pipeline, tmp_path):
    _, frames = screen_frames()
    stamp(frames, "QRCode", 10, 400)
    analysed(pipeline, frames, tmp_path, keep_surround=True)
    assert zxingcpp.read_barcodes(read_all(tmp_path / "in.mp4")[0].pixels)
    assert not zxingcpp.read_barcodes(read_all(tmp_path / CLIP)[0].pixels)


def test_readouts_over_the_beam_are_covered_and_the_clip_is_not_held(pipeline, tmp_path):
    _, frames = screen_frames()
    boxes = [
        write(frames, "MI 0.7\nTIS 0.2\nLung", (340, 230)),
        write(frames[5:9], "Gain 54", (240, 200)),
    ]
    analysis = analysed(pipeline, frames, tmp_path)
    assert analysis.hold is None
    assert is_hidden(boxes[1], analysis.plan.covers, 6)
    assert read_all(tmp_path / CLIP)[6].pixels[boxes[0].slices].min(2).max() < 170


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("MI 0.7  Marbury", "DejaVu Sans"),
        ("MI 0.7\nMei Lung\nTIS 0.2", "DejaVu Sans"),
        ("MI 0.7 سلمى", "DejaVu Sans"),
        ("MI 0.7\nسلمى\nTIS 0.2", "DejaVu Sans"),
        ("Gain 54 李明", "Noto Sans CJK SC"),
    ],
)
def test_a_name_beside_a_readout_still_holds(search, text, font):
    frames = rgb(lung()[:1])
    write(frames, text, (70, 100), font=font)
    assert search(frames).covers


@pytest.mark.parametrize("text", READOUTS)
def test_a_readout_passes_only_if_surely_read(text):
    assert is_readout(text, 0.99)
    assert not is_readout(text, 0.6)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Mi",
        "MI",
        "Gain",
        "Dr Lung",
        "Mi Lung",
        "45",
        "180 cm",
        "MI 5501",
        "DR 1 2",
        "9.3.51",
        "L3",
    ],
)
def test_what_could_be_a_patients_is_no_readout(text):
    assert not is_readout(text, 1)


@given(
    st.lists(st.sampled_from(READOUTS), max_size=3),
    st.from_regex(
        r"[A-Z][a-z]{4,9}|[0-9]{1,10}|[A-Z]{2}[0-9]{4,8}|19\d\d-\d\d-\d\d", fullmatch=True
    ),
    st.integers(0, 3),
)
def test_no_name_or_number_passes_among_readouts(readouts, private, place):
    readouts.insert(place, private)
    assert not is_readout(" ".join(readouts), 1)

"""The beam in awkward clips: filmed, turned, zoomed, unlit, or partly under a phone's menu."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from inference.anonymise import layout
from inference.anonymise.framing import Framing
from inference.anonymise.marker import find_marker
from inference.anonymise.plan import NO_SINGLE_BEAM, Repair
from inference.anonymise.shapes import outline_mask
from inference.anonymise.survey import survey_clip
from inference.media.readers import Frame, Source
from inference.outputs import POSTER
from inference.pipeline import Options
from inference.simulator.camera import filmed
from inference.simulator.probe import PROBES
from inference.tasks import TASKS
from tests.media import lung_pictures, screen_frames, write_video

FPS = 10


def layout_of(pictures):
    source = Source(lambda: (Frame(each, at / FPS, 1 / FPS) for at, each in enumerate(pictures)))
    return layout.find_layout(survey_clip(source.frames()), source)


def share_kept(found, beam):
    return (outline_mask(found.outline, *beam.shape[::-1])[beam] > 0).mean()


def on_black(picture, zoom=1.0):
    """Hung from the same point at any zoom, as a scanner does when its depth is changed."""
    small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    screen, left = np.zeros((280, 440), np.uint8), 220 - small.shape[1] // 2
    screen[50 : 50 + len(small), left : left + small.shape[1]] = small
    return np.dstack([screen] * 3)


def menu(kind, last):
    height, width, _ = last.shape
    if kind == "wallpaper":
        blotches = np.random.default_rng(0).integers(20, 255, (height // 6, width // 6, 3))
        return cv2.resize(blotches.astype(np.uint8), (width, height))
    if kind == "sheet":
        return np.vstack([last[: height // 3], np.full_like(last[height // 3 :], 235)])
    panel = cv2.GaussianBlur(last, (0, 0), 12) // 2 + 30 if kind == "frosted" else last * 0
    for left in range(width // 4, width * 3 // 4, 70):
        panel[height // 4 : height * 3 // 4, left : left + 25] = 190
    return panel


@pytest.fixture
def analyse(pipeline, tmp_path):
    def run(frames, **options):
        if len(frames) == 1:
            Image.fromarray(frames[0]).save(path := tmp_path / "in.jpg", quality=90)
        else:
            path = write_video(tmp_path / "in.mp4", frames, fps=FPS, crf="18", preset="veryfast")
        return pipeline.analyse(path, tmp_path, Options(**options))

    return run


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize(("count", "shake_px"), [(1, 0), (8, 0), (8, 3)])
def test_a_filmed_screen_is_never_taken_whole_as_the_beam(probe, count, shake_px):
    screens = screen_frames(probe=probe)[1][:count]
    for seed in range(2):
        assert layout_of(list(filmed(screens, seed, shake_px))).outline is None


def test_a_photograph_is_held_and_declined_until_a_person_outlines_its_beam(analyse):
    screen, frames = screen_frames(aim=3)
    glare = np.linspace(8, 24, 640)[:, None] + np.random.default_rng(0).normal(0, 2, (480, 640, 1))
    shot = np.clip(frames[0] + glare, 0, 255).astype(np.uint8)
    summary = analyse([shot]).summary()
    assert (summary["reason"], summary["abstained"]) == (NO_SINGLE_BEAM, "layout")
    assert "photograph" in summary["advice"]
    hull = cv2.convexHull(cv2.findNonZero(screen.beam.astype(np.uint8))).reshape(-1, 2)
    repaired = analyse([shot], repair=Repair(tuple(map(tuple, hull))))
    assert repaired.summary()["b_lines"]["grade"] > 0


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize("count", [1, 15])
@pytest.mark.parametrize("turns", range(4))
def test_a_turned_picture_is_known_and_all_its_lung_is_kept(probe, count, turns):
    screen, frames = screen_frames(probe=probe)
    found = layout_of([np.rot90(each, -turns).copy() for each in frames[:count]])
    assert (found.turns, found.turns_are_certain) == (turns, True)
    assert share_kept(found, np.rot90(screen.beam, -turns)) > 0.99


def test_a_sideways_clip_is_graded_as_the_upright_one_with_its_heatmap_in_place(analyse, tmp_path):
    frames = screen_frames(aim=3)[1]
    upright = analyse(frames).summary()
    expected = np.rot90(np.load(tmp_path / TASKS["b_lines"].heatmaps_file), 1, (1, 2))
    turned = analyse([np.rot90(each).copy() for each in frames]).summary()
    assert turned["b_lines"]["grade"] == upright["b_lines"]["grade"] > 0
    assert (turned["turns"], turned["size"], turned["marker_side"]) == (3, [480, 640], None)
    heatmaps = np.load(tmp_path / TASKS["b_lines"].heatmaps_file)
    assert np.corrcoef(heatmaps.ravel(), expected.ravel())[0, 1] > 0.9


def test_a_picture_whose_way_up_is_in_doubt_is_declined_for_that(analyse, monkeypatch):
    unsure = Framing(np.array([0.01, 0.24, 0.7, 0.05]), photograph=0)
    monkeypatch.setattr(layout, "judge_framing", lambda pictures: unsure)
    summary = analyse([screen_frames()[1][0][::-1]]).summary()
    assert (summary["abstained"], summary["b_lines"]["grade"]) == ("orientation", None)
    assert "upside down" in summary["advice"]


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize(
    "zooms",
    [
        [0.75] * 22 + [1] * 8,
        [1] * 22 + [0.75] * 8,
        [0.8] * 12 + [1] * 6 + [0.8] * 12,
        [0.7] * 14 + [0.8, 0.9] + [1] * 14,
    ],
)
def test_all_the_lung_is_kept_at_every_depth(probe, zooms):
    beam, pictures = lung_pictures(count=30, probe=probe)
    found = layout_of([on_black(*each) for each in zip(pictures, zooms, strict=True)])
    assert found.depth_changes and found.shows_beam.all()
    for zoom in min(zooms), max(zooms):
        assert share_kept(found, on_black(beam * np.uint8(255), zoom)[..., 0] > 127) > 0.99


def test_a_clip_whose_depth_changes_has_no_scale(analyse):
    pictures = lung_pictures(count=30)[1]
    assert analyse([on_black(each) for each in pictures], mm_per_px=0.3).plan.mm_per_px == 0.3
    frames = [on_black(each, 0.8 if at < 18 else 1) for at, each in enumerate(pictures)]
    summary = analyse(frames, mm_per_px=0.3).summary()
    assert (summary["status"], summary["depth_changes"], summary["mm_per_px"]) == ("ok", True, None)


@pytest.mark.parametrize("probe", PROBES)
@pytest.mark.parametrize("unlit", ["black", "in_air"])
def test_all_the_lung_is_kept_when_most_frames_are_unlit(probe, unlit):
    beam, pictures = lung_pictures(probe=probe)
    air = lung_pictures(kind="no_contact", probe=probe)[1]
    dark = air * 3 if unlit == "in_air" else [np.zeros_like(pictures[0])] * 45
    found = layout_of([on_black(each) for each in [*dark, *pictures]])
    assert found.shows_beam.tolist() == [False] * 45 + [True] * 15
    assert share_kept(found, on_black(beam * np.uint8(255))[..., 0] > 127) > 0.99


@pytest.mark.parametrize("kind", ["frosted", "dark", "sheet", "wallpaper"])
@pytest.mark.parametrize(("before", "after"), [(0, 6), (25, 0), (2, 2)])
def test_a_menu_is_told_from_the_beam(kind, before, after):
    screen, frames = screen_frames()
    panel = menu(kind, frames[-1])
    found = layout_of([panel] * before + frames + [panel] * after)
    assert found.shows_beam.tolist() == [False] * before + [True] * 15 + [False] * after
    assert share_kept(found, screen.beam) > 0.99 and not found.depth_changes


def test_a_bright_menu_that_slides_in_is_not_taken_for_the_scan():
    frames = screen_frames(count=30)[1]
    paper = menu("wallpaper", frames[-1])
    sliding = [np.vstack([frames[-1][:top], paper[: 480 - top]]) for top in range(160, -1, -32)]
    found = layout_of(frames + sliding + [paper] * 10)
    assert found.shows_beam.tolist() == [True] * 30 + [False] * 16
    assert found.outline is not None


def test_a_frozen_end_and_repeated_frames_still_show_the_beam():
    frames = screen_frames()[1]
    assert layout_of(
        [each for each in frames for _ in range(2)] + frames[-1:] * 20
    ).shows_beam.all()


def test_a_menu_decides_nothing(analyse, tmp_path):
    frames = screen_frames()[1]
    alone, poster = analyse(frames).summary(), cv2.imread(tmp_path / POSTER)
    summary = analyse([menu("frosted", frames[0])] * 20 + frames).summary()
    assert (summary["no_beam"], summary["abstained"], summary["frames"]) == ([[0, 19]], None, 35)
    for task in "view", "b_lines":
        assert min(summary[task]["key_frame"], *summary[task]["span"]) >= 20
        assert not np.load(tmp_path / TASKS[task].heatmaps_file)[:20].any()
    assert summary["b_lines"]["probability"] == pytest.approx(
        alone["b_lines"]["probability"], abs=0.05
    )
    shown = cv2.resize(cv2.imread(tmp_path / POSTER), poster.shape[1::-1])
    assert cv2.absdiff(shown, poster).mean() < 4


def test_a_glimpse_of_lung_between_menus_is_too_short(analyse):
    frames = screen_frames()[1]
    assert (
        analyse(frames[:6] + [menu("frosted", frames[5])] * 14).predictions.abstained == "too_short"
    )


@settings(max_examples=25)
@given(st.integers(11, 20), st.integers(0, 150), st.integers(2, 26), st.booleans())
def test_lettering_is_no_orientation_marker(size, left, top, is_mirrored):
    image = Image.fromarray(on_black(lung_pictures()[1][0]))
    words = "Dr Wu  ID 20  Gn 5  HR 68  L 2  OB  No 9"
    ImageDraw.Draw(image).text((left, top), words, "white", ImageFont.load_default(size))
    found = layout_of([np.array(image)[:, :: -1 if is_mirrored else 1].copy()])
    assert find_marker(found.echoes, found.outline) is None

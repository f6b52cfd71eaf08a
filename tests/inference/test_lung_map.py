"""From the map's masks to outlines, counts and findings."""

import csv
import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.anonymise.fan import Fan
from inference.anonymise.geometry import Geometry
from inference.anonymise.shapes import Box
from inference.media.readers import Frame
from inference.tasks.lung_map.counting import count_and_coverage, worst_frame
from inference.tasks.lung_map.rays import DEPTHS, RAYS, Rays
from inference.tasks.predicting import Predicting
from inference.tasks.scales import coverage_grade
from inference.tasks.timeline import timeline_columns
from tests.painted_map import painted, scripted_classifier, scripted_map

SIZE, FPS = (400, 400), 20
SQUARE = Box(40, 60, 360, 380)  # Five pixels to each of a mask's.
NOISE = np.random.default_rng(0).integers(0, 200, (7, *SIZE, 1), np.uint8).repeat(3, -1)


def geometry(outline=SQUARE.corners, frames=24, turns=0, unlit=()):
    shows_beam = ~np.isin(np.arange(frames), unlit)
    return Geometry(SIZE, outline, Box.around(outline), True, turns, True, shows_beam)


def read(lung_map, grades=(0.02, 0.02, 0.02, 0.94), *, own=False, where=None, **options):
    where = where or geometry()
    models = {
        "view": scripted_classifier("view", options.get("view", [0.95, 0.05])),
        "b_lines": scripted_classifier("b_lines", grades, "ours-1" if own else None),
        "lung_map": lung_map,
    }
    with ThreadPoolExecutor(1) as pool:
        predicting = Predicting(models, where, pool, options.get("mm_per_px"))
        for index in range(count := len(where.shows_beam)):
            predicting.add(Frame(NOISE[index % 7], index / FPS, 1 / FPS))
        return predicting.finish(count / FPS if count > 1 else 0)


def outlines(predictions):
    return list(predictions.by_task["lung_map"].outlines(predictions.summaries))


def bounds(polyline):
    return [*np.min(polyline, 0), *np.max(polyline, 0)]


def rays_of(text):
    return np.array([each != " " for each in text]), np.array([each == "|" for each in text])


@pytest.mark.parametrize(
    ("fan", "count"),
    [
        ("--------------------    ----------------", 0),
        ("--|---||----|-------    ---|--------|---", 3),
        ("--|-----------------    ||||||||||||||||", 10),
        ("||||||||||----------    ----------------", 5),
        ("|| -------------------------------------", 1),  # A sliver at the edge is no white lung.
    ],
)
def test_the_count_is_the_most_in_one_rib_space(fan, count):
    covered = fan.count("|") / len(fan.replace(" ", ""))
    assert count_and_coverage(*rays_of(fan)) == (count, pytest.approx(covered))


@given(st.text(" -|", min_size=1, max_size=100))
def test_count_and_coverage_are_nothing_together_and_ignore_a_mirror(fan):
    count, coverage = count_and_coverage(*rays_of(fan))
    assert 0 <= count <= 10 and 0 <= coverage <= 1 and (count == 0) == (coverage == 0)
    assert count_and_coverage(*rays_of(fan[::-1]))[1] == coverage
    assert abs(count_and_coverage(*rays_of(fan[::-1]))[0] - count) <= 1


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_flicker_does_not_decide_but_half_a_second_does(fps):
    times_s = np.arange(3 * fps) / fps
    values = np.where((times_s >= 2) & (times_s < 2.5), 4, 1)
    values[fps : fps + fps // 10] = 9
    assert values[worst_frame(values, times_s)] == 4


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("bounds", [(0, 0, 400, 400), (70, 50, 340, 330)])
def test_rays_are_the_fan_s_own_however_it_is_cut_or_turned(turns, bounds):
    fan = Fan((200, -60), 0.45, 110, 440, bounds)
    outline = fan.outline()
    for _ in range(turns):  # clockwise, so that as many turns back bring it upright
        outline = np.column_stack([400 - outline[:, 1], outline[:, 0]])
    rays = Rays(geometry(outline, turns=turns), 64)
    for ray in (20, RAYS // 2, 70):
        x, y = (rays.pixels(np.array([30, DEPTHS // 2 + 10]), np.array([ray, ray])) + 0.5).T
        for _ in range(turns):
            x, y = y, 400 - x
        across, reach = fan.polar(x, y)
        assert across[0] == pytest.approx(across[1], abs=0.01) and reach[1] > reach[0] + 50


def test_b_lines_spread_in_a_rectangle_that_was_cut_from_a_fan():
    masks, (y, x) = painted(), np.indices((64, 64))
    masks[1] = 255 * 0.5 ** (((np.abs(x - 31.5) / (y + 38) - 0.25) / 0.03) ** 2) * (y >= 16)
    left, right = map(bounds, outlines(read(scripted_map(masks, b_lines=0.9)))[0]["b_lines"])
    assert (left[0], right[2]) == pytest.approx((58, 342), abs=10)  # at the deep end


def test_outlines_lie_on_the_source_s_pixels_and_fluid_has_a_depth(tmp_path):
    masks = painted([(20, 23), (40, 43)], effusion=True, consolidation=True)
    found = read(scripted_map(masks, b_lines=0.9, effusion=0.9, consolidation=0.4), mm_per_px=0.5)
    found.write(tmp_path)
    frames = json.loads((tmp_path / "outlines.json").read_text())["frames"]
    assert len(frames) == 24 and all(frame == frames[0] for frame in frames)
    expected = {
        "pleural_line": [[100, 140, 300, 140]],
        "b_lines": [[140, 140, 155, 380], [240, 140, 255, 380]],
        "effusion": [[140, 180, 200, 260]],
        "consolidation": [[220, 200, 270, 280]],
    }
    for name, boxes in expected.items():
        assert np.abs(np.array(list(map(bounds, frames[0][name]))) - boxes).max() <= 4, name
    findings = found.summaries["lung_map"]["findings"]
    assert (findings["effusion"]["present"], findings["consolidation"]["present"]) == (True, None)
    assert findings["effusion"]["depth_mm"] == pytest.approx(40, abs=2)
    with (tmp_path / "frames.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == timeline_columns() and float(rows[3]["b_line_count"]) == 2


def test_a_turned_still_is_outlined_as_it_was_sent_and_no_scale_is_guessed():
    found = read(scripted_map(effusion=0.9), where=geometry(frames=1, turns=1))
    (frame,) = outlines(found)  # The probe is on the right.
    assert np.abs(np.array(bounds(frame["effusion"][0])) - [160, 160, 240, 220]).max() <= 4
    fluid = found.summaries["lung_map"]["findings"]["effusion"]
    assert fluid["present"] and fluid["depth_line"] and fluid["depth_mm"] is None


def test_a_mask_that_flickers_is_steadied_and_an_unlit_frame_has_none():
    def masks(frame):
        return painted(effusion=frame != 8, consolidation=frame == 8)

    lung_map = scripted_map(masks, effusion=0.9, consolidation=0.9)
    frames = outlines(read(lung_map, where=geometry(frames=30, unlit=[20])))
    assert [len(frame["effusion"]) for frame in frames] == [1] * 20 + [0] + [1] * 9
    assert sum(bool(frame["consolidation"]) for frame in frames) <= 1
    assert not any(frames[20].values())


def test_nothing_is_drawn_that_is_not_said(tmp_path):
    masks = painted([(20, 30)], effusion=True, consolidation=True)
    base = read(scripted_map(masks, consolidation=0.9), view=[0.05, 0.95])
    assert base.summaries["b_lines"]["count"] is None
    base.write(tmp_path)
    rows = csv.DictReader((tmp_path / "frames.csv").read_text().splitlines())
    assert {(row["b_line_count"], row["b_line_coverage"]) for row in rows} == {("", "")}
    assert {name for name, lines in outlines(base)[0].items() if lines} == {
        "pleural_line",
        "consolidation",
    }


@pytest.mark.parametrize(
    ("probability", "is_beam", "present"),
    [(0.9, True, True), (0.4, True, None), (0.9, False, None)],
)
def test_a_clip_that_is_only_too_short_is_still_flagged_but_never_cleared(
    probability, is_beam, present
):
    where = replace(geometry(frames=5), is_beam=is_beam)
    short = read(scripted_map(consolidation=probability), where=where)
    assert "too_short" in short.reasons_to_abstain and short.summaries["b_lines"]["grade"] is None
    findings = short.summaries["lung_map"]["findings"]
    assert (findings["consolidation"]["present"], findings["effusion"]["present"]) == (
        present,
        None,
    )
    drawn = {name for name, lines in outlines(short)[0].items() if lines}
    assert drawn == ({"pleural_line", "consolidation"} if present else set())


SOME, FEW, NONE = (0.02, 0.02, 0.02, 0.94), (0.02, 0.94, 0.02, 0.02), (0.94, 0.02, 0.02, 0.02)


@pytest.mark.parametrize(
    ("grades", "own", "masks", "says", "grade", "count", "why"),
    [
        (SOME, False, painted([(20, 36)]), 0.9, 2, 4, None),
        (SOME, False, painted([(20, 23)]), 0.9, 1, 1, None),
        ((0.49, 0.01, 0.01, 0.49), False, painted([(20, 23)]), 0.9, 1, 1, "near_threshold"),
        (SOME, False, painted([(20, 23)], level=0.15), 0.9, 1, 1, "models_disagree"),
        (SOME, False, painted(), 0.1, 3, None, "models_disagree"),
        (NONE, False, painted(), 0.1, 0, 0, None),
        (NONE, False, painted([(20, 36)]), 0.9, 0, 0, "models_disagree"),
        (FEW, True, painted([(20, 23)]), 0.9, 1, 1, None),
        (SOME, True, painted([(20, 23)]), 0.9, 3, 1, "models_disagree"),
    ],
)
def test_grade_count_and_outline_tell_one_story(grades, own, masks, says, grade, count, why):
    found = read(scripted_map(masks, b_lines=says), grades, own=own)
    told = found.summaries["b_lines"]
    assert (told["grade"], told["count"], told["why_unsure"]) == (grade, count, why)
    assert told["unsure"] == bool(why) and bool(outlines(found)[0]["b_lines"]) == bool(count)
    assert told["unsure"] or coverage_grade(told["coverage"]) == grade


@pytest.mark.parametrize("frames", [1, 24])
def test_a_map_that_fails_leaves_the_classifier_s_grade(tmp_path, frames):
    found = read(scripted_map(painted()[:2]), where=geometry(frames=frames))
    found.write(tmp_path)
    told = found.summary()
    assert (told["lung_map"], told["b_lines"]["grade"], told["b_lines"]["count"]) == (None, 3, None)
    assert not (tmp_path / "outlines.json").exists()


def test_a_long_clip_s_masks_are_not_held():
    def peak(frames):
        lung_map, where = scripted_map(effusion=0.9), geometry(frames=frames)
        tracemalloc.start()
        try:
            read(lung_map, where=where)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert (peak(500) - peak(200)) / 300 < painted().nbytes / 5

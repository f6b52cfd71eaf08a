import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from pydicom import Dataset

from inference.anonymise.guides import INK
from inference.anonymise.plan import COVER_COLOUR
from inference.outputs import CLIP
from inference.simulator.clips import SimulatedClip
from inference.simulator.rulers import RulerScreen, RulerStyle
from inference.simulator.screens import Lettering
from tests.media import NAME, dicom, lung_pictures, read_all, saved, write_video

OVER_THE_FAN = RulerStyle("cut_fan", "dashes", "cm", 12, 1)


def ruled(style, probe="convex", count=1, seed=3):
    geometry = SimulatedClip(3, probe=probe).probe
    screen = RulerScreen(seed, geometry, Lettering(NAME), style, size=(640, 560))
    return screen, list(screen.frames(lung_pictures(probe=probe)[1][:count]))


def analysed(pipeline, frames, folder):
    return pipeline.analyse(write_video(folder / "in.mp4", frames, fps=10, crf="18"), folder)


def lettered(picture, words):
    image = Image.fromarray(picture)
    for text, at in words:
        ImageDraw.Draw(image).text(at, text, "white", ImageFont.load_default(16), anchor="rm")
    return np.array(image)


@pytest.mark.parametrize(
    ("probe", "style"),
    [
        ("convex", OVER_THE_FAN),
        ("convex", RulerStyle("over_fan", "spine", "unit_last", 15, -1)),
        ("convex", RulerStyle("screen_edge", "dots", "stated", 11, 1)),
        ("convex", RulerStyle("beside", "none", "cm", 16, 1)),
        ("phased", RulerStyle("fan_edge", "dots", "cm", 16, -1)),
        ("linear", RulerStyle("over_fan", "dashes", "decimal", 4.5, 1)),
        ("linear", RulerStyle("beside", "dashes", "mm", 4, -1)),
    ],
)
def test_a_ruler_gives_the_scale_and_no_hold(pipeline, tmp_path, probe, style):
    screen, frames = ruled(style, probe, count=3)
    analysis = analysed(pipeline, frames, tmp_path)
    assert analysis.summary()["mm_per_px"] == pytest.approx(screen.mm_per_px, rel=0.02)
    assert analysis.hold is None


def test_a_ruler_over_the_fan_is_covered_tightly_and_redrawn(pipeline, tmp_path):
    screen, frames = ruled(RulerStyle("over_fan", "spine", "cm", 5, 1), "linear")
    plan = analysed(pipeline, frames, tmp_path).plan
    clean = plan.apply(0, frames[0])
    is_covered = (clean == COVER_COLOUR).all(2)
    is_ruler = next(screen.frames([np.zeros((8, 8), np.uint8)])).max(2) > 100
    assert is_covered[is_ruler & (plan.kept > 0)].mean() > 0.9  # The rest is its focus mark.
    assert is_covered.sum() < 0.02 * np.count_nonzero(plan.kept)
    rows = np.flatnonzero((clean == INK).all(2)[:, plan.box.right :].any(1))
    assert np.diff(rows)[np.diff(rows) > 3] == pytest.approx(10 / screen.mm_per_px, abs=2)
    assert read_all(tmp_path / CLIP)[0].pixels[rows[1], plan.box.right :].max() > 100


@pytest.mark.parametrize("text", ["Marbury", "55019283", "Bed 4", "71"])
def test_other_lettering_beside_a_ruler_still_holds(pipeline, tmp_path, text):
    screen, (frame,) = ruled(RulerStyle("over_fan", "dashes", "cm", 4, 1), "linear")
    (left, top, _, _), (_, _, _, bottom) = screen.numeral_boxes[-2:]
    frame = lettered(frame, [(text, (left + 6, (top + bottom) / 2))])
    assert analysed(pipeline, [frame], tmp_path).hold


def with_own_ruler(numerals, probe="convex", more=()):
    """Thirteen ticks from the skin to the foot, with a numeral beside every fourth."""
    screen, (frame,) = ruled(RulerStyle("beside", "none", "no_ticks", 1, 1), probe)
    beam = screen.placed(lung_pictures(probe=probe)[0].astype(np.uint8)) > 0
    frame, rows = frame * beam[..., None], np.flatnonzero(beam[:, 320])
    ticks = np.linspace(rows[0], rows[-1], 13).round().astype(int)
    frame[ticks, 625:634] = frame[ticks + 1, 625:634] = 255
    words = [(text, (620, y)) for text, y in zip(numerals, ticks[4::4], strict=False)]
    return lettered(frame, [*words, *more]), np.ptp(ticks)


@pytest.mark.parametrize(
    ("probe", "numerals", "stated", "depth_mm"),
    [
        ("convex", ("4", "8", "12"), "", 120),
        ("convex", ("40", "80", "120"), "", 120),
        ("linear", ("10", "20", "30"), "", 30),
        ("convex", ("10", "20", "30"), "", None),  # a small probe's millimetres, or centimetres
        ("convex", ("10", "20", "30"), "30 cm", 300),
        ("convex", ("19", "51", "03"), "", None),
        ("convex", (), "", None),
        ("convex", (), "12 cm", 120),
        ("convex", (), "17 cm", None),  # No round step makes twelve ticks that deep.
        ("convex", (), "+ 12.0 cm", None),  # calipers
    ],
)
def test_no_scale_rather_than_a_doubtful_one(pipeline, tmp_path, probe, numerals, stated, depth_mm):
    frame, depth_px = with_own_ruler(numerals, probe, [(stated, (100, 20))])
    expected = depth_mm and pytest.approx(depth_mm / depth_px, rel=0.02)
    assert analysed(pipeline, [frame], tmp_path).plan.mm_per_px == expected


@pytest.mark.parametrize("fades", [False, True])
def test_a_stated_depth_alone_needs_a_beam_that_is_lit_to_its_end(pipeline, tmp_path, fades):
    screen, _ = ruled(RulerStyle("beside", "none", "no_ticks", 5, 1), "linear")
    picture = lung_pictures(probe="linear")[1][0] // 2 + 40
    gain = np.linspace(2, -0.5, len(picture)).clip(0, 1)[:, None] if fades else 1
    frames = list(screen.frames([(picture * gain).astype(np.uint8)]))
    expected = None if fades else pytest.approx(screen.mm_per_px, rel=0.02)
    assert analysed(pipeline, frames, tmp_path).plan.mm_per_px == expected


def test_a_ruler_that_changes_gives_no_scale(pipeline, tmp_path):
    before, after = (
        ruled(RulerStyle("screen_edge", "dashes", "cm", depth_cm, 1), "phased", count=12)[1]
        for depth_cm in (14, 17)
    )
    assert analysed(pipeline, before, tmp_path).plan.mm_per_px
    assert analysed(pipeline, before[:9] + after[9:], tmp_path).plan.mm_per_px is None


def test_dicom_spacing_wins(pipeline, tmp_path):
    region = Dataset()
    region.RegionSpatialFormat, region.PhysicalUnitsYDirection = 1, 3
    region.PhysicalDeltaX = region.PhysicalDeltaY = 0.05
    data = dicom(ruled(OVER_THE_FAN, count=2)[1], SequenceOfUltrasoundRegions=[region])
    analysis = pipeline.analyse(saved(data, tmp_path / "in.dcm"), tmp_path)
    assert (analysis.plan.mm_per_px, analysis.hold) == (pytest.approx(0.5), None)

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from inference.anonymise import check, plan
from inference.anonymise.shapes import Box
from inference.anonymise.text import FoundText
from inference.anonymise.words import find_words
from inference.outputs import CLIP
from inference.pipeline import Options
from inference.simulator.words import font_file
from tests.media import (
    NAME,
    clip_bytes,
    dicom,
    lung_pictures,
    read_all,
    saved,
    screen_frames,
    write_video,
)


@pytest.fixture
def run(pipeline, tmp_path):
    def analyse(frames, **options):
        if len(frames) == 1:
            Image.fromarray(frames[0]).save(path := tmp_path / "in.png")
        else:
            path = write_video(tmp_path / "in.mp4", frames, fps=10, crf="18", preset="veryfast")
        analysis = pipeline.analyse(path, tmp_path, Options(**options))
        return analysis, [frame.pixels for frame in read_all(tmp_path / CLIP)]

    return analyse


def part(picture, box):
    return picture[Box(*box).slices].astype(int)


def is_covered(picture, box):
    return np.abs(part(picture, box) - plan.COVER_COLOUR).max() < 14


@pytest.mark.parametrize("probe", ["convex", "phased", "linear"])
@pytest.mark.parametrize("form", ["clip", "frozen", "still"])
def test_the_beam_is_kept_and_the_name_is_not(run, probe, form):
    screen, frames = screen_frames(probe=probe)
    analysis, output = run({"clip": frames, "frozen": frames[:1] * 15, "still": frames[:1]}[form])
    kept = analysis.plan.kept > 0
    assert analysis.hold is None
    assert (kept & screen.beam).sum() >= 0.99 * screen.beam.sum()
    assert (kept & ~screen.beam).sum() <= 0.05 * screen.beam.sum()
    assert part(frames[0], screen.name_boxes[0]).max() > 100
    assert max(part(picture, screen.name_boxes[0]).max() for picture in output) < 4
    assert analysis.plan.marker.side == screen.marker_side


def test_pixels_inside_change_only_by_the_encode(run, tmp_path):
    screen, frames = screen_frames()
    analysis, output = run(frames)
    given = np.stack([frame.pixels for frame in read_all(tmp_path / "in.mp4")])
    error = (np.stack(output).astype(float) - given)[:, screen.beam & (analysis.plan.kept > 0)]
    assert 10 * np.log10(255**2 / np.mean(error**2)) > 40


def test_a_black_effusion_across_the_whole_beam_stays_inside(run):
    screen, frames = screen_frames()
    rows = np.flatnonzero(screen.beam.any(1))
    y, x = np.indices(screen.beam.shape)
    depth = (np.hypot(y - rows[0] + 80, x - 320) - 80) / len(rows)
    for frame in frames:
        frame[screen.beam & (depth > 0.3) & (depth < 0.6)] = 0
    analysis, _ = run(frames)
    assert analysis.hold is None
    assert (analysis.plan.kept[screen.beam] > 0).mean() >= 0.99


def test_colour_doppler_keeps_its_colour_and_is_not_graded(run):
    _, frames = screen_frames()
    for frame in frames:
        cv2.circle(frame, (320, 250), 30, (230, 20, 20), -1)
    analysis, output = run(frames)
    assert np.abs(output[3][250, 320].astype(int) - (230, 20, 20)).max() < 10
    assert analysis.predictions.abstained == "colour"


@pytest.mark.parametrize("intrusion", ["label", "brief_label", "notification"])
def test_text_in_the_beam_is_boxed_on_every_frame_that_shows_it(run, intrusion):
    screen, frames = screen_frames(intrusion=intrusion)
    analysis, output = run(frames)
    assert analysis.hold == plan.TEXT_IN_BEAM
    shown = [picture for index, picture in enumerate(output) if screen.intrudes(index, len(frames))]
    assert shown and all(is_covered(picture, screen.name_boxes[1]) for picture in shown)


@pytest.mark.parametrize("tissue", [120, 140])
def test_small_faint_text_in_a_script_that_cannot_be_read_is_found(pipeline, tissue):
    font = ImageFont.truetype(font_file("Noto Naskh Arabic"), 14)
    image = Image.fromarray(np.random.default_rng(0).normal(tissue, 5, (120, 640)).astype(np.uint8))
    ImageDraw.Draw(image).text((300, 50), "سلمى عبد الرحمن", tissue + 100, font)
    picture = cv2.GaussianBlur(np.asarray(image), (0, 0), 0.5)
    assert find_words(pipeline._finder, picture, Box(0, 0, 640, 120), np.full_like(picture, 255))


def test_text_on_a_single_frame_is_found_and_the_rest_is_left_clear(run):
    _, frames = screen_frames(count=40)
    labelled, label = screen_frames(count=40, intrusion="label")
    frames[29] = label[29]
    analysis, output = run(frames)
    assert analysis.hold == plan.TEXT_IN_BEAM
    assert is_covered(output[29], labelled.name_boxes[1])
    assert not is_covered(output[5], labelled.name_boxes[1])


def test_a_name_typed_letter_by_letter_is_covered_throughout(run):
    _, frames = screen_frames(count=40)
    for index, frame in enumerate(frames[10:30]):
        cv2.putText(
            frame, NAME[: index + 1], (245, 260), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255)
        )
    _, output = run(frames)
    assert all(part(picture, (240, 240, 400, 270)).min(2).max() < 190 for picture in output)


@pytest.mark.parametrize("layout", ["dual", "m_mode"])
def test_with_no_single_beam_all_is_kept_and_text_is_boxed(run, layout):
    screen, frames = screen_frames(layout=layout)
    analysis, output = run(frames)
    assert (analysis.hold, analysis.predictions.abstained) == (plan.NO_SINGLE_BEAM, "layout")
    assert analysis.summary()["beam"] == [[0, 0], [640, 0], [640, 480], [0, 480]]
    assert all(is_covered(picture, screen.name_boxes[0]) for picture in output)


def test_keep_surround_inpaints_text_and_keeps_the_screen(run):
    screen, frames = screen_frames()
    for frame in frames:
        frame[440:470, 560:630] = (30, 120, 60)
    cv2.putText(frames[7], NAME, (20, 440), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255))
    analysis, output = run(frames, keep_surround=True)
    assert analysis.hold is None
    assert np.ptp(part(output[0], screen.name_boxes[0]), axis=(0, 1)).max() < 25
    assert part(output[7], (20, 420, 150, 445)).max() < 60
    assert np.abs(output[7][455, 600].astype(int) - (30, 120, 60)).max() < 10


@pytest.mark.parametrize("intrusion", ["label", "brief_label"])
def test_the_output_is_checked_again(run, monkeypatch, intrusion):
    monkeypatch.setattr(plan, "find_text", lambda *arguments: FoundText([]))
    assert run(screen_frames(intrusion=intrusion)[1])[0].hold == check.TEXT_LEFT


def test_a_name_that_cleaning_lets_through_holds_the_clip(run, monkeypatch):
    monkeypatch.setattr(plan.Plan, "apply", lambda self, index, pixels: pixels)
    assert run(screen_frames()[1], keep_surround=True)[0].hold == check.TEXT_LEFT


def test_a_repair_sets_the_outline_and_adds_boxes(run):
    outline = ((250, 100), (400, 100), (400, 300), (250, 300))
    analysis, output = run(
        screen_frames()[1], repair=plan.Repair(outline, (Box(300, 200, 340, 220),))
    )
    assert analysis.summary()["beam"] == list(map(list, outline))
    assert is_covered(output[0], (304, 204, 336, 216))
    assert part(output[0], (200, 310, 450, 400)).max() < 4


def test_a_known_depth_scale_is_redrawn(pipeline, tmp_path):
    from tests.inference.test_dicom_reader import region

    spacing = region(1, 0, 640)
    spacing.PhysicalDeltaX = spacing.PhysicalDeltaY = 0.04
    data = dicom(screen_frames()[1][:2], SequenceOfUltrasoundRegions=[spacing])
    box = pipeline.analyse(saved(data, tmp_path / "a"), tmp_path).plan.box
    column = read_all(tmp_path / CLIP)[0].pixels[:, box.right + 13, 2] > 90
    assert set(np.diff(np.flatnonzero(np.diff(column.astype(int)) == 1))) == {25}


def test_an_already_cropped_clip_loses_nothing(run):
    frames = [picture[10:170, 60:-60].copy() for picture in lung_pictures()[1]]
    analysis, _ = run(frames)
    assert analysis.hold is None
    assert (analysis.plan.kept[np.max(frames, 0) > 8] > 0).mean() > 0.995


def test_nothing_of_the_source_file_reaches_the_output(pipeline, tmp_path):
    (source := tmp_path / f"{NAME}.mp4").write_bytes(clip_bytes())
    assert NAME.encode() in clip_bytes()
    (out := tmp_path / "out").mkdir()
    analysis = pipeline.analyse(source, out)
    assert not any(
        b"Marbury" in path.read_bytes() or "Marbury" in path.name for path in out.iterdir()
    )
    assert "Marbury" not in repr(analysis.summary())
    with av.open(str(out / CLIP)) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264"]


@pytest.mark.parametrize("shown", [{"intrusion": "label"}, {"layout": "dual"}], ids=str)
def test_a_repair_can_drop_our_boxes_and_the_output_is_still_checked(run, shown):
    screen, frames = screen_frames(**shown)
    analysis, output = run(frames, repair=plan.Repair(automatic_boxes=False))
    assert analysis.hold == check.TEXT_LEFT and not is_covered(output[0], screen.name_boxes[-1])


def test_without_our_boxes_passing_text_that_makes_no_burst_is_still_noticed(run, monkeypatch):
    monkeypatch.setattr(check, "find_bursts", lambda *arguments: {})
    frames = screen_frames(count=16)[1]
    frames[5:9] = screen_frames(count=16, intrusion="label")[1][5:9]
    assert run(frames, repair=plan.Repair(automatic_boxes=False))[0].hold == check.TEXT_LEFT


@pytest.mark.parametrize("blind", ["detector", "network"])
def test_a_name_is_found_when_one_of_the_two_finders_sees_nothing(
    run, pipeline, monkeypatch, blind
):
    finder = pipeline._finder
    owner, method = (finder, "candidates") if blind == "detector" else (finder.lettering, "marks")
    monkeypatch.setattr(owner, method, lambda picture, area: [])
    screen, frames = screen_frames(intrusion="label")
    assert is_covered(run(frames[:1])[1][0], screen.name_boxes[1])

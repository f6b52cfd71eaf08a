import cv2
import numpy as np
import pytest
from PIL import Image

from inference.anonymise.plan import Repair
from inference.pipeline import Options
from inference.simulator.clutter import draw_calipers, draw_ecg
from inference.simulator.dice import Dice
from inference.tasks.abstain import FLOW
from inference.tasks.colour import flow_share
from tests.media import lung_pictures, screen_frames, write_video


def moving():
    return [picture[:, :272].copy() for picture in lung_pictures(aim=2)[1]]


CASES = {
    None: moving,
    "not_lung": lambda: screen_frames(5, "not_lung", probe="linear")[1],
    "no_contact": lambda: screen_frames(4, "no_contact")[1],
    "too_dark": lambda: [picture // 12 for picture in moving()],
    "too_bright": lambda: [
        np.clip(picture * 12.0, 0, 255).astype(np.uint8) for picture in moving()
    ],
    "frozen": lambda: moving()[:1] * 15,
    "too_short": lambda: moving()[:6],
}


@pytest.mark.parametrize("reason", CASES)
def test_the_model_abstains_with_advice(pipeline, tmp_path, reason):
    path = write_video(tmp_path / "in.mp4", CASES[reason](), fps=10, crf="18")
    summary = pipeline.analyse(path, tmp_path).summary()
    assert summary["b_lines"]["abstained"] == reason
    assert 0 <= summary["b_lines"]["probability"] <= 1
    answered = (summary["b_lines"]["grade"], summary["view"]["label"], summary["advice"])
    assert [each is not None for each in answered] == [not reason, not reason, bool(reason)]


def test_a_still_is_graded_and_marked(pipeline, tmp_path):
    Image.fromarray(moving()[0]).save(tmp_path / "in.png")
    summary = pipeline.analyse(tmp_path / "in.png", tmp_path).summary()
    assert (summary["still"], summary["frames"], summary["b_lines"]["grade"] > 0) == (True, 1, True)


TINTS = {"amber": (1, 0.62, 0.1), "blue": (0.15, 0.55, 1), "sepia": (1, 0.85, 0.6)}


def tinted(grey, tint):
    if tint == "fire":
        return cv2.applyColorMap(grey, cv2.COLORMAP_HOT)[..., ::-1].copy()
    return (grey[..., None] * np.array(TINTS.get(tint, (1, 1, 1)))).astype(np.uint8)


def verdict(pipeline, tmp_path, frames):
    path = write_video(tmp_path / "in.mp4", frames, fps=10, crf="18")
    unboxed = Options(repair=Repair(automatic_boxes=False))
    summary = pipeline.analyse(path, tmp_path, unboxed).summary()
    return summary["abstained"], summary["b_lines"]["grade"]


@pytest.mark.parametrize("tint", ["grey", "fire", *TINTS])
def test_flow_is_told_from_a_tint_and_from_thin_coloured_lines(tint):
    beam, pictures = lung_pictures(aim=2)
    inside, grey = (cv2.resize(each, (556, 400)) for each in (beam.astype(np.uint8), pictures[0]))
    picture = tinted(grey, tint)
    draw_ecg(Dice(1), picture, 300, (0, 230, 60))
    draw_calipers(Dice(2), picture, np.array([(200, 120), (340, 160)]), (255, 255, 0))
    assert flow_share(picture, inside) < FLOW
    cv2.circle(picture, (260, 220), 20, (230, 20, 20), -1)
    cv2.circle(picture, (300, 220), 20, (20, 40, 230), -1)
    assert flow_share(picture, inside) > FLOW


def test_a_tint_or_an_ecg_leaves_the_grade_as_it_was(pipeline, tmp_path):
    traced = [tinted(each, "grey") for each in moving()]
    for index, picture in enumerate(traced):
        draw_ecg(Dice(1), picture, 170, (0, 230, 60), sweep=20 + 15 * index)
    plain = verdict(pipeline, tmp_path, moving())
    assert plain[1] > 0
    assert verdict(pipeline, tmp_path, traced) == plain
    assert verdict(pipeline, tmp_path, [tinted(each, "amber") for each in moving()]) == plain

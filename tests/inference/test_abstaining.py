import numpy as np
import pytest
from PIL import Image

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

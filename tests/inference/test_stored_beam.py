"""Training and evaluation see an export's frames as serving does."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from inference.anonymise.geometry import Geometry
from inference.errors import BadTrainingData
from inference.evaluation.evaluate import frame_outcomes, score_clips
from inference.labelled.exports import read_export
from inference.media.readers import open_clip
from inference.progress import quietly
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from inference.tasks.b_lines import B_LINES
from inference.tasks.predicting import Predicting
from inference.training.examples import clip_examples
from tests.media import lung_pictures, write_video

FRAMES, FPS = 8, 4
# Nothing like the beam that would be found.
FACTS = {
    "frames": FRAMES,
    "size": [160, 160],
    "beam": [[20, 30], [140, 30], [140, 110], [20, 110]],
    "heatmap_box": [20, 30, 140, 110],
    "is_beam": True,
    "turns": 1,
    "turns_are_certain": True,
    "no_beam": [[0, 2]],
}


@pytest.fixture
def export(tmp_path):
    (tmp_path / "clips").mkdir()
    pictures = [np.dstack([each] * 3) for each in lung_pictures(1, "parenchymal", 3, FRAMES)[1]]
    for picture in pictures:
        picture[60:62, 40:120] = (0, 255, 0)  # an ECG
    write_video(tmp_path / "clips/a.mp4", pictures, fps=FPS)
    (tmp_path / "frames.csv").write_text("clip,frame,label_view,label_grade\n")

    def read(**more):
        row = {"clip": "a", "patient": "p", "split": "test", "label_view": "", "label_grade": 3}
        with (tmp_path / "clips.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, row | more)
            writer.writeheader()
            writer.writerow(row | more)
        return read_export(B_LINES, tmp_path, ("test",), tmp_path)

    return read


def test_training_takes_the_stored_beam_turned_and_without_traces(export):
    examples = list(clip_examples(export(geometry=json.dumps(FACTS)), None, quietly))
    assert [each.beam.shape for each in examples] == [(120, 80, 3)] * 5
    assert max(np.ptp(each.beam, axis=2).max() for each in examples) < 70


def test_evaluation_gives_the_verdict_that_serving_gives(export, tmp_path):
    bundle = Bundle.load(STARTERS / "b_lines")
    (scored,) = score_clips(bundle, export(geometry=json.dumps(FACTS)))
    with open_clip(tmp_path / "clips/a.mp4") as source, ThreadPoolExecutor(1) as pool:
        serving = Predicting({"b_lines": Classifier(bundle)}, Geometry.from_facts(FACTS), pool)
        for frame in source.frames():
            serving.add(frame)
        served = serving.finish(FRAMES / FPS).by_task["b_lines"].verdict
    assert np.array_equal(scored.verdict.smoothed, served.smoothed)
    assert (scored.verdict.probability, scored.verdict.span) == (served.probability, served.span)
    assert len(frame_outcomes([scored]).predicted) == 5


def test_an_export_without_geometry_has_its_beam_found(export):
    examples = list(clip_examples(export(), None, quietly))
    assert len(examples) == FRAMES and min(examples[0].beam.shape[:2]) > 120


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"geometry": "{"}, "has been changed"),
        ({"geometry": "[]"}, "has been changed"),
        ({"label_grade": 7}, "has been changed"),
        ({"geometry": json.dumps(FACTS | {"frames": FRAMES - 1})}, "a: .* another clip"),
        ({"geometry": json.dumps(FACTS | {"frames": FRAMES + 1})}, "a: .* another clip"),
    ],
)
def test_a_changed_export_is_refused(export, columns, message):
    with pytest.raises(BadTrainingData, match=message):
        list(clip_examples(export(**columns), None, quietly))

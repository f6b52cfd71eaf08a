"""The lung map's bundle, its training and its evaluation, at a size that takes seconds."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from inference.errors import BadBundle
from inference.labelled.label_sheet import Columns, read_label_sheet
from inference.labelled.sheets import BadSheet
from inference.progress import quietly
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.networks import Network
from inference.runtime.runner import Classifier
from inference.runtime.signs import FINDINGS, MASKS, SIGNS, decide_sign
from inference.simulator.clips import SimulatedClip
from inference.tasks.lung_map import LUNG_MAP
from inference.training.lung_map.examples import UNKNOWN
from inference.training.lung_map.network import starting_network
from inference.training.lung_map.real import real_examples
from tests.inference.test_training import lusweb
from tests.media import write_video

STARTER = Bundle.load(STARTERS / "lung_map")
SMALL = ["epochs=1", "steps_per_epoch=2", "batch=6", "frames_per_clip=2"]
SIGNS_OF_CLIPS = [(), (), ("effusion",), ("consolidation",)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, lines = (
        tmp_path_factory.mktemp("clips"),
        ["file,patient,Pleural effusion,consolidation"],
    )
    for seed, signs in enumerate(SIGNS_OF_CLIPS):
        clip = SimulatedClip(seed, signs=signs, probe="convex", height_px=160)
        write_video(folder / f"<b>{seed}.mp4", [each.picture for each in clip.frames(4, 3)], fps=3)
        effusion = "" if "consolidation" in signs else "yes" if signs else "no"
        lines.append(f"<b>{seed},p{seed},{effusion},{int('consolidation' in signs)}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def test_the_starter_outlines_unseen_simulated_signs():
    model = Classifier(STARTER)
    for name in FINDINGS:
        clips = (SimulatedClip(seed, signs=[name], height_px=64 * 3) for seed in range(12))
        frames = [clip.frame(0) for clip in clips]
        found = model([frame.picture for frame in frames]).heatmaps[:, MASKS.index(name)] > 127
        true = np.stack(
            [model.card.preprocessing.shrink(np.uint8(f.mask(name)))[::2, ::2, 0] for f in frames]
        )
        assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.5


def test_the_three_starters_run_their_trunk_once():
    shared, picture = {}, np.zeros((1, 128, 128, 1), np.uint8)
    for task in ("view", "b_lines", "lung_map"):
        Classifier(Bundle.load(STARTERS / task)).score(picture, shared)
    assert len(shared) == 2 + 3  # The trunk has two parts, and each model has a top.


def test_a_classifiers_weights_do_not_pass_for_a_maps():
    weights = Bundle.load(STARTERS / "view").packed_weights
    with pytest.raises(BadBundle, match="do not fit"):
        Classifier(replace(STARTER, packed_weights=weights))


@pytest.mark.parametrize(("level", "present"), [(0.05, False), (0.45, None), (0.8, True)])
def test_a_sign_is_decided_by_a_stretch_and_not_by_one_frame(level, present):
    probabilities = np.zeros((100, len(SIGNS)))
    probabilities[5], probabilities[50:90] = 1, level
    times_s, counted = np.arange(100) / 25, np.ones(100, bool)
    verdict = decide_sign(STARTER.card, "effusion", probabilities, times_s, 4, counted)
    assert verdict.present is present
    assert present is False or 50 <= verdict.key_frame < 90


def test_the_quicker_gradients_change_no_answer():
    pictures = torch.randn(1, 3, 128, 128, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        quick = starting_network(STARTER, 0).features(pictures)
        assert torch.allclose(quick, Network.from_bundle(STARTER).features(pictures), atol=1e-3)


def test_real_frames_keep_their_answers_and_only_clear_ones_are_painted(folder):
    data = read_label_sheet(LUNG_MAP, folder, folder / "labels.csv", Columns())
    records = np.stack(list(real_examples(data, Classifier(STARTER), 2, 0, quietly)))
    is_painted = records["outlined"][:, MASKS.index("pleural_line")]
    assert set(records["patient"][is_painted]) == {0, 1}
    fluid, solid = (records["signs"][:, SIGNS.index(name)] for name in FINDINGS)
    assert {0, 1} <= set(solid[is_painted])
    assert set(fluid[records["patient"] == 3]) == {UNKNOWN}
    assert 1 in fluid[records["patient"] == 2] and 0 not in fluid[records["patient"] == 2]
    assert not records["masks"][fluid == 0][..., MASKS.index("effusion")].any()


def test_a_map_is_fine_tuned_from_yes_and_no_and_measured_on_other_patients(folder, tmp_path):
    model, report = tmp_path / "model", tmp_path / "report"
    train = ("train", "lung-map", "--from", folder, "--out", model)
    assert "--base starter-lung-map" in lusweb(*train, fails=True)
    lusweb(*train, "--base", "starter-lung-map", changes=SMALL)
    tuned = Bundle.load(model)
    assert LUNG_MAP.why_unfit(Classifier(tuned).card) == "" and not (model / "work").exists()
    assert (tuned.weights()["head.weight"] != STARTER.weights()["head.weight"]).any()
    assert tuned.card.credits == STARTER.card.credits
    evaluate = ("--from", folder, "--out", report)
    assert "every one of these patients" in lusweb("evaluate", model, *evaluate, fails=True)
    assert lusweb("evaluate", "starter-lung-map", *evaluate)["effusion"]["auc"]
    signs = json.loads((report / "evaluation.json").read_text())["signs"]
    assert {name: each["count"] for name, each in signs.items()} == {
        "effusion": 3,
        "consolidation": 4,
    }


def test_a_map_is_trained_from_the_simulator_alone(tmp_path):
    lusweb("train", "lung-map", "--from", "simulator", "--out", tmp_path, changes=SMALL)
    scores = Classifier(Bundle.load(tmp_path))([np.zeros((90, 70), np.uint8)])
    assert scores.heatmaps.shape == (1, len(MASKS), 64, 64)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("file,patient,grade\n<b>0,a,1", "effusion or consolidation"),
        ("file,patient,effusion\n<b>0,a,large", "Row 2: the label 'large' is not yes or no"),
    ],
)
def test_a_sheet_that_does_not_say_yes_or_no_is_refused(folder, tmp_path, sheet, cause):
    (tmp_path / "labels.csv").write_text(sheet)
    with pytest.raises(BadSheet, match=cause):
        read_label_sheet(LUNG_MAP, folder, tmp_path / "labels.csv", Columns())


def test_calibrating_moves_only_the_signs_that_have_both_answers(folder, tmp_path):
    sheet = tmp_path / "labels.csv"  # The opposite of what the clips show.
    sheet.write_text("file,patient,consolidation\n<b>0,a,yes\n<b>1,b,yes\n<b>2,c,no\n<b>3,d,no")
    data = ("--from", folder, "--labels", sheet, "--folds", 2, "--out", tmp_path / "tuned")
    lusweb("tune", "starter-lung-map", "calibration", *data)
    tuned = Bundle.load(tmp_path / "tuned")
    lines, before = tuned.card.sign_calibrations, STARTER.card.sign_calibrations
    assert lines["consolidation"].slope < 0.3 and lines.get("effusion") == before.get("effusion")
    assert tuned.version != STARTER.version and tuned.packed_weights == STARTER.packed_weights

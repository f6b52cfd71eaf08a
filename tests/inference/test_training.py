"""Every method, at a size that takes seconds. They start from the starters, so nothing is downloaded."""

import json
import shutil

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from inference.labelled.splits import held_out, patient_folds
from inference.labelled.target import Target
from inference.progress import Step
from inference.runtime import networks
from inference.runtime.backbones import TRUNK_LAYERS
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from inference.tasks.b_lines import B_LINES
from inference.tasks.label import Label
from inference.tasks.view import VIEW
from inference.training import fit
from inference.training.distil import Imitation
from inference.training.examples import Example, store
from inference.training.losses import label_loss
from inference.training.recipes import preset_recipe
from lusweb.cli import main
from tests.media import lung_pictures, write_video

SMALL = [
    "epochs=1",
    "steps_per_epoch=2",
    "batch=4",
    "preprocessing.size_px=64",
    "frames_per_clip=2",
]


@pytest.fixture(autouse=True)
def starter_as_imagenet(monkeypatch):
    weights = Bundle.load(STARTERS / "view").weights()
    state = {
        k.removeprefix("members.0."): torch.from_numpy(v)
        for k, v in weights.items()
        if k.removeprefix("members.0.").startswith(TRUNK_LAYERS)
    }
    real = networks.backbone

    def backbone(shape, *, imagenet=False):
        network = real(shape)
        if imagenet:
            network.load_state_dict(state, strict=False)
        return network

    monkeypatch.setattr(networks, "backbone", backbone)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("clips"), ["file,patient,view,B-lines,grade"]
    for seed in range(12):
        kind, aim = ("pleural" if seed % 3 == 2 else "parenchymal"), 3 * (seed % 2)
        write_video(folder / f"<b>{seed}.mp4", lung_pictures(seed, kind, aim, 4)[1], fps=3)
        lines.append(f"<b>{seed},p{seed // 2},{kind},{'yes' if aim else 'no'},{aim if seed else 3}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def lusweb(*arguments, changes=(), fails=False):
    result = CliRunner().invoke(
        main, [*map(str, arguments), *(f"--set={each}" for each in changes)]
    )
    assert bool(result.exit_code) == fails, (result.output, result.exception)
    return result.stderr if fails else json.loads(result.stdout)


def test_the_presets_are_the_papers_recipes():
    view, lines = preset_recipe(VIEW, "vanberlo"), preset_recipe(B_LINES, "tiassisto")
    assert (view.learning_rate, view.l2, view.dropout, view.hidden) == (1e-6, 1e-4, 0.3, 128)
    assert (view.epochs, view.patience, view.balance, view.augmentation.rotation_degrees) == (
        15,
        5,
        True,
        45,
    )
    assert (lines.preprocessing.size_px, lines.optimiser, lines.learning_rate) == (
        512,
        "adabelief",
        1e-3,
    )
    assert (lines.weak_models, lines.ensemble_seeds, lines.patience, lines.own_statistics) == (
        5,
        5,
        10,
        True,
    )


def test_the_view_papers_recipe_with_search_and_folds(folder, tmp_path):
    arguments = [
        "--preset=vanberlo",
        "--search=2",
        "--folds=2",
        "--from",
        folder,
        "--out",
        tmp_path,
    ]
    lusweb("train", "view", *arguments, changes=SMALL)
    card = Bundle.load(tmp_path).card
    assert 1e-9 <= card.recipe["l2"] <= 1e-5 and card.architecture.hidden in (16, 32, 64, 128)
    assert all("grouped by patient" in figure.method for figure in card.figures) and card.figures
    assert (
        json.loads((tmp_path / "cross-validation/evaluation.json").read_text())["clips"]["count"]
        == 12
    )
    assert Classifier(Bundle.load(tmp_path))(lung_pictures()[1][:1]).subjects.argmax() == 0
    assert not (tmp_path / "work").exists()
    assert "every one of these patients" in lusweb(
        "evaluate", tmp_path, "--from", folder, "--out", tmp_path, fails=True
    )


def test_the_b_line_papers_ensemble_joins_the_best_two_of_five(folder, tmp_path, monkeypatch):
    trained = []

    def fit_with_known_losses(network, job, name):
        fit.fit(network, job, name)
        trained.append(network.members[0].conv_head.weight.detach().numpy().astype(np.float16))
        return [0.9, 0.2, 0.8, 0.1, 0.7][len(trained) - 1]

    monkeypatch.setattr("inference.training.train.fit", fit_with_known_losses)
    arguments = [
        "--preset=tiassisto",
        "--label-column=B-lines",
        "--from",
        folder,
        "--out",
        tmp_path,
    ]
    lusweb("train", "b-lines", *arguments, changes=SMALL)
    bundle = Bundle.load(tmp_path)
    weights = bundle.weights()
    assert weights["head.weight"].shape == (4, 2560)
    assert (weights["members.0.conv_head.weight"] == trained[3]).all()
    assert (weights["members.1.conv_head.weight"] == trained[1]).all()
    assert (
        Bundle.load(tmp_path / "best-member").weights()["members.0.conv_head.weight"] == trained[3]
    ).all()
    assert bundle.card.preprocessing.mean != 0.35
    assert not bundle.card.knows_grades


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def train(out, seed=1, **options):
        arguments = [
            "--from=simulator",
            "--frames=24",
            f"--seed={seed}",
            "--name=m",
            "--out",
            tmp_path / out,
        ]
        return lusweb(
            "train", "b-lines", *arguments, changes=[*SMALL, "epochs=3", "stride=32"], **options
        )

    unbroken, real, epochs = train("a"), fit.validation_loss, []

    def power_cut_once(*arguments):
        epochs.append(1)
        if len(epochs) == 2:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(fit, "validation_loss", power_cut_once)
    train("b", fails=True)
    assert "other data or settings" in train("b", seed=2, fails=True)
    assert train("b")["version"] == unbroken["version"]
    assert len(epochs) == 4
    assert "already holds a model" in train("b", fails=True)


def test_training_stops_early_halves_its_rate_and_keeps_the_best_epoch(tmp_path, monkeypatch):
    recipe = preset_recipe(VIEW, "vanberlo").model_copy(update={"batch": 2, "learning_rate": 1e-3})
    pictures = lung_pictures()[1][:2]
    examples = store(
        (Example(p, Label(VIEW.labels[i]), i, i) for i, p in enumerate(pictures)),
        Target.of(VIEW),
        recipe.preprocessing,
        tmp_path,
    )
    losses, heads = iter([0.9, 0.5, 0.6, 0.6, 0.6, 0.6, 0.6, 0.1]), []

    def scripted(network, job):
        heads.append(network.head.weight.detach().clone())
        return next(losses)

    monkeypatch.setattr(fit, "validation_loss", scripted)
    network = networks.Network(Bundle.load(STARTERS / "view").card.architecture)
    assert fit.fit(network, fit.Job(recipe, examples, examples, tmp_path, 0), "m") == 0.5
    assert len(heads) == 7
    assert torch.equal(network.head.weight, heads[1]) and not torch.equal(heads[1], heads[6])
    assert torch.load(tmp_path / "m.pt")["optimiser"]["param_groups"][0]["lr"] == 5e-4


def test_fine_tuning_starts_from_the_bundle(folder, tmp_path):
    changes = ["epochs=1", "steps_per_epoch=1", "batch=2", "frames_per_clip=1", "frozen_stages=8"]
    lusweb(
        "train",
        "b-lines",
        "--base=starter-b-lines",
        "--from",
        folder,
        "--out",
        tmp_path,
        changes=changes,
    )
    before, after = Bundle.load(STARTERS / "b_lines").weights(), Bundle.load(tmp_path).weights()
    assert (before["members.0.conv_head.weight"] == after["members.0.conv_head.weight"]).all()
    assert 0 < np.abs(before["head.weight"] - after["head.weight"]).max() < 0.01


def test_evaluation_writes_its_figures_and_shows_the_wrong_label(folder, tmp_path):
    printed = lusweb("evaluate", "starter-b-lines", "--from", folder, "--out", tmp_path)
    result, page = (
        json.loads((tmp_path / "evaluation.json").read_text()),
        (tmp_path / "evaluation.html").read_text(),
    )
    assert printed["auc"] == result["clips"]["measures"]["auc"]
    assert (result["clips"]["count"], result["frames"]["count"], result["clips"]["patients"]) == (
        12,
        48,
        6,
    )
    assert "<b>0.mp4" in [each["clip"] for each in result["worst_mistakes"]]
    assert "&lt;b&gt;0.mp4" in page and "<b>0.mp4" not in page and "data:image/jpeg" in page
    arguments = ["--from", folder, "--scale=soldati", "--out", tmp_path]
    assert "never converted" in lusweb("evaluate", "starter-b-lines", *arguments, fails=True)


@pytest.mark.parametrize(("model", "what"), [("view", "clip-rule"), ("b_lines", "calibration")])
def test_tuning_changes_the_card_alone_and_is_cross_validated(folder, tmp_path, model, what):
    lusweb("tune", STARTERS / model, what, "--from", folder, "--folds=2", "--out", tmp_path)
    before, after = Bundle.load(STARTERS / model), Bundle.load(tmp_path)
    assert before.packed_weights == after.packed_weights and before.version != after.version
    assert "cross-validated" in after.card.figures[0].method


def test_progress_comes_as_json_lines_before_the_result(tmp_path):
    arguments = ["train", "b-lines", "--from=simulator", "--frames=16", f"--out={tmp_path}"]
    changes = [f"--set={each}" for each in SMALL]
    printed = CliRunner().invoke(main, [*arguments, *changes, "--progress=json"]).stdout
    *lines, result = map(json.loads, printed.splitlines())
    steps = [Step(**line["progress"]) for line in lines]
    assert [step.done for step in steps if step.stage == "simulating"] == list(range(17))
    assert steps[-1][:3] == ("model-1", 2, 2) and "validation loss" in steps[-1].note
    assert result["version"] == Bundle.load(tmp_path).version


@pytest.mark.parametrize("command", [["evaluate"], ["tune", "calibration"]])
def test_a_bundle_of_an_unknown_task_is_named(tmp_path, command):
    model = shutil.copytree(STARTERS / "view", tmp_path / "model")
    card = json.loads((model / "card.json").read_text())
    (model / "card.json").write_text(json.dumps(card | {"task": "heart"}))
    arguments = [command[0], model, *command[1:], "--from=simulator", "--out", tmp_path / "out"]
    assert "task is 'heart'" in lusweb(*arguments, fails=True)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_a_plain_error(tmp_path):
    assert "no usable GPU" in lusweb(
        "train", "view", "--from=simulator", "--device=cuda", "--out", tmp_path, fails=True
    )


def test_present_is_right_whichever_grade_is_predicted():
    present = torch.tensor([[False, True, True, True]])
    losses = [float(label_loss(20 * torch.eye(4)[[grade]], present)) for grade in range(4)]
    assert losses[0] > 10 and max(losses[1:]) < 1e-4


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3)), min_size=8, max_size=60))
def test_no_patient_is_ever_on_both_sides(rows):
    patients, labels = np.array([*rows, (10, 0), (11, 1), (12, 0)]).T
    folds, check = patient_folds(patients, labels, 3, 0), held_out(patients, labels, 0)
    assert all(len(set(folds[patients == each])) == 1 for each in patients)
    assert check.any() and not check.all() and not set(patients[check]) & set(patients[~check])


def test_balance_is_by_class_and_by_clip(tmp_path):
    rows = [("parenchymal", 0)] * 6 + [("parenchymal", 1)] * 2 + [("pleural", 2)]
    picture, preprocessing = lung_pictures()[1][0], preset_recipe(VIEW, "fast").preprocessing
    examples = store(
        (Example(picture, Label(view), clip, clip) for view, clip in rows),
        Target.of(VIEW),
        preprocessing,
        tmp_path,
    )
    assert np.bincount(examples.clip, examples.balanced_odds()) == pytest.approx([0.25, 0.25, 0.5])


@pytest.mark.parametrize(("task", "is_real"), [(B_LINES, False), (VIEW, True)])
def test_a_student_nears_its_teacher_on_the_trunk_that_it_is_given(
    folder, tmp_path, monkeypatch, task, is_real
):
    teacher, losses, real = Bundle.load(STARTERS / task.name), [], Imitation.losses
    starter_map = Bundle.load(STARTERS / "lung_map")
    weights = starter_map.weights()
    weights[changed := "members.0.blocks.4.1.bn3.bias"] += 0.25
    (trunk := Bundle.pack(starter_map.card, weights)).save(tmp_path / "trunk")

    def noted(*arguments):
        for loss in real(*arguments):
            losses.append(loss.item())
            yield loss

    monkeypatch.setattr(Imitation, "losses", noted)
    arguments = ["train", task.command_name, "--preset=distil", "--out", tmp_path / "student"]
    arguments += ["--from", folder if is_real else "simulator", "--frames=24"]
    assert f"needs a {task.noun} model" in lusweb(*arguments, fails=True)
    arguments += ["--base", STARTERS / task.name, "--trunk", tmp_path / "trunk"]
    assert "cannot change" in lusweb(*arguments, changes=["frozen_stages=2"], fails=True)
    lusweb(*arguments, changes=[*SMALL, "steps_per_epoch=16"])
    student = Bundle.load(tmp_path / "student")
    assert sum(losses[-6:]) < sum(losses[:6])
    assert student.card.calibration == teacher.card.calibration
    assert teacher.version in student.card.training_data
    assert student.card.credits == trunk.card.credits
    assert (student.weights()[changed] == trunk.weights()[changed]).all()
    assert Classifier(student)(lung_pictures()[1][:1]).heatmaps.shape == (1, 4, 4)

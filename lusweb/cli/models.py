"""`lusweb train`, `lusweb evaluate` and `lusweb tune`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inference.errors import BadBundle
from inference.tasks import TASKS, task_named
from inference.tasks.task import Task
from lusweb.cli.options import FOLDER, device_option
from lusweb.cli.progress import progress_option
from lusweb.cli.training_data import SIMULATOR, data_options, labelled_clips

if TYPE_CHECKING:
    from inference.runtime.bundle import Bundle

BY_COMMAND_NAME = {task.command_name: task for task in TASKS.values()}
STARTER_TASKS = {f"starter-{task.command_name}": task for task in TASKS.values()}
PRESETS_HELP = " ".join(
    f"For {name}: {', '.join(task.presets)}." for name, task in BY_COMMAND_NAME.items()
)
TRAINING_SPLITS = ("train", "validation")
SPLITS = (*TRAINING_SPLITS, "test")


def load_model(name: str, task: Task | None = None) -> "Bundle":
    """A bundle's folder, or a starter's name."""
    from inference.runtime.bundle import STARTERS, Bundle

    folder = STARTERS / STARTER_TASKS[name].name if name in STARTER_TASKS else Path(name)
    return Bundle.load(folder, task.name if task else None)


@click.command()
@click.argument(
    "command_name", metavar="|".join(BY_COMMAND_NAME), type=click.Choice(list(BY_COMMAND_NAME))
)
@data_options
@click.option(
    "--out", type=FOLDER, required=True, help="The new bundle. Repeat a command to resume it."
)
@click.option("--preset", default="fast", show_default=True, help=PRESETS_HELP)
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="Change the preset.")
@click.option("--base", help="A bundle or starter to fine-tune.  [default: ImageNet weights]")
@click.option(
    "--trunk", help="The bundle whose trunk `distil` builds on.  [default: the starters']"
)
@click.option("--folds", type=click.IntRange(2), help="First cross-validate, grouped by patient.")
@click.option("--search", type=click.IntRange(1), help="Trials of Bayesian search.")
@click.option("--frames", type=click.IntRange(16), default=12_000, help="How many to simulate.")
@click.option("--name", help="The model's name.  [default: the folder's]")
@click.option("--seed", type=click.IntRange(0, 2**20), default=0, show_default=True)
@device_option
@progress_option
def train(command_name: str, out: Path, **options: Any) -> None:
    """Train a model for one task."""
    from inference.labelled.target import Target
    from inference.training.lung_map.train import train_map
    from inference.training.recipes import choose_recipe
    from inference.training.simulated import SimulatedData
    from inference.training.study import run_study
    from inference.training.train import Training

    task, seed = BY_COMMAND_NAME[command_name], options["seed"]
    base = load_model(options["base"], task) if options["base"] else None
    recipe = choose_recipe(task, options["preset"], options["changes"], base.card if base else None)
    data = (
        SimulatedData(Target.of(task), options["frames"], seed)
        if options["source"] == SIMULATOR
        else labelled_clips(task, options, TRAINING_SPLITS)
    )
    name = (options["name"] or out.resolve().name)[:80]
    trunk = load_model(options["trunk"]) if options["trunk"] else None
    if trunk and not recipe.distil:
        raise click.UsageError("--trunk needs --preset distil.")
    where = options["device"], options["progress"]
    training = Training(name, recipe, data, out, base, seed, *where, trunk)
    if not data.target.is_map:
        model = run_study(training, trials=options["search"] or 0, folds=options["folds"] or 0)
    elif options["search"] or options["folds"]:
        raise click.UsageError("A lung map has no --search or --folds. Use `lusweb evaluate`.")
    else:
        model = train_map(training, options["frames"])
    figures = [figure.model_dump() for figure in model.card.figures]
    click.echo(json.dumps({"bundle": str(out), "version": model.version, "figures": figures}))


@click.command()
@click.argument("model")
@data_options
@click.option(
    "--split", type=click.Choice(SPLITS), multiple=True, default=["test"], help="Of an export."
)
@click.option("--out", type=FOLDER, required=True, help="Gets evaluation.json and evaluation.html.")
@progress_option
def evaluate(model: str, split: tuple[str, ...], out: Path, **options: Any) -> None:
    """Measure a bundle, or a starter such as starter-view, on patients that it never trained on."""
    from inference.evaluation.evaluate import score_clips, unseen_part
    from inference.evaluation.report import write_evaluation
    from inference.evaluation.signs import write_sign_evaluation

    bundle = load_model(model)
    data = labelled_clips(task_named(bundle.card.task), options, split)
    unseen = unseen_part(bundle.card, data)
    method = f"{bundle.version} on {unseen.description}."
    if left_out := len(data.clips) - len(unseen.clips):
        method += f" Left out: {left_out} clips of patients that it was trained on."
    scored = score_clips(bundle, unseen, options["progress"])
    if data.target.is_map:
        signs = write_sign_evaluation(bundle.card, scored, method, out)["signs"]
        measures = {sign: summary["measures"] for sign, summary in signs.items()}
    else:
        result = write_evaluation(bundle.card, scored, method, out)
        measures = (result["clips"] or result["frames"])["measures"]
    click.echo(json.dumps({"report": str(out / "evaluation.html"), "method": method, **measures}))


@click.command()
@click.argument("model")
@click.argument("what", type=click.Choice(["calibration", "clip-rule"]))
@data_options
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@click.option("--out", type=FOLDER, required=True, help="The new bundle, with its evaluation.")
@progress_option
def tune(model: str, what: str, folds: int, out: Path, **options: Any) -> None:
    """Fit a model's calibration, or search its clip rule, and cross-validate the result."""
    from inference.evaluation.evaluate import score_clips, unseen_part
    from inference.evaluation.report import write_evaluation
    from inference.evaluation.signs import write_sign_evaluation
    from inference.runtime.bundle import CARD
    from inference.training.lung_map.tune import tuned_map
    from inference.training.study import card_figures, sign_figures
    from inference.training.tune import tuned

    bundle = load_model(model)
    task = task_named(bundle.card.task)
    if what == "clip-rule" and not task.is_binary:
        raise BadBundle(f"The clip rule of a {task.noun} model cannot be searched.")
    if (out / CARD).exists():
        raise click.UsageError(f"{out} already holds a model. Choose another folder.")
    data = unseen_part(bundle.card, labelled_clips(task, options, TRAINING_SPLITS))
    scored = score_clips(bundle, data, options["progress"])
    method = (
        f"Its {what} was chosen on {data.description}; {folds}-fold cross-validated by patient."
    )
    if data.target.is_map:
        card, held_out = tuned_map(bundle.card, scored, folds)
        figures = sign_figures(write_sign_evaluation(card, held_out, method, out))
    else:
        card, held_out = tuned(bundle.card, scored, search_rule=what == "clip-rule", folds=folds)
        figures = card_figures(write_evaluation(card, held_out, method, out))
    replace(bundle, card=card.model_copy(update={"figures": figures})).save(out)
    chosen = card.model_dump(include={"calibration", "sign_calibrations", "clip_rule"})
    click.echo(
        json.dumps({"bundle": str(out), **chosen, "figures": [f.model_dump() for f in figures]})
    )

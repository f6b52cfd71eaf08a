"""The model registry."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inference.tasks import TASKS
from lusweb.cli.admin.group import Acting, admin, checked, finished, show
from lusweb.cli.options import EXISTING_FOLDER

if TYPE_CHECKING:
    from lusweb.analysis.models import RegisteredModel

TASK = click.Choice([task.command_name for task in TASKS.values()])
YES = click.option("--yes", is_flag=True, help="Do not ask first.")


def _model(acting: Acting, version: str) -> "RegisteredModel":
    if entry := acting.service.registeredmodel_set.filter(version=version).first():
        return entry
    raise click.UsageError(f"There is no model {version}. `lusweb admin models` lists them.")


@admin.command()
@click.pass_obj
def models(acting: Acting) -> None:
    """List the service's models."""
    from lusweb.research.training.api import RegisteredModelSerializer

    show(
        RegisteredModelSerializer(
            acting.service.registeredmodel_set.order_by("created_at"), many=True
        ).data
    )


@admin.command()
@click.argument("task", type=TASK)
@click.option("--snapshot", required=True, help="An export's id.")
@click.option("--name", required=True)
@click.option("--preset")
@click.option("--fine-tune/--from-imagenet", default=True)
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE")
@click.pass_obj
def train(acting: Acting, /, task: str, **options: Any) -> None:
    """Train a model from a snapshot, and register it."""
    from lusweb.research.training.options import TrainOptions
    from lusweb.research.training.starting import start_training

    chosen = checked(TrainOptions, options | {"task": task.replace("-", "_")})
    show(finished(start_training(acting.service, acting.user, chosen)).result)


@admin.command()
@click.argument("bundle", type=EXISTING_FOLDER)
@click.pass_obj
def register(acting: Acting, bundle: Path) -> None:
    """Register a bundle's folder."""
    from inference.runtime.bundle import Bundle
    from inference.runtime.runner import Classifier
    from lusweb.analysis import registry

    Classifier(loaded := Bundle.load(bundle))
    show({"version": registry.register(acting.service, loaded, acting.user).version})


@admin.command()
@click.argument("version")
@click.option("--snapshot", required=True, help="An export's id.")
@click.pass_obj
def compare(acting: Acting, /, version: str, **options: Any) -> None:
    """Compare a model with the active one."""
    from lusweb.research.training.options import CompareOptions
    from lusweb.research.training.starting import start_comparison

    show(
        finished(
            start_comparison(_model(acting, version), acting.user, checked(CompareOptions, options))
        ).result
    )


def _ask(question: str, yes: bool) -> None:
    """A script has nobody to ask."""
    if not yes and sys.stdin.isatty():
        click.confirm(question, abort=True, err=True)


@admin.command()
@click.argument("version")
@YES
@click.pass_obj
def activate(acting: Acting, version: str, yes: bool) -> None:
    """Put a model in service."""
    from lusweb.analysis import registry

    entry = _model(acting, version)
    active = registry.active_model(acting.service.pk, entry.task)
    replaces = active.version if active else ""
    _ask(f"Put {version} in service, in place of {replaces or 'the starter'}?", yes)
    registry.activate(entry, acting.user, replaces=replaces)
    show({"active": version})


@admin.command("roll-back")
@click.argument("task", type=TASK)
@click.option("--from", "replaces", metavar="VERSION", help="Only if this is in service.")
@YES
@click.pass_obj
def roll_back(acting: Acting, task: str, replaces: str | None, yes: bool) -> None:
    """Go back to the model that was in service before."""
    from lusweb.analysis import registry

    task = task.replace("-", "_")
    if active := registry.active_model(acting.service.pk, task):
        before = registry.model_before(acting.service.pk, task)
        _ask(
            f"Go back from {active.version} to {before.version if before else 'the starter'}?", yes
        )
        replaces = replaces or active.version
    registry.roll_back(acting.service, task, acting.user, replaces=replaces)
    show({"active": registry.active_bundle(acting.service.pk, task).version})


@admin.command()
@click.argument("task", type=TASK)
@click.option("--since", help="The earliest day of scanning, like 2031-03-09.")
@click.pass_obj
def reanalyse(acting: Acting, task: str, since: str | None) -> None:
    """Run the models in service over the clips that this task's has not read."""
    from lusweb.research.training.options import ReanalyseOptions
    from lusweb.research.training.starting import start_reanalysis

    chosen = checked(ReanalyseOptions, {"task": task.replace("-", "_"), "since": since})
    show(finished(start_reanalysis(acting.service, acting.user, chosen)).result)

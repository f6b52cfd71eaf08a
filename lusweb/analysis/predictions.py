"""A run's predictions, for pages, exports and queries. `visibility.py` says who may see them."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from inference.tasks import TASKS
from inference.tasks.lung_map import LUNG_MAP, is_pointed_to
from inference.tasks.task import Output, Summary, Task
from lusweb.analysis.models import Prediction
from lusweb.clips.models import Run

OUTPUTS = [output for task in TASKS.values() for output in task.outputs]


def summaries(run: Run) -> dict[str, Summary]:
    """By task. Prefetch `predictions` to ask this of many runs."""
    return {each.task: each.summary for each in run.predictions.all()}


def flagged_signs(run: Run) -> list[str]:
    """Those that the lung map points to, or is unsure of."""
    findings = summaries(run).get(LUNG_MAP.name, {}).get("findings", {})
    return [sign for sign, finding in findings.items() if is_pointed_to(finding, run.abstained)]


def outputs(run: Run) -> dict[Output, Any]:
    """A value that is missing is "" if it is text, and otherwise None."""
    found, values = summaries(run), {}
    for name, task in TASKS.items():
        for output in task.outputs:
            value: Any = found.get(name)
            for key in output.key.split("."):
                value = value and value.get(key)
            values[output] = "" if value is None and output.kind is str else value
    return values


def by_api_key(run: Run) -> dict[str, Any]:
    return {output.api_key: value for output, value in outputs(run).items()}


def of_run(task: Task, run: str) -> QuerySet[Prediction]:
    return Prediction.objects.filter(run=OuterRef(run), task=task.name)


def predicted(task: Task, column: str, run: str = "pk") -> Subquery:
    """One column of that task's prediction. `run` is the path to the run from the rows being asked."""
    return Subquery(of_run(task, run).values(column))


def has_prediction(task: Task, run: str = "pk", **lookups: Any) -> Exists:
    return Exists(of_run(task, run).filter(**lookups))

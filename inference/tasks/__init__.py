"""What the models answer: one module for each task. Importing this loads no network."""

from inference.errors import BadBundle
from inference.tasks.b_lines import B_LINES
from inference.tasks.classifying import ClassifyingTask
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.task import Task
from inference.tasks.view import VIEW

# Each comes after those whose summaries it reads.
TASKS: dict[str, Task] = {task.name: task for task in (VIEW, B_LINES, LUNG_MAP)}
WITH_HEATMAPS = {name: task for name, task in TASKS.items() if isinstance(task, ClassifyingTask)}


def task_named(name: str) -> Task:
    """For a name that comes from outside, as in a bundle's card."""
    if name not in TASKS:
        raise BadBundle(
            f"This model's task is {name[:40]!r}, which this version of lusweb does not have. "
            f"Its tasks are: {', '.join(TASKS)}."
        )
    return TASKS[name]

"""What the models answer: one module for each task. Importing this loads no network."""

from inference.tasks.b_lines import B_LINES
from inference.tasks.task import Task
from inference.tasks.view import VIEW

# Each comes after those that it needs.
TASKS: dict[str, Task] = {task.name: task for task in (VIEW, B_LINES)}

"""What a model is to answer, and so which of its answers a label makes right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inference.arrays import Mask
from inference.tasks.label import Label
from inference.tasks.task import Task


@dataclass(frozen=True)
class Target:
    task: Task
    scale: str
    labels: tuple[str, ...]  # the names of its classes

    @classmethod
    def of(cls, task: Task) -> Self:
        """On the scale that the task has in service."""
        return cls(task, task.scale, task.labels)

    def allowed(self, label: Label) -> Mask:
        """For each class, whether it would be right: one, several for "B-lines present", or none."""
        classes = self.task.classes(label, self.scale)
        if not set(classes) <= set(range(len(self.labels))):
            raise ValueError(f"{label} is not on the scale {self.scale}")
        return np.isin(np.arange(len(self.labels)), classes)

    def is_answered_by(self, label: Label) -> bool:
        return bool(self.allowed(label).any())

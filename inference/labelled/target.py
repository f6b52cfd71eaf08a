"""What a model is to answer, and so which of its answers a label makes right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inference.arrays import Mask
from inference.runtime.signs import B_LINES, CONSOLIDATION, EFFUSION, FINDINGS, PLEURAL_VIEW, SIGNS
from inference.tasks.label import Label
from inference.tasks.scales import COVERAGE_SCALE, PLEURAL, PRESENCE_SCALE
from inference.tasks.task import Task


def labelled_signs(label: Label) -> dict[str, bool | None]:
    """For each of the lung map's signs: yes, no, or None where the label does not say."""
    is_graded = label.grade is not None and label.scale in (COVERAGE_SCALE, PRESENCE_SCALE)
    return {
        B_LINES: bool(label.grade) if is_graded else None,
        EFFUSION: label.effusion,
        CONSOLIDATION: label.consolidation,
        PLEURAL_VIEW: label.view == PLEURAL if label.view else None,
    }


@dataclass(frozen=True)
class Target:
    task: Task
    scale: str
    labels: tuple[str, ...]  # the names of its classes

    @classmethod
    def of(cls, task: Task) -> Self:
        """On the scale that the task has in service."""
        return cls(task, task.scale, task.labels)

    @property
    def is_map(self) -> bool:
        return self.labels == SIGNS

    def allowed(self, label: Label) -> Mask:
        """For each class, whether it would be right: one, several for "B-lines present", or none.

        For a map, whether the label says no and whether it says yes, to each sign in turn.
        """
        if self.is_map:
            present = labelled_signs(label)
            return np.array([present[name] is answer for name in SIGNS for answer in (False, True)])
        classes = self.task.classes(label, self.scale)
        if not set(classes) <= set(range(len(self.labels))):
            raise ValueError(f"{label} is not on the scale {self.scale}")
        return np.isin(np.arange(len(self.labels)), classes)

    def is_answered_by(self, label: Label) -> bool:
        if self.is_map:
            return any(labelled_signs(label)[name] is not None for name in FINDINGS)
        return bool(self.allowed(label).any())

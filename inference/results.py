"""What the pipeline finds in a clip, and the files that it is written to."""

import csv
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inference.anonymise.plan import Plan
from inference.arrays import Floats
from inference.media.readers.source import TaggedPatient
from inference.outputs import HEATMAPS, TIMELINE, timeline_columns
from inference.runtime.abstain import ADVICE
from inference.runtime.card import Card
from inference.runtime.clip_rules import Verdict, runs
from inference.runtime.heads import FrameScores
from inference.tasks.scales import GRADES, PLEURAL, VIEWS, partition


@dataclass(frozen=True)
class Reading:
    """One model's reading of the clip."""

    card: Card
    version: str
    frames: FrameScores
    verdict: Verdict

    def summary(self) -> dict[str, Any]:
        return {
            "threshold": self.verdict.threshold,
            "span": list(self.verdict.span),
            "key_frame": self.verdict.key_frame,
            "model": self.version,
        }

    @property
    def probability(self) -> float:
        """Rounded down, so that it stays on its own side of the threshold."""
        return float(np.floor(self.verdict.probability * 1e4 + 1e-9) / 1e4)


@dataclass(frozen=True)
class Analysis:
    size: tuple[int, int]
    times_s: Floats
    duration_s: float
    timing_assumed: bool
    mm_per_px: float | None
    patient: TaggedPatient | None
    plan: Plan
    hold: str | None
    view: Reading | None  # None if the model failed
    b_lines: Reading | None
    abstained: str | None  # a key of ADVICE

    def summary(self) -> dict[str, Any]:
        """As JSON, with nothing that could identify the patient."""
        box = self.plan.box
        return {
            "status": "held" if self.hold else "ok",
            "reason": self.hold,
            "frames": len(self.times_s),
            "duration_s": round(self.duration_s, 3),
            "still": len(self.times_s) == 1,
            "timing_assumed": self.timing_assumed,
            "size": list(self.size),
            "beam": np.round(self.plan.outline).astype(int).tolist(),
            "heatmap_box": [box.left, box.top, box.right, box.bottom],
            "covered": [asdict(cover) for cover in self.plan.covers],
            "marker_side": self.plan.marker.side if self.plan.marker else None,
            "turns": self.plan.layout.turns,
            "no_beam": [list(run) for run in runs(~self.plan.layout.shows_beam)],
            "depth_changes": self.plan.layout.depth_changes,
            "mm_per_px": self.mm_per_px,
            "abstained": self.abstained,
            "advice": ADVICE.get(self.abstained or ""),
            "view": self._view(self.view) if self.view else None,
            "b_lines": self._b_lines(self.b_lines) if self.b_lines else None,
        }

    def _view(self, view: Reading) -> dict[str, Any]:
        label = None if self.abstained else VIEWS[view.verdict.label]
        shown = self.plan.layout.shows_beam
        mean = round(float(view.frames.probabilities[shown, 1].mean()), 4)
        answer = {"label": label, "pleural_probability": view.probability}
        if view.frames.subjects is not None:
            lung = float(view.frames.subjects[shown, 0].mean())
            answer["not_lung_probability"] = round(1 - lung, 4)
        return (
            answer
            | {"mean_pleural_probability": mean, "partition": partition(label, mean)}
            | view.summary()
        )

    def _b_lines(self, b_lines: Reading) -> dict[str, Any]:
        cause = self.abstained
        if not cause and self.view is None:
            cause = "view_unknown"
        elif not cause and self.view and VIEWS[self.view.verdict.label] == PLEURAL:
            cause = "pleural_view"
        elif not cause and b_lines.verdict.label and not b_lines.card.knows_grades:
            cause = "present_but_ungraded"
        grade = None if cause else b_lines.verdict.label
        answer = {"grade": grade, "probability": b_lines.probability, "abstained": cause}
        return answer | {"scale": b_lines.card.scale} | b_lines.summary()

    def columns(self) -> dict[str, Floats]:
        """One value for each frame."""
        columns = {"frame": np.arange(len(self.times_s)), "time_s": self.times_s}
        if self.view:
            columns["pleural"] = self.view.frames.probabilities[:, 1]
            columns["pleural_smoothed"] = self.view.verdict.smoothed[:, 1]
        if self.b_lines:
            raw, smoothed = self.b_lines.frames.probabilities, self.b_lines.verdict.smoothed
            columns |= {"b_lines": 1 - raw[:, 0], "b_lines_smoothed": 1 - smoothed[:, 0]}
            for grade in range(raw.shape[1]):
                columns[f"grade_{grade}"] = raw[:, grade]
                columns[f"grade_{grade}_smoothed"] = smoothed[:, grade]
        return columns

    def write(self, folder: Path) -> None:
        found = {
            k: (v.astype(float).round(5) if k != "frame" else v) for k, v in self.columns().items()
        }
        columns = timeline_columns(len(self.b_lines.card.labels) if self.b_lines else GRADES)
        values = [
            found[name].tolist() if name in found else [""] * len(self.times_s) for name in columns
        ]
        with (folder / TIMELINE).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*values, strict=True)])
        for reading in filter(None, (self.view, self.b_lines)):
            levels = np.round(reading.frames.heatmaps * 255).astype(np.uint8)
            np.save(folder / HEATMAPS[reading.card.task], levels)

"""What the map made of one clip: its findings, its counts and its outlines."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inference.arrays import Floats
from inference.outputs import OUTLINES
from inference.runtime.signs import FINDINGS, SIGNS, SignVerdict
from inference.tasks.b_lines import B_LINES
from inference.tasks.lung_map import LUNG_MAP, is_pointed_to
from inference.tasks.lung_map.counting import count_and_coverage, worst_frame
from inference.tasks.lung_map.rays import Rays
from inference.tasks.lung_map.tracing import NOTHING, REGIONS, Trace, b_line_wedges, pleural_lines
from inference.tasks.task import Context, Prediction, Summary, rounded_down

Outlines = dict[str, list[list[list[int]]]]  # one frame's polylines of [x, y], by what they outline


@dataclass(frozen=True)
class Mapped(Prediction):
    verdicts: dict[str, SignVerdict]
    traces: list[Trace]
    rays: Rays
    times_s: Floats
    mm_per_px: float | None
    _counted: dict[float, Floats] = field(default_factory=dict)

    def b_lines_at(self, level: float) -> Summary:
        """The clip's count and coverage, if a B-line is wherever the map is that sure of one."""
        counts, coverages = self._counts(level)
        frame = self._worst(counts)
        coverage = round(float(coverages[self._worst(coverages)]), 3)
        return {"count": int(counts[frame]), "coverage": coverage, "count_frame": frame}

    def summarise(self, context: Context) -> Summary:
        findings = {name: self._finding(name, context) for name in FINDINGS}
        findings["effusion"] |= self._fluid(is_pointed_to(findings["effusion"], context.abstained))
        likeliest = max(findings.values(), key=lambda finding: finding["probability"])
        return {
            "findings": findings,
            "abstained": context.abstained,
            **{key: likeliest[key] for key in ("probability", "threshold", "span", "key_frame")},
            "model": self.version,
        }

    def timeline(self, summaries: Mapping[str, Summary]) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for name in FINDINGS:
            columns[name] = self.frames.probabilities[:, SIGNS.index(name)]
            columns[f"{name}_smoothed"] = self.verdicts[name].smoothed
        if summaries.get(B_LINES.name, {}).get("count") is None:
            return columns
        counts, coverages = self._counts(_b_line_level(summaries))
        return columns | {"b_line_count": counts, "b_line_coverage": coverages}

    def outlines(self, summaries: Mapping[str, Summary]) -> Iterator[Outlines]:
        """Nothing is drawn that the summaries do not say."""
        summary, level = summaries[LUNG_MAP.name], _b_line_level(summaries)
        abstained, findings = summary["abstained"], summary["findings"]
        hidden = {name for name, each in findings.items() if not is_pointed_to(each, abstained)}
        for frame in self.traces:
            frame = NOTHING if abstained and hidden == set(findings) else frame
            shapes = {
                "pleural_line": pleural_lines(frame, self.rays),
                "b_lines": b_line_wedges(frame, level, self.rays),
                **{name: [] if name in hidden else frame.regions[name] for name in REGIONS},
            }
            yield {name: [_whole(line) for line in lines] for name, lines in shapes.items()}

    def write(self, folder: Path, summaries: Mapping[str, Summary]) -> None:
        with (folder / OUTLINES).open("w", encoding="utf-8") as file:
            file.write('{"frames":[')
            for index, frame in enumerate(self.outlines(summaries)):
                file.write("," * bool(index) + json.dumps(frame, separators=(",", ":")))
            file.write("]}")

    def _finding(self, name: str, context: Context) -> Summary:
        """On a clip that is abstained on, a finding can still be possible, but is never cleared."""
        verdict = self.verdicts[name]
        is_said = not context.abstained or (context.shows_lung and verdict.present)
        return {
            "probability": rounded_down(verdict.probability),
            "present": verdict.present if is_said else None,
            "threshold": self.card.clip_rule.threshold,
            "span": list(verdict.span),
            "key_frame": verdict.key_frame,
        }

    def _fluid(self, is_shown: bool) -> Summary:
        frame = self._worst(np.array([each.fluid[2] for each in self.traces]))
        ray, first, length = self.traces[frame].fluid
        if not (is_shown and length):
            return dict.fromkeys(("depth_mm", "depth_line", "depth_frame"))
        ends = self.rays.pixels(np.array([first, first + length]) - 0.5, np.array([ray, ray]))
        depth_mm = self.mm_per_px and float(round(length * self.rays.step_px * self.mm_per_px))
        return {"depth_mm": depth_mm, "depth_line": _whole(ends), "depth_frame": frame}

    def _counts(self, level: float) -> Floats:
        """Each frame's count, and its coverage."""
        if level not in self._counted:
            pairs = [
                count_and_coverage(each.visible, each.b_lines >= level) for each in self.traces
            ]
            self._counted[level] = np.array(pairs).T
        return self._counted[level]

    def _worst(self, values: Floats) -> int:
        shown = np.flatnonzero(self.shows_beam)
        return int(shown[worst_frame(values[shown], self.times_s[shown])])


def _b_line_level(summaries: Mapping[str, Summary]) -> float:
    """Where the grade has no count, no ray reaches it."""
    return summaries.get(B_LINES.name, {}).get("outlined_from") or np.inf


def _whole(points: Floats) -> list[list[int]]:
    whole: list[list[int]] = points.round().astype(int).tolist()
    return whole

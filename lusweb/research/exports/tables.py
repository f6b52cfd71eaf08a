"""The rows of an export. Every column is named here, so nothing else can slip into one."""

import json
from typing import Any

from lusweb.analysis.predictions import OUTPUTS, by_api_key, outputs
from lusweb.clips.models import Run
from lusweb.reading.models import Answer
from lusweb.research.exports.pseudonyms import Pseudonyms
from lusweb.research.labels import Consensus

ANSWER_COLUMNS = (
    "clip",
    "order",
    "reader",
    "source",
    "is_current",
    "blind",
    "first_frame",
    "last_frame",
    "view",
    "grade",
    "scale",
    "unreadable",
    "wrong_zone",
    "b_line_count",
    "sliding",
    "effusion",
    "consolidation",
    "heatmap_plausible",
    "seconds",
    "shown_view",
    "shown_grade",
    "shown_view_model",
    "shown_b_line_model",
    "agreed",
    "lung_point",
    "effusion_size",
    "effusion_character",
    "consolidation_size",
    "bronchograms",
    "key_frame",
    "marks",
    "shown_b_line_count",
    "shown_b_lines_unsure",
    "shown_effusion_present",
    "shown_consolidation_present",
    "shown_lung_map_model",
)
FRAME_LABEL_COLUMNS = ("label_view", "label_grade")


def clip_row(run: Run, consensus: Consensus, names: Pseudonyms) -> dict[str, Any]:
    clip, exam, facts, label = run.clip, run.clip.exam, run.clip.anonymised.facts, consensus.label
    name = names.name("clip", clip.pk)
    left, top, right, bottom = facts["heatmap_box"]
    return {
        "clip": name,
        "file_name": f"clips/{name}.mp4",
        "patient": names.name("patient", exam.patient_id),
        "exam": names.name("exam", exam.pk),
        "split": names.split(exam.patient_id),
        "day": names.day(exam.patient_id, exam.scanned_at),
        "protocol": exam.protocol,
        "zone": clip.zone,
        "position": exam.position,
        "superseded": clip.superseded_by_id is not None,
        "frames": facts["frames"],
        "duration_s": facts["duration_s"],
        **{output.export_column: value for output, value in outputs(run).items()},
        "model_abstained": run.abstained,
        "label_view": label and label.view,
        "label_grade": label and label.grade,
        "label_scale": label and label.scale,
        "label_unreadable": label and label.unreadable,
        "label_source": consensus.source,
        "label_readers": consensus.readers,
        "heatmap_left": left,
        "heatmap_top": top,
        "heatmap_right": right,
        "heatmap_bottom": bottom,
        "geometry": _geometry(facts),
        "mm_per_px": facts["mm_per_px"],
        "label_effusion": label and label.effusion,
        "label_consolidation": label and label.consolidation,
        "label_b_line_count": consensus.b_line_count,
    }


def answer_row(answer: Answer, order: int, is_final: bool, names: Pseudonyms) -> list[Any]:
    """A column that is not worked out here is the answer's field of that name."""
    shown, agreed = by_api_key(answer.shown) if answer.shown else {}, None
    if shown.get("view") and answer.is_complete and answer.first_frame is None:
        agreed = (answer.view, answer.grade) == (shown["view"], shown["grade"])
    derived = {
        "clip": names.name("clip", answer.clip_id),
        "order": order,
        "reader": names.name("reader", answer.reader_id),
        "is_current": is_final,
        **{f"shown_{output.api_key}": shown.get(output.api_key) for output in OUTPUTS},
        "agreed": agreed,
        "marks": json.dumps(answer.marks, separators=(",", ":")),
    }
    return [derived[name] if name in derived else getattr(answer, name) for name in ANSWER_COLUMNS]


def _geometry(facts: dict[str, Any]) -> str:
    from inference.anonymise.geometry import Geometry  # Only the job worker needs OpenCV.

    return json.dumps(Geometry.from_facts(facts).facts(), separators=(",", ":"))

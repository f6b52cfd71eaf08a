"""The view: the surface of the lung, or its base with the diaphragm (VanBerlo et al.)."""

from typing import TYPE_CHECKING, cast

from inference.arrays import Floats
from inference.runtime.signs import PLEURAL_VIEW
from inference.tasks.classifying import Classification, ClassifyingTask
from inference.tasks.fast_recipe import DISTIL, FAST
from inference.tasks.label import Label
from inference.tasks.lung_map import LUNG_MAP
from inference.tasks.scales import PLEURAL, VIEWS
from inference.tasks.task import Context, Output, Summary

if TYPE_CHECKING:
    from inference.runtime.card import Card
    from inference.tasks.lung_map.mapped import Mapped

# The paper counts frames, which we take to be 30 a second.
PAPER_RULE = {"window_s": 17 / 30, "run_s": 7 / 30, "threshold": 0.7}
PRESETS = {
    "fast": FAST | {"hidden": 128, "clip_rule": PAPER_RULE},
    "distil": DISTIL | {"clip_rule": PAPER_RULE},
    "vanberlo": {
        "preprocessing": {
            "colour": True,
            "resize": "bilinear",
            "level": False,
            "mean": 0.449,
            "deviation": 0.226,
        },
        "hidden": 128,
        "dropout": 0.3,
        "augmentation": {
            "flip": True,
            "zoom": 0.2,
            "rotation_degrees": 45,
            "brightness": 0.2,
            "contrast": 0.1,
        },
        "balance": True,
        "optimiser": "adam",
        "learning_rate": 1e-6,
        "l2": 1e-4,
        "schedule": "halve_when_flat",
        "epochs": 15,
        "patience": 5,
        "clip_rule": PAPER_RULE,
    },
}


def partition(view: str | None, mean_pleural_probability: float) -> str:
    """The view paper's sets. Its parenchymal one takes only clips that are clearly so throughout."""
    is_clear = view == PLEURAL or (view and mean_pleural_probability < 0.3)
    return str(view) if is_clear else "unsure"


def _threshold(prediction: Classification, context: Context) -> float:
    """The starter need only lean towards a pleural view where the lung map also sees one."""
    threshold = prediction.verdict.threshold
    mapped = cast("Mapped | None", context.predictions.get(LUNG_MAP.name))
    is_starter = prediction.version == prediction.task.starter_version
    agrees = is_starter and mapped and mapped.verdicts[PLEURAL_VIEW].present is not False
    return min(threshold, 0.5) if agrees else threshold


class View(ClassifyingTask):
    name = "view"
    noun = "view"
    labels = VIEWS
    scale = "view"
    outputs = (
        Output("label", str, "view", "model_view"),
        Output("pleural_probability", float, "pleural_probability", "model_pleural_probability"),
        Output("model", str, "view_model", "view_model"),
    )
    probability_key = "pleural_probability"

    presets = PRESETS
    sheet_field = "view"
    views = VIEWS
    is_binary = True
    has_gate = True

    def summarise(self, prediction: Classification, context: Context) -> Summary:
        frames, counted = prediction.frames, prediction.shows_beam
        threshold = _threshold(prediction, context)
        is_pleural = prediction.verdict.probability >= threshold
        label = None if context.abstained else VIEWS[is_pleural]
        mean = round(float(frames.probabilities[counted, 1].mean()), 4)
        summary: Summary = {"label": label, "pleural_probability": prediction.probability}
        if frames.subjects is not None:
            summary["not_lung_probability"] = round(
                1 - float(frames.subjects[counted, 0].mean()), 4
            )
        summary |= {"mean_pleural_probability": mean, "partition": partition(label, mean)}
        return summary | prediction.basis() | {"threshold": threshold}

    def label_of(self, summary: Summary) -> int | None:
        return VIEWS.index(summary["label"]) if summary["label"] else None

    def classes(self, label: Label, scale: str) -> tuple[int, ...]:
        return (VIEWS.index(label.view),) if label.view else ()

    def curves(self, probabilities: Floats) -> dict[str, Floats]:
        return {"pleural": probabilities[:, 1]}

    def caption(self, summary: Summary) -> str:
        return f"P(pleural view)   {summary['label']}"

    def why_unfit(self, card: "Card") -> str:
        if card.labels == VIEWS and card.architecture.gate:
            return ""
        return (
            "A view model must tell parenchymal from pleural, and have a gate for what is not lung."
        )


VIEW = View()

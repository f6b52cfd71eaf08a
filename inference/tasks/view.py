"""The view: the surface of the lung, or its base with the diaphragm (VanBerlo et al.)."""

from typing import TYPE_CHECKING

from inference.arrays import Floats
from inference.tasks.label import Label
from inference.tasks.scales import PLEURAL, VIEWS
from inference.tasks.task import Output, Prediction, Summary, Task

if TYPE_CHECKING:
    from inference.runtime.card import Card


def partition(view: str | None, mean_pleural_probability: float) -> str:
    """The view paper's sets. Its parenchymal one takes only clips that are clearly so throughout."""
    is_clear = view == PLEURAL or (view and mean_pleural_probability < 0.3)
    return str(view) if is_clear else "unsure"


class View(Task):
    name = "view"
    labels = VIEWS
    scale = "view"
    outputs = (
        Output("label", str, "view", "model_view"),
        Output("pleural_probability", float, "pleural_probability", "model_pleural_probability"),
        Output("model", str, "view_model", "view_model"),
    )
    probability_key = "pleural_probability"

    def summarise(
        self, prediction: Prediction, abstained: str | None, **needed: Summary | None
    ) -> Summary:
        frames, counted = prediction.frames, prediction.shows_beam
        label = None if abstained else VIEWS[prediction.verdict.label]
        mean = round(float(frames.probabilities[counted, 1].mean()), 4)
        summary: Summary = {"label": label, "pleural_probability": prediction.probability}
        if frames.subjects is not None:
            summary["not_lung_probability"] = round(
                1 - float(frames.subjects[counted, 0].mean()), 4
            )
        summary |= {"mean_pleural_probability": mean, "partition": partition(label, mean)}
        return summary | prediction.basis()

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

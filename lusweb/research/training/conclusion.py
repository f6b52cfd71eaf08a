"""What a comparison of two models shows, in one plain sentence."""

from typing import Any

from inference.runtime.signs import B_LINES, FINDINGS
from inference.tasks.scales import FINDING_WORDS

# Each measure's name, and whether more of it is better.
MEASURES = {
    "auc": ("AUC", True),
    "accuracy": ("accuracy", True),
    "sensitivity": ("sensitivity", True),
    "specificity": ("specificity", True),
    "weighted_kappa": ("weighted kappa", True),
    "calibration_error": ("calibration", False),
}
# A lung map is judged on each of these signs, under keys like "effusion_auc".
SIGN_WORDS = {name: FINDING_WORDS[name] for name in FINDINGS} | {B_LINES: "B-lines"}
SIGN_MEASURES = ("auc", "sensitivity", "specificity")
NAMED = MEASURES | {
    f"{sign}_{key}": (f"{MEASURES[key][0]} for {words}", True)
    for sign, words in SIGN_WORDS.items()
    for key in SIGN_MEASURES
}
FEW_PATIENTS = 20  # With fewer, resampling gives intervals that are too narrow.
KEEP = "This is no reason to activate it."


def conclude(measures: dict[str, Any], patients: int) -> dict[str, str]:
    """Only AUC can show a candidate to be better: of so many measures, one may differ by chance."""
    better: list[str] = []
    worse: list[str] = []
    for key, measure in measures.items():
        name, more_is_better = NAMED[key]
        low, high = (measure["difference"] or {}).get("interval") or (0, 0)
        if low > 0 or high < 0:
            (better if (low > 0) == more_is_better else worse).append(name)
    gains, losses = ", ".join(better), ", ".join(worse)
    if patients < FEW_PATIENTS:
        verdict = "too_few"
        needed = f"{patients}, where it takes {FEW_PATIENTS}"
        text = f"Too few patients to tell whether the candidate is better: {needed}. {KEEP}"
    elif better and worse:
        verdict = "mixed"
        text = (
            f"The candidate is better in {gains}, but worse in {losses}. Decide which matters more."
        )
    elif worse:
        verdict, text = (
            "worse",
            f"The candidate is worse in {losses}, and better in nothing. {KEEP}",
        )
    elif "AUC" in gains:
        verdict = "better"
        text = f"The candidate is better in {gains}, and not shown to be worse in anything."
    else:
        hint = f" Its gain in {gains} does not show in AUC." if better else ""
        verdict, text = "unclear", f"The candidate has not been shown to be better.{hint} {KEEP}"
    return {"verdict": verdict, "text": text}

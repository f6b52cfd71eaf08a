"""What a comparison of two models shows, in one plain sentence."""

from typing import Any

# Each measure's name, and whether more of it is better.
MEASURES = {
    "auc": ("AUC", True),
    "accuracy": ("accuracy", True),
    "sensitivity": ("sensitivity", True),
    "specificity": ("specificity", True),
    "weighted_kappa": ("weighted kappa", True),
    "calibration_error": ("calibration", False),
}
FEW_PATIENTS = 20  # With fewer, resampling gives intervals that are too narrow.
KEEP = "This is no reason to activate it."


def conclude(measures: dict[str, Any], patients: int) -> dict[str, str]:
    """Only AUC can show a candidate to be better: of six measures, one may differ by chance."""
    better: list[str] = []
    worse: list[str] = []
    for key, (name, more_is_better) in MEASURES.items():
        low, high = (measures[key]["difference"] or {}).get("interval") or (0, 0)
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
    elif "AUC" in better:
        verdict = "better"
        text = f"The candidate is better in {gains}, and not shown to be worse in anything."
    else:
        hint = f" Its gain in {gains} does not show in AUC." if better else ""
        verdict, text = "unclear", f"The candidate has not been shown to be better.{hint} {KEEP}"
    return {"verdict": verdict, "text": text}

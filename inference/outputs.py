"""The names of the files that the pipeline writes. Importing this loads nothing heavy."""

from inference.tasks.scales import GRADES

CLIP = "clip.mp4"
POSTER = "poster.jpg"
TIMELINE = "frames.csv"
OVERLAY = "overlay.mp4"
HEATMAPS = {"view": "heatmaps-view.npy", "b_lines": "heatmaps-b-lines.npy"}


def timeline_columns(grades: int = GRADES) -> list[str]:
    """A model that failed leaves its columns empty."""
    curves = ["pleural", "b_lines", *(f"grade_{grade}" for grade in range(grades))]
    return ["frame", "time_s", *(curve + end for curve in curves for end in ("", "_smoothed"))]

"""The lung map's figures, from what `lusweb analyse` printed and wrote."""

import json
from pathlib import Path

import numpy as np
import shapely

from benchmarks.figures import DEVELOPMENT, from_probabilities, share
from benchmarks.open_clips import untrained
from benchmarks.real_data import folder
from inference.media.encode import ClipWriter
from inference.media.readers import Frame
from inference.runtime.signs import FINDINGS
from inference.simulator.clips import SimulatedClip
from inference.tasks.lung_map.counting import count_and_coverage, worst_frame

SIMULATED_CLIPS, FIRST_SEED, FRAMES, FPS = 120, 70_000, 24, 12
OUTLINED_CLIP = "lumify_linear_lung"
THRESHOLDS = DEVELOPMENT + " Its thresholds were chosen on them too."


def simulated_rows(out):
    """Writes clips that no training saw, of all four grades alike, and gives the truth of each."""
    (out / "simulated").mkdir(parents=True, exist_ok=True)
    rows, times_s = [], np.arange(FRAMES) / FPS
    for seed in range(FIRST_SEED, FIRST_SEED + SIMULATED_CLIPS):
        frames = list(SimulatedClip(seed, aim=seed % 4, height_px=288).frames(FRAMES, FPS))
        path = out / "simulated" / f"{seed}.mp4"
        with ClipWriter(path, *frames[0].picture.shape[::-1]) as writer:
            for frame, time_s in zip(frames, times_s, strict=True):
                pixels = np.dstack([frame.picture] * 3)
                writer.write(Frame(pixels=pixels, time_s=time_s, length_s=1 / FPS))
        truths = np.array([count_and_coverage(f.visible_rays, f.b_line_rays) for f in frames]).T
        count, coverage = (float(each[worst_frame(each, times_s)]) for each in truths)
        rows.append({"file": path.name, "path": str(path), "count": count, "coverage": coverage})
    return rows


def finding(row, name):
    return row["result"]["findings"][name]


def is_flagged(row):
    return any(finding(row, name)["present"] for name in FINDINGS)


def is_not_cleared(row):
    return not row["result"]["abstained"] and any(
        finding(row, name)["present"] is not False for name in FINDINGS
    )


def finding_auc(measure, name, rows):
    return from_probabilities(
        measure,
        "auc",
        rows,
        lambda row: row[name] == "1",
        lambda row: finding(row, name)["probability"],
    )


def pleural_line(screens):
    """Ten points along the middle of each of the source's own outlines. A missing line is a miss."""
    (result,) = (row["result"] for row in screens if row["file"].startswith(OUTLINED_CLIP))
    frames = json.loads(Path(result["outlines"]).read_text())["frames"]
    depth_px, rows = np.ptp(np.array(result["beam"])[:, 1]), []
    for label in json.loads((folder("extra") / f"{OUTLINED_CLIP}.json").read_text()):
        if label["label"] == "pleural_line":
            band = shapely.Polygon(label["polygon"]).convex_hull
            drawn = shapely.MultiLineString(frames[label["frame"]]["pleural_line"])
            left, top, right, bottom = band.bounds
            for x in np.linspace(left, right, 12)[1:-1]:
                middle = band.intersection(shapely.LineString([(x, top), (x, bottom)])).centroid
                is_near = middle.distance(drawn) <= 0.03 * depth_px
                rows.append({"file": OUTLINED_CLIP, "near": is_near})
    method = "Points on the source's own outlines of one clip, so there is no interval."
    return share("Pleural line within 3% of the depth", rows, lambda row: row["near"], method)


def counts(simulated):
    def is_within(key, margin):
        def test(row):
            found = row["result"]["b_lines"][key]
            return found is not None and abs(found - row[key]) <= margin

        return test

    count, coverage = is_within("count", 1), is_within("coverage", 0.1)
    method = (
        "Through `lusweb analyse`, on simulated clips that no training saw. No answer is a miss."
    )
    return [
        share("B-line count within 1", simulated, count, method),
        share("Coverage within 10 points", simulated, coverage, method),
        share(
            "Both count and coverage", simulated, lambda row: count(row) and coverage(row), method
        ),
    ]


def map_figures(blues, pocus, screens, simulated):
    pocus = untrained(pocus)
    solid = [row for row in pocus if "1" in (row["consolidation"], row["healthy"])]
    either = [row for row in pocus if "1" in (row["effusion"], row["consolidation"])]
    healthy = [row for row in pocus if row["healthy"] == "1"]
    clear = [row for row in blues if float(row["soldati_score"]) == 0]
    assessed = [row for row in pocus if row["effusion"]]
    return [
        finding_auc("Consolidation against healthy, AUC, POCUS", "consolidation", solid),
        finding_auc("Effusion against the rest, AUC, POCUS", "effusion", assessed),
        share("POCUS clips with either sign, flagged", either, is_flagged, THRESHOLDS),
        share(
            "POCUS clips with either sign, flagged or unsure", either, is_not_cleared, THRESHOLDS
        ),
        share("Healthy POCUS clips flagged", healthy, is_flagged, THRESHOLDS),
        share("COVID-BLUES clips of Soldati score 0 flagged", clear, is_flagged, THRESHOLDS),
        share(
            "COVID-BLUES clips of Soldati score 0 flagged or unsure",
            clear,
            is_not_cleared,
            THRESHOLDS,
        ),
        pleural_line(screens),
        *counts(simulated),
    ]

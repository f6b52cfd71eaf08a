"""The starter models and the anonymiser on real clips, through `lusweb analyse`."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.figures import DEVELOPMENT, from_probabilities, patients, share
from benchmarks.lung_map import map_figures, simulated_rows
from benchmarks.open_clips import CREDITS, untrained
from benchmarks.real_data import listing
from inference.labelled.splits import patient_folds
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from inference.simulator.clips import SimulatedClip

SETS = ("blues", "pocus", "dicom", "screens")
MODEL_LABELLED = " The views are model-labelled, with doubtful clips left out, which flatters it."
LIMITS = (
    "Not a certified medical device.",
    "It learned from simulation and a few real clips, and has had no independent or prospective validation.",
    "B-line grades 1 to 3 have had no expert validation: the public labels say only present or absent.",
    "Does not assess sliding, effusion or consolidation. A low grade does not mean a safe patient.",
)


def analysed(out):
    """Each set's rows, with their results. A finished run in `out` is used again."""
    rows, saved = {name: listing(name) for name in SETS}, out / "results.jsonl"
    rows["simulated"] = simulated_rows(out)
    if not saved.exists():
        paths = [row["path"] for each in rows.values() for row in each]
        command = [sys.executable, "-m", "lusweb", "analyse", *paths, "--out", out]
        saved.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    results = {each["input"]: each for each in map(json.loads, saved.read_text().splitlines())}
    return {name: [row | {"result": results[row["path"]]} for row in rows[name]] for name in rows}


def b_line_auc(measure, rows):
    return from_probabilities(
        measure,
        "auc",
        rows,
        lambda row: row["b_lines"] == "1",
        lambda row: row["result"]["b_lines"]["probability"],
    )


def gate_cross_validated(lung, not_lung):
    """The gate's threshold was chosen on these files, so choose it again without each fold's patients."""
    rows, thresholds = lung + not_lung, np.arange(3, 10) / 10
    probabilities = np.array([row["result"]["view"]["not_lung_probability"] for row in rows])
    is_lung = np.arange(len(rows)) < len(lung)
    declined = probabilities[:, None] > thresholds
    folds = patient_folds(patients(rows), is_lung.astype(int), 5, 0)
    for fold in range(5):
        mistakes = (declined[folds != fold] == is_lung[folds != fold, None]).sum(0)
        for at in np.flatnonzero(folds == fold):
            rows[at]["declined"] = declined[at, mistakes.argmin()]
    method = "The gate alone, with its threshold chosen in 5 folds by patient."
    return [
        share("Gate declines lung clips", lung, lambda row: row["declined"], method),
        share(
            "Gate declines files that are not lung", not_lung, lambda row: row["declined"], method
        ),
    ]


def heatmap_peaks(frames=400):
    """Is the enlarged heatmap's brightest pixel on a B-line, and does one cross its cell?"""
    classifier, rows, seed = Classifier(Bundle.load(STARTERS / "b_lines")), [], 0
    while len(rows) < frames:
        frame = SimulatedClip(seed := seed + 1, aim=1, height_px=256, cropped=seed % 2 == 0).frame(
            0
        )
        if frame.label.grade == 1:
            heat = classifier([frame.picture]).heatmaps[0]
            large = cv2.resize(heat, frame.picture.shape[::-1])
            y, x = np.unravel_index(large.argmax(), large.shape)
            cell = cv2.resize(
                np.float32(heat == heat.max()), large.shape[::-1], interpolation=cv2.INTER_NEAREST
            )
            near = frame.b_lines[cell > 0].any()
            rows.append({"file": seed, "on": frame.b_lines[y, x], "near": near})
    method = "Simulated grade-1 frames that no training saw."
    return [
        share("Heatmap peak on a B-line's own pixels", rows, lambda row: row["on"], method),
        share(
            "Heatmap's peak cell crossed by a B-line",
            rows,
            lambda row: row["near"],
            method,
        ),
    ]


def figures(blues, pocus, dicom, screens, simulated):
    def view(row):
        return row["result"]["view"]["label"]

    def abstained(row):
        return row["result"]["abstained"]

    viewed = [row for row in pocus if row["view_model_labelled"]]
    upper = [row for row in blues if row["zone"][1] == "1"]
    not_lung = [row for row in dicom + screens if not row["what"].startswith("LUNG")]
    clear = [row for row in pocus if "1" in (row["b_lines"], row["healthy"])]
    unseen = [row for row in untrained(pocus) if row in clear]
    return {
        "view": [
            share(
                "View accuracy, POCUS; no answer counts as wrong",
                [row for row in untrained(pocus) if row["view_model_labelled"]],
                lambda row: view(row) == row["view_model_labelled"],
                DEVELOPMENT + MODEL_LABELLED + " The patients that it learned from are left out.",
            ),
            from_probabilities(
                "View calibration error, POCUS, with the clips that it learned from",
                "calibration_error",
                viewed,
                lambda row: row["view_model_labelled"] == "pleural",
                lambda row: row["result"]["view"]["pleural_probability"],
                DEVELOPMENT + MODEL_LABELLED,
            ),
            share(
                "COVID-BLUES upper points called pleural", upper, lambda row: view(row) == "pleural"
            ),
            share("COVID-BLUES clips abstained on", blues, abstained),
            share("Files that are not lung, abstained on", not_lung, abstained),
            *gate_cross_validated(blues + pocus, not_lung),
        ],
        "b_lines": [
            b_line_auc("B-lines present, AUC, COVID-BLUES", blues),
            b_line_auc("B-lines against healthy, AUC, POCUS, all clips", clear),
            b_line_auc("The same, without the patients that it learned from", unseen),
            *heatmap_peaks(),
        ],
        "lung_map": map_figures(blues, pocus, screens, simulated),
    }


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--write-cards", is_flag=True, help="Put the figures into the starters' cards.")
def main(out, write_cards):
    sets = analysed(out)
    for name, rows in sets.items():
        held = [row["file"] for row in rows if row["result"]["status"] == "held"]
        print(f"Held, {name}: {len(held)} of {len(rows)}", held)
    for task, measured in figures(**sets).items():
        for figure in measured:
            print(f"{figure.measure}: {figure.value:.3f} {figure.interval}, n={figure.count}")
        if write_cards:
            bundle = Bundle.load(STARTERS / task)
            tuned = [each for each in bundle.card.figures if "cross-validated by" in each.method]
            changes = {"figures": (*measured, *tuned), "licence": "Apache-2.0", "credits": CREDITS}
            changes |= {} if task == "lung_map" else {"limits": LIMITS}
            replace(bundle, card=bundle.card.model_copy(update=changes)).save(STARTERS / task)


if __name__ == "__main__":
    main()

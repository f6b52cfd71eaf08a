"""The training settings on which each task builds its default preset."""

from typing import Any

Settings = dict[str, Any]  # the fields of a training Recipe, which checks them

FAST: Settings = {
    "dropout": 0.2,
    "frozen_stages": 2,
    "augmentation": {
        "flip": True,
        "zoom": 0.08,
        "rotation_degrees": 4,
        "vertical_shift": 0.03,
        "contrast": 0.1,
        "gamma": 0.25,
    },
    "frames_per_clip": 16,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "l2": 0.02,
    "schedule": "one_cycle",
    "epochs": 4,
    "steps_per_epoch": 100,
    "patience": 4,
    "label_smoothing": 0.04,
}

# One layer and a linear head, on the five frozen stages that the starters share.
ON_TRUNK: Settings = {"stages": 5, "frozen_stages": 5, "hidden": 0, "weak_models": 1}
DISTIL: Settings = {
    **FAST,
    **ON_TRUNK,
    "distil": True,
    "stride": 16,
    "dropout": 0,
    "augmentation": {
        "flip": True,
        "zoom": 0.2,
        "rotation_degrees": 9,
        "vertical_shift": 0.09,
        "shear": 0.05,
        "contrast": 0.2,
        "gamma": 0.4,
    },
    "frames_per_clip": 24,
    "learning_rate": 3e-3,
    "l2": 0.05,
    "epochs": 3,
    "steps_per_epoch": 500,
}

# The lung map's. With real clips, simulated frames still make up most of each batch.
_MAP = FAST | {
    "stride": 16,
    "stages": 5,
    "dropout": 0.1,
    "augmentation": FAST["augmentation"] | {"zoom": 0.12, "rotation_degrees": 6, "gamma": 0.35},
    "learning_rate": 2.5e-3,
    "label_smoothing": 0.02,
    "clip_rule": {"window_s": 0.7, "unsure_from": 0.3},
}
MAP_PRESETS = {"fast": _MAP, "long": _MAP | {"epochs": 10, "steps_per_epoch": 500, "patience": 10}}

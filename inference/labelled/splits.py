"""Splits are always by patient: frames of one chest on both sides would flatter any model."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from inference.arrays import Integers, Mask
from inference.errors import BadTrainingData

MOST_HELD_OUT = 500  # patients; more would only slow each epoch


def patient_folds(patients: Integers, labels: Integers, folds: int, seed: int) -> Integers:
    """Each row's fold, with the labels spread over the folds as evenly as patients allow."""
    count = len(np.unique(patients))
    if count < folds:
        raise BadTrainingData(f"{folds} folds need at least {folds} patients; there are {count}.")
    if np.unique(labels, return_counts=True)[1].max() < folds:
        labels = np.zeros_like(labels)
    assigned = np.zeros(len(patients), int)
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    for fold, (_, rows) in enumerate(splitter.split(patients, labels, patients)):
        assigned[rows] = fold
    return assigned


def held_out(patients: Integers, labels: Integers, seed: int) -> Mask:
    """About a sixth of the patients, to stop training on."""
    everyone = np.unique(patients)
    if len(everyone) < 2:
        raise BadTrainingData("Training needs at least 2 patients, so that one can be held out.")
    if len(everyone) > MOST_HELD_OUT * 6:
        return np.isin(patients, np.random.default_rng(seed).permutation(everyone)[:MOST_HELD_OUT])
    folds = patient_folds(patients, labels, min(6, len(everyone)), seed)
    return folds == folds.min()

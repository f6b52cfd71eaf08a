"""Models that say what a test tells them to, so that rules are tested apart from any weights."""

import copy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.heads import FrameScores
from inference.runtime.signs import FINDINGS, MASK_PX, MASKS, SIGNS

PLEURA_ROW = 16


def painted(b_lines=(), effusion=False, consolidation=False, level=1.0):
    """One frame's masks. `b_lines` are ranges of columns; the pleural line spans columns 12 to 52."""
    masks = dict(zip(MASKS, np.zeros((len(MASKS), MASK_PX, MASK_PX)), strict=True))
    masks["pleural_line"][PLEURA_ROW - 1 : PLEURA_ROW + 1, 12:52] = 1
    for first, end in b_lines:
        masks["b_lines"][PLEURA_ROW:, first:end] = level
    masks["effusion"][24:40, 20:32] = effusion
    masks["consolidation"][28:44, 36:46] = consolidation
    return (np.stack(list(masks.values())) * 255).astype(np.uint8)


class Scripted:
    """`script` gives a frame's probabilities and heatmaps from its number."""

    backbones = SimpleNamespace(batch=4)

    def __init__(self, task, script, version=None):
        starter = Bundle.load(STARTERS / task)
        self.card, self.version = starter.card, version or starter.version
        self._script, self._scored = script, 0

    def score(self, shrunk, shared):
        frames = range(self._scored, self._scored + len(shrunk))
        self._scored += len(shrunk)
        probabilities, heatmaps = map(np.array, zip(*map(self._script, frames), strict=True))
        return FrameScores(np.zeros(len(shrunk)), probabilities, heatmaps)


def scripted_map(masks=None, **signs):
    """It outlines the findings that it gives any probability, unless `masks` says otherwise."""
    if masks is None:
        masks = painted(effusion="effusion" in signs, consolidation="consolidation" in signs)
    each = masks if callable(masks) else lambda frame: masks
    probabilities = [signs.get(sign, 0.01) for sign in SIGNS]
    return Scripted("lung_map", lambda frame: (probabilities, each(frame)))


def scripted_classifier(task, probabilities, version=None):
    return Scripted(task, lambda frame: (probabilities, np.zeros((4, 4))), version)


def without_findings(lung_map):
    """The real map, but it flags nothing. A simulated clip may hold fluid or solid lung by chance."""
    kept = np.array([sign not in FINDINGS for sign in SIGNS])

    def score(shrunk, shared):
        scores = lung_map.score(shrunk, shared)
        return replace(scores, probabilities=scores.probabilities * kept)

    quiet = copy.copy(lung_map)
    quiet.score = score
    return quiet

"""Two models' measures on the same clips, with patients resampled together."""

from collections.abc import Callable
from typing import Any

import numpy as np

from inference.arrays import Floats
from inference.evaluation.evaluate import Scored, clip_outcomes
from inference.evaluation.metrics import Outcomes, with_intervals
from inference.labelled.target import said_of_signs
from inference.runtime.bundle import Bundle
from inference.runtime.card import Card
from inference.runtime.signs import decide_sign
from inference.tasks.label import Label
from lusweb.research.training.conclusion import MEASURES, SIGN_MEASURES, SIGN_WORDS

Measures = Callable[[Floats], dict[str, float]]  # from a weight for each clip
ROLES = ("candidate", "active", "difference")


def compared(bundles: dict[str, Bundle], scored: dict[str, list[Scored]]) -> dict[str, Any]:
    """Each measure, for each of the ROLES. Both arguments are by the first two."""
    candidate, active = (_measures(bundles[role].card, scored[role]) for role in ROLES[:2])

    def measures(weights: Floats) -> dict[str, float]:
        new, old = candidate(weights), active(weights)
        return {
            f"{name} {role}": value
            for name in new
            for role, value in zip(
                ROLES, (new[name], old[name], new[name] - old[name]), strict=True
            )
        }

    patients = np.array([each.clip.patient for each in scored["active"]])
    table: dict[str, Any] = {}
    for key, found in with_intervals(measures, patients).items():
        name, role = key.split()
        table.setdefault(name, {})[role] = found
    return table


def _measures(card: Card, scored: list[Scored]) -> Measures:
    if not card.architecture.masks:
        outcomes = clip_outcomes(scored)
        assert outcomes
        return lambda weights: _chosen(outcomes.measures(weights), tuple(MEASURES))
    by_sign = {sign: _sign_outcomes(card, sign, scored) for sign in SIGN_WORDS}
    return lambda weights: {
        f"{sign}_{key}": value
        for sign, (outcomes, assessed) in by_sign.items()
        for key, value in _chosen(outcomes.measures(weights * assessed), SIGN_MEASURES).items()
    }


def _chosen(measures: dict[str, float], keys: tuple[str, ...]) -> dict[str, float]:
    return {key: measures[key] for key in keys}


def _sign_outcomes(card: Card, sign: str, scored: list[Scored]) -> tuple[Outcomes, Floats]:
    """A row for every clip, and whether its label says anything of this sign."""
    said = [said_of_signs(each.clip.label or Label())[sign] for each in scored]
    verdicts = [
        decide_sign(
            card, sign, each.scores.probabilities, each.times_s, each.duration_s, each.shows_beam
        )
        for each in scored
    ]
    outcomes = Outcomes(
        allowed=np.array([(not value, bool(value)) for value in said]),
        predicted=np.array([bool(verdict.present) for verdict in verdicts], int),
        probability=np.array([verdict.probability for verdict in verdicts]),
        patient=np.array([each.clip.patient for each in scored]),
    )
    return outcomes, np.array([value is not None for value in said])

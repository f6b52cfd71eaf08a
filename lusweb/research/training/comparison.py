"""Two models' measures on the same clips, with patients resampled together."""

from typing import Any, NamedTuple

import numpy as np

from inference.arrays import Floats, Mask
from inference.evaluation.evaluate import Scored, clip_outcomes
from inference.evaluation.metrics import Outcomes, with_intervals
from inference.labelled.target import labelled_signs
from inference.runtime.bundle import Bundle
from inference.runtime.card import Card
from inference.runtime.signs import decide_sign
from inference.tasks.label import Label
from lusweb.research.training.conclusion import MEASURES, SIGN_MEASURES, SIGN_WORDS

ROLES = ("candidate", "active", "difference")
FEWEST_OF_A_KIND = 5  # patients. Resampling fewer hides how much the next one could differ.


class Question(NamedTuple):
    """A classifier answers one, and a lung map one for each sign."""

    prefix: str
    keys: tuple[str, ...]
    outcomes: Outcomes
    assessed: Mask

    def measures(self, weights: Floats) -> dict[str, float]:
        found = self.outcomes.measures(weights * self.assessed)
        return {self.prefix + key: found[key] for key in self.keys}

    def too_rare(self) -> set[str]:
        """The measures that rest on too few patients with the sign, or without it."""
        kinds = {"sensitivity": self.outcomes.positive, "specificity": ~self.outcomes.positive}
        return {
            self.prefix + name
            for key, rows in kinds.items()
            if len(set(self.outcomes.patient[rows & self.assessed])) < FEWEST_OF_A_KIND
            for name in (key, "auc")
        }


def compared(bundles: dict[str, Bundle], scored: dict[str, list[Scored]]) -> dict[str, Any]:
    """Each measure, for each of the ROLES. Both arguments are by the first two."""
    candidate, active = (_questions(bundles[role].card, scored[role]) for role in ROLES[:2])

    def measures(weights: Floats) -> dict[str, float]:
        new, old = _measured(candidate, weights), _measured(active, weights)
        return {
            f"{name} {role}": value
            for name in new
            for role, value in zip(
                ROLES, (new[name], old[name], new[name] - old[name]), strict=True
            )
        }

    patients = np.array([each.clip.patient for each in scored["active"]])
    too_rare = {name for each in active for name in each.too_rare()}
    table: dict[str, Any] = {}
    for key, found in with_intervals(measures, patients).items():
        name, role = key.split()
        is_bare = found and name in too_rare
        table.setdefault(name, {})[role] = found | {"interval": None} if is_bare else found
    return table


def _questions(card: Card, scored: list[Scored]) -> list[Question]:
    if card.architecture.masks:
        return [
            Question(f"{sign}_", SIGN_MEASURES, *_sign_outcomes(card, sign, scored))
            for sign in SIGN_WORDS
        ]
    outcomes = clip_outcomes(scored)
    assert outcomes
    return [Question("", tuple(MEASURES), outcomes, np.ones(len(scored), bool))]


def _measured(questions: list[Question], weights: Floats) -> dict[str, float]:
    return {name: value for each in questions for name, value in each.measures(weights).items()}


def _sign_outcomes(card: Card, sign: str, scored: list[Scored]) -> tuple[Outcomes, Mask]:
    """A row for every clip, and whether its label says anything of this sign."""
    truths = [labelled_signs(each.clip.label or Label())[sign] for each in scored]
    verdicts = [
        decide_sign(
            card, sign, each.scores.probabilities, each.times_s, each.duration_s, each.shows_beam
        )
        for each in scored
    ]
    outcomes = Outcomes(
        allowed=np.array([(not value, bool(value)) for value in truths]),
        predicted=np.array([bool(verdict.present) for verdict in verdicts], int),
        probability=np.array([verdict.probability for verdict in verdicts]),
        patient=np.array([each.clip.patient for each in scored]),
    )
    return outcomes, np.array([value is not None for value in truths])

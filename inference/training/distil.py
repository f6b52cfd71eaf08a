"""Teach a small top on a frozen trunk to answer as a larger model does.

Neither the teacher nor the trunk changes, so each runs once on every picture, and the epochs then
take seconds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, interpolate, pad

from inference.arrays import Picture
from inference.progress import Progress, counted
from inference.runtime.backbones import Shared
from inference.runtime.bundle import Bundle
from inference.runtime.networks import Network
from inference.runtime.runner import Classifier
from inference.runtime.subjects import LUNG, SUBJECTS
from inference.training.augment import augment, blended, degraded
from inference.training.examples import Examples
from inference.training.fit import Job, quick_precision
from inference.training.recipes import Recipe

MOST_PICTURES, MOST_CHECKED, AT_ONCE = 16_000, 256, 8
REAL_SHARE, DEGRADED_SHARE, BLENDED_SHARE = 0.25, 0.7, 0.3
PLACES_WEIGHT, SUBJECT_WEIGHT = 0.05, 4
UNKNOWN = -1


class Answers(NamedTuple):
    """Of some pictures: what the trunk makes of them, and what the teacher says."""

    features: Tensor
    scores: Tensor  # as `_score_maps` gives them
    gate: Tensor
    subject: Tensor  # UNKNOWN for a blend


@dataclass(frozen=True)
class Imitation:
    recipe: Recipe
    train: Answers
    validation: Answers
    work: Path
    seed: int
    device: str
    progress: Progress

    @property
    def frames(self) -> int:
        return len(self.train.features)

    def losses(self, network: Network, epoch: int, steps: int) -> Iterator[Tensor]:
        rng = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        for rows in torch.from_numpy(rng.integers(self.frames, size=(steps, self.recipe.batch))):
            yield self._loss(network, Answers(*(each[rows] for each in self.train)))

    @torch.no_grad()
    def validation_loss(self, network: Network) -> float:
        return float(self._loss(network.eval(), self.validation))

    def _loss(self, network: Network, answers: Answers) -> Tensor:
        trunk, scores, gate, subject = (each.to(self.device) for each in answers)
        member: Any = network.members[0]
        with quick_precision(self.device):
            inputs = trunk.to(torch.float32, memory_format=torch.channels_last)
            features = member.bn2(member.conv_head(inputs))
        given = _score_maps(network, features := features.float())
        gap = _centred(given - interpolate(scores, given.shape[2:], mode="bilinear"))
        loss = gap.mean((2, 3)).square().mean()
        if scores.shape[-1] > 1:
            loss = loss + PLACES_WEIGHT * gap.square().mean()
        if network.gate:
            logits = network.gate(features.mean((2, 3)))
            logits[:, SUBJECTS.index(LUNG)] += (
                self.recipe.gate_shift
            )  # It learns to make up for it.
            wrong = cross_entropy(
                logits, subject, ignore_index=UNKNOWN, reduction="none", label_smoothing=0.02
            )
            loss = loss + _centred(logits - gate).square().mean() + SUBJECT_WEIGHT * wrong.mean()
        return loss


def imitation(job: Job, teacher: Bundle, student: Bundle, simulated: Examples | None) -> Imitation:
    """`simulated` frames are added to the job's real ones, so that every kind of picture is seen."""
    saved, recipe = job.work / "answers.pt", job.recipe
    if not saved.exists():
        rng = np.random.default_rng([job.seed, 3])
        torch.manual_seed(job.seed)
        count = pictures_wanted(recipe)
        real = round(count * REAL_SHARE) if simulated else count
        draws = [(job.train, real), *([(simulated, count - real)] if simulated else [])]
        checked = [(job.validation, min(MOST_CHECKED, count))]
        asked = [_ask(job, teacher, student, each, rng) for each in (draws, checked)]
        torch.save([tuple(each) for each in asked], saved.with_suffix(".part"))
        saved.with_suffix(".part").replace(saved)
    train, validation = (Answers(*each) for each in torch.load(saved, weights_only=True))
    return Imitation(recipe, train, validation, job.work, job.seed, job.device, job.progress)


def pictures_wanted(recipe: Recipe) -> int:
    steps = recipe.epochs * (recipe.steps_per_epoch or MOST_PICTURES)
    return min(steps * recipe.batch, MOST_PICTURES)


@torch.no_grad()
def _ask(
    job: Job,
    teacher: Bundle,
    student: Bundle,
    draws: list[tuple[Examples, int]],
    rng: np.random.Generator,
) -> Answers:
    heads = Network.from_bundle(teacher)
    models = Classifier(teacher, job.device), Classifier(student)
    batches = [
        examples[rows]
        for examples, count in draws
        for rows in np.array_split(
            np.resize(rng.permutation(len(examples)), count), -(-count // AT_ONCE)
        )
    ]
    parts = []
    for batch in counted(batches, "asking the teacher", len(batches), job.progress):
        pictures, subject = _varied(batch, job.recipe, rng), torch.from_numpy(batch.subject)
        if rng.random() < BLENDED_SHARE:
            pictures, subject = blended(pictures), torch.full_like(subject, UNKNOWN)
        taught, own = (_maps(model, pictures) for model in models)
        features = taught["features"]
        gate = heads.gate(features.mean((2, 3))) if heads.gate else torch.zeros(len(batch), 0)
        parts.append((own["sixteenth"].half(), _score_maps(heads, features), gate, subject))
    return Answers(*map(torch.cat, zip(*parts, strict=True)))


def _varied(batch: Examples, recipe: Recipe, rng: np.random.Generator) -> Picture:
    greys = (
        degraded(g, rng) if rng.random() < DEGRADED_SHARE else g for g in batch.frames()[..., 0]
    )
    pairs = zip(greys, batch.focus, strict=True)
    return np.stack([augment(*pair, recipe.augmentation, rng)[0] for pair in pairs])


def _maps(model: Classifier, greys: Picture) -> dict[str, Tensor]:
    how = model.card.preprocessing
    pictures = how.normalise(np.stack([how.shrink(grey) for grey in greys]))
    shared: Shared = {}
    features = torch.from_numpy(model.backbones(pictures, shared))
    pieces = [torch.as_tensor(maps["sixteenth"]) for maps in shared.popitem()[1]]
    return {"features": features, "sixteenth": torch.cat(pieces)}


def _score_maps(network: Network, features: Tensor) -> Tensor:
    """Their mean is the logits, and every heatmap is a weighted sum of them.

    Under a hidden layer that does not hold, so there is one cell for the whole picture.
    """
    cells = features.mean((2, 3), keepdim=True) if network.hidden else features
    maps = network.classify(cells.movedim(1, -1))
    return pad(maps, (int(network.shape.is_binary), 0)).movedim(-1, 1)


def _centred(logits: Tensor) -> Tensor:
    return logits - logits.mean(1, keepdim=True)

"""From labelled frames and a recipe to a bundle."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from inference.errors import BadTrainingData, PlainError
from inference.labelled.clips import ClipData
from inference.labelled.splits import held_out
from inference.progress import Progress, counted, quietly
from inference.runtime.bundle import CARD, Bundle
from inference.runtime.card import Architecture, Card
from inference.runtime.devices import check_device
from inference.runtime.networks import Network
from inference.training.ensemble import ensemble
from inference.training.examples import Example, Examples, clip_examples, store
from inference.training.fit import Job, fit
from inference.training.gate import fit_gate
from inference.training.recipes import Recipe
from inference.training.simulated import SimulatedData

WORK, BEST_MEMBER = "work", "best-member"
LAST_LAYERS = ("conv_head", "bn2")
TAUGHT = ("scale", "labels", "calibration", "knows_grades")  # A student has these from its teacher.
LIMITS = ("Not a certified medical device.", "Does not assess sliding, effusion or consolidation.")


@dataclass(frozen=True)
class Training:
    """What to train. Without a `base` to fine-tune, it starts from ImageNet weights."""

    name: str
    recipe: Recipe
    data: ClipData | SimulatedData
    out: Path
    base: Bundle | None = None
    seed: int = 0
    device: str = "cpu"
    progress: Progress = quietly

    def prepare(self) -> Examples:
        """Read the frames, or pick up the work of an interrupted run of this same training."""
        work = self.begin()
        return store(self._examples(), self.data.target, self.recipe.preprocessing, work)

    def begin(self) -> Path:
        """The folder for its unfinished work."""
        check_device(self.device)
        if (self.out / CARD).exists():
            raise PlainError(f"{self.out} already holds a model. Choose another folder.")
        base = self.base.version if self.base else None
        settings = json.dumps([self.recipe.model_dump(), self.data.fingerprint, base, self.seed])
        record = self.out / WORK / "training.json"
        if record.exists() and record.read_text() != settings:
            raise PlainError(
                f"{self.out} holds an unfinished run with other data or settings. "
                "Repeat that command to resume it, or choose another folder."
            )
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record.write_text(settings)
        return record.parent

    def _examples(self) -> Iterator[Example]:
        data = self.data
        if isinstance(data, ClipData):
            return clip_examples(data, self.recipe.frames_per_clip, self.progress)
        examples = data.examples(every_kind=self.recipe.distil or data.target.task.has_gate)
        return counted(examples, "simulating", data.count, self.progress)

    def run(self, examples: Examples, part: str) -> list[Bundle]:
        """The model and, for an ensemble, its best member. `part` names this run's checkpoints."""
        job = self.job(examples, part)
        networks, losses = [], []
        for index in range(job.recipe.weak_models):
            own = replace(job, seed=self.seed + index)
            networks.append(self.network(own, index))
            losses.append(fit(networks[-1], own, f"model-{index + 1}"))
        networks = [networks[index] for index in np.argsort(losses)[:2]]
        if len(networks) > 1:
            networks = [ensemble(networks, job), networks[0]]
        for network in networks:
            if network.gate and (len(networks) > 1 or not examples.subject.any()):
                fit_gate(network, job, self.data.target)
        return [network.to_bundle(self._card(network, job)) for network in networks]

    def finish(self, bundles: list[Bundle]) -> None:
        for bundle in bundles[1:]:
            bundle.save(self.out / BEST_MEMBER)
        bundles[0].save(self.out)
        shutil.rmtree(self.out / WORK)

    def job(self, examples: Examples, part: str) -> Job:
        if self.recipe.distil and self.base and self.base.card.labels != self.data.target.labels:
            raise BadTrainingData(
                "To distil a model, use clips that are labelled on its own scale."
            )
        if examples.allowed[examples.allowed.any(1)].all(0).any():
            raise BadTrainingData("Every clip has the same label, so there is nothing to learn.")
        check = held_out(examples.patient, examples.allowed.argmax(1), self.seed)
        train, recipe = examples[~check], self.recipe
        if recipe.own_statistics and not self.base:
            sample = train[:: len(train) // 200 + 1].frames()
            own = {"mean": float(sample.mean() / 255), "deviation": float(sample.std() / 255)}
            preprocessing = recipe.preprocessing.model_copy(update=own)
            recipe = recipe.model_copy(update={"preprocessing": preprocessing})
        (work := self.out / WORK / part).mkdir(exist_ok=True)
        teacher = (
            Network.from_bundle(self.base).to(self.device) if self.base and recipe.distil else None
        )
        return Job(
            recipe, train, examples[check], work, self.seed, self.device, teacher, self.progress
        )

    def network(self, job: Job, index: int = 0) -> Network:
        recipe, target = job.recipe, self.data.target
        base = Network.from_bundle(self.base) if self.base else None
        whole = base is not None and recipe.weak_models == 1 and not recipe.distil
        shape = Architecture(
            members=base.shape.members if base and whole else 1,
            stride=recipe.stride,
            stages=recipe.stages,
            hidden=recipe.hidden,
            outputs=1 if target.task.is_binary else len(target.labels),
            gate=target.task.has_gate,
        )
        torch.manual_seed(job.seed)
        network = Network(shape, dropout=recipe.dropout, imagenet=base is None)
        if base and self.base and base.shape == shape and self.base.card.scale == target.scale:
            network.load_state_dict(base.state_dict())
        elif base:  # Scores on one scale say nothing of another, so the head starts afresh.
            for offset, member in enumerate(network.members):
                weights = base.members[(index + offset) % len(base.members)].state_dict()
                if shape.stages != base.shape.stages:  # They share only the layers before the last.
                    weights = {k: v for k, v in weights.items() if not k.startswith(LAST_LAYERS)}
                member.load_state_dict(weights, strict=False)
        return network

    def _card(self, network: Network, job: Job) -> Card:
        recipe, base = job.recipe, self.base.card if self.base else None
        kept_head = base and (base.scale, base.architecture) == (
            self.data.target.scale,
            network.shape,
        )
        saw_grades = bool((job.train.allowed[:, 1:].sum(1) == 1).any())
        how = "distilled" if recipe.distil else "fine-tuned"
        start = f"{how} from {self.base.version}" if self.base else "from ImageNet weights"
        card = Card(
            name=self.name,
            task=recipe.task,
            scale=self.data.target.scale,
            labels=self.data.target.labels,
            architecture=network.shape,
            preprocessing=recipe.preprocessing,
            clip_rule=recipe.clip_rule,
            knows_grades=saw_grades or bool(kept_head and base and base.knows_grades),
            trained_on=tuple(sorted({*self.data.marks, *(base.trained_on if base else ())})),
            training_data=f"{self.data.description}; {start}.",
            recipe=recipe.model_dump(exclude={"task", "preprocessing", "clip_rule"})
            | {"seed": self.seed},
            limits=LIMITS,
        )
        taught = TAUGHT if base and recipe.distil else ()
        return card.model_copy(update={name: getattr(base, name) for name in taught})

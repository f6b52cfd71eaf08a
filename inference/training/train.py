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
from inference.labelled.target import Target
from inference.progress import Progress, counted, quietly
from inference.runtime.backbones import TRUNK_LAYERS
from inference.runtime.bundle import CARD, STARTERS, Bundle
from inference.runtime.card import Architecture, Card
from inference.runtime.devices import check_device
from inference.runtime.networks import Network
from inference.runtime.preprocessing import Preprocessing
from inference.tasks.lung_map import LUNG_MAP
from inference.training.distil import REAL_SHARE, imitation, pictures_wanted
from inference.training.ensemble import ensemble
from inference.training.examples import Example, Examples, clip_examples, store
from inference.training.fit import Job, Lesson, fit
from inference.training.gate import fit_gate
from inference.training.recipes import Recipe
from inference.training.simulated import SimulatedData

WORK, BEST_MEMBER = "work", "best-member"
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
    trunk: Bundle | None = None  # whose first five stages a distilled model keeps

    @property
    def _sources(self) -> list[Bundle]:
        """The models that it learns from. It takes its first weights from the last of them."""
        if not self.base:
            return []
        if not self.recipe.distil:
            return [self.base]
        return [self.base, self.trunk or Bundle.load(STARTERS / LUNG_MAP.name)]

    def prepare(self) -> Examples:
        """Read the frames, or pick up the work of an interrupted run of this same training."""
        return self._stored(self.begin())

    def begin(self) -> Path:
        """The folder for its unfinished work."""
        check_device(self.device)
        if (self.out / CARD).exists():
            raise PlainError(f"{self.out} already holds a model. Choose another folder.")
        given = [each.version for each in self._sources]
        settings = json.dumps([self.recipe.model_dump(), self.data.fingerprint, given, self.seed])
        record = self.out / WORK / "training.json"
        if record.exists() and record.read_text() != settings:
            raise PlainError(
                f"{self.out} holds an unfinished run with other data or settings. "
                "Repeat that command to resume it, or choose another folder."
            )
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record.write_text(settings)
        return record.parent

    def _stored(self, folder: Path) -> Examples:
        how = self.recipe.preprocessing
        if self.recipe.distil and self.base:  # The teacher may see more finely than its student.
            how = Preprocessing(size_px=self.base.card.preprocessing.size_px)
        return store(self._examples(), self.data.target, how, folder)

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
            losses.append(fit(networks[-1], self.lesson(own, networks[-1]), f"model-{index + 1}"))
        networks = [networks[index] for index in np.argsort(losses)[:2]]
        if len(networks) > 1:
            networks = [ensemble(networks, job), networks[0]]
        for network in networks:
            learned_gate = len(networks) == 1 and (job.recipe.distil or examples.subject.any())
            if network.gate and not learned_gate:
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
        if not self.recipe.distil and examples.allowed[examples.allowed.any(1)].all(0).any():
            raise BadTrainingData("Every clip has the same label, so there is nothing to learn.")
        check = held_out(examples.patient, examples.allowed.argmax(1), self.seed)
        train, recipe = examples[~check], self.recipe
        if recipe.own_statistics and not self.base:
            sample = train[:: len(train) // 200 + 1].frames()
            own = {"mean": float(sample.mean() / 255), "deviation": float(sample.std() / 255)}
            preprocessing = recipe.preprocessing.model_copy(update=own)
            recipe = recipe.model_copy(update={"preprocessing": preprocessing})
        (work := self.out / WORK / part).mkdir(exist_ok=True)
        return Job(recipe, train, examples[check], work, self.seed, self.device, self.progress)

    def lesson(self, job: Job, network: Network) -> Lesson:
        if not (self.recipe.distil and self.base):
            return job
        simulated = None
        if isinstance(self.data, ClipData):
            count = round(pictures_wanted(job.recipe) * (1 - REAL_SHARE))
            more = replace(
                self, data=SimulatedData(Target.of(self.data.target.task), count, self.seed)
            )
            simulated = more._stored(self.out / WORK / "simulated")
        return imitation(job, self.base, network.to_bundle(self._card(network, job)), simulated)

    def network(self, job: Job, index: int = 0) -> Network:
        recipe, target = job.recipe, self.data.target
        base = Network.from_bundle(self._sources[-1]) if self.base else None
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
        if whole and base and (base.shape, self._sources[0].card.scale) == (shape, target.scale):
            network.load_state_dict(base.state_dict())
        elif base:  # Scores on one scale say nothing of another, so the head starts afresh.
            for offset, member in enumerate(network.members):
                weights = base.members[(index + offset) % len(base.members)].state_dict()
                if recipe.distil or shape.stages != base.shape.stages:
                    weights = {k: v for k, v in weights.items() if k.startswith(TRUNK_LAYERS)}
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
        cards = [each.card for each in self._sources]
        if recipe.distil:
            start += f", on the trunk of {self._sources[-1].version}"
        if recipe.distil and isinstance(self.data, ClipData):
            start = f"with frames from the lusweb simulator; {start}"
        card = Card(
            name=self.name,
            task=recipe.task,
            scale=self.data.target.scale,
            labels=self.data.target.labels,
            architecture=network.shape,
            preprocessing=recipe.preprocessing,
            clip_rule=recipe.clip_rule,
            knows_grades=saw_grades or bool(kept_head and base and base.knows_grades),
            trained_on=tuple(sorted({*self.data.marks, *(m for c in cards for m in c.trained_on)})),
            training_data=f"{self.data.description}; {start}.",
            recipe=recipe.model_dump(exclude={"task", "preprocessing", "clip_rule"})
            | {"seed": self.seed},
            limits=LIMITS,
            credits=tuple(dict.fromkeys(line for each in cards for line in each.credits)),
        )
        taught = TAUGHT if base and recipe.distil else ()
        return card.model_copy(update={name: getattr(base, name) for name in taught})

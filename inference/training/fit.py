"""Train one network, with early stopping and a checkpoint after every epoch."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from timm.optim import AdaBelief
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim import Optimizer, lr_scheduler

from inference.arrays import Picture
from inference.errors import BadTrainingData
from inference.progress import Progress, Step, quietly
from inference.runtime.networks import Network
from inference.training.augment import augment
from inference.training.examples import Examples
from inference.training.losses import focus_loss, label_loss
from inference.training.recipes import Recipe

FLAT_EPOCHS = 3


class Lesson(Protocol):
    """What `fit` needs: the settings, the folder that lets it resume, and the losses."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def work(self) -> Path: ...
    @property
    def device(self) -> str: ...
    @property
    def progress(self) -> Progress: ...
    @property
    def frames(self) -> int: ...
    def losses(self, network: Network, epoch: int, steps: int) -> Iterator[Tensor]: ...
    def validation_loss(self, network: Network) -> float: ...


@dataclass(frozen=True)
class Job:
    """One training run: what on, how, where, and the folder that lets it resume."""

    recipe: Recipe
    train: Examples
    validation: Examples
    work: Path
    seed: int
    device: str = "cpu"
    progress: Progress = quietly

    @property
    def frames(self) -> int:
        return len(self.train)

    def losses(self, network: Network, epoch: int, steps: int) -> Iterator[Tensor]:
        return (_loss(network, self, *each) for each in _batches(self, epoch, steps))

    def validation_loss(self, network: Network) -> float:
        return validation_loss(network, self)

    def tensor(self, pictures: Picture) -> Tensor:
        batch = torch.from_numpy(self.recipe.preprocessing.normalise(pictures))
        return batch.to(self.device, memory_format=torch.channels_last)

    def tensors(self, examples: Examples) -> Iterator[Tensor]:
        size = self.recipe.batch
        return (
            self.tensor(examples[at : at + size].frames()) for at in range(0, len(examples), size)
        )

    def allowed(self, examples: Examples) -> Tensor:
        return torch.from_numpy(examples.allowed).to(self.device)


def make_optimiser(recipe: Recipe, parameters: Iterable[nn.Parameter]) -> Optimizer:
    if recipe.optimiser == "adamw":
        return torch.optim.AdamW(parameters, recipe.learning_rate, weight_decay=recipe.l2)
    # A penalty of l2 times the squared weights has twice that as its gradient.
    if recipe.optimiser == "adam":
        return torch.optim.Adam(parameters, recipe.learning_rate, weight_decay=2 * recipe.l2)
    return AdaBelief(
        parameters, recipe.learning_rate, weight_decay=2 * recipe.l2, decoupled_decay=False
    )


def quick_precision(device: str) -> torch.autocast:
    """bfloat16, but without the processor's own instructions that is far slower than single."""
    if device == "cpu":
        is_quick = bool(torch.cpu._is_avx512_bf16_supported())
    else:
        is_quick = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(torch.device(device).type, torch.bfloat16, is_quick)


@torch.no_grad()
def pooled_features(network: Network, job: Job, examples: Examples) -> Tensor:
    network.to(job.device).eval()
    return torch.cat([network.features(batch).mean((2, 3)) for batch in job.tensors(examples)])


@torch.no_grad()
def validation_loss(network: Network, job: Job) -> float:
    pooled = pooled_features(network, job, job.validation)
    loss = label_loss(network.classify(pooled), job.allowed(job.validation))
    return float(loss + _gate_loss(network, pooled, job.validation))


def fit(network: Network, job: Lesson, name: str) -> float:
    """Leave the network with its best epoch's weights, and return their validation loss."""
    recipe = job.recipe
    network.to(job.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    frozen = _freeze(network, recipe.frozen_stages)
    optimiser = make_optimiser(recipe, [p for p in network.parameters() if p.requires_grad])
    steps = recipe.steps_per_epoch or -(-job.frames // recipe.batch)
    schedule = _schedule(recipe, optimiser, steps)
    parts: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    state: dict[str, Any] = {"epoch": 0, "best_epoch": 0, "best_loss": float("inf"), "best": None}
    checkpoint = job.work / f"{name}.pt"
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=job.device, weights_only=True)
        for key, part in parts.items():
            part.load_state_dict(state[key])

    note = ""
    while state["epoch"] < min(recipe.epochs, state["best_epoch"] + recipe.patience):
        network.train()
        frozen.eval()
        done = state["epoch"] * steps
        for step_loss in job.losses(network, state["epoch"], steps):
            optimiser.zero_grad()
            step_loss.backward()
            optimiser.step()
            if recipe.schedule == "one_cycle":
                schedule.step()
            done += 1
            job.progress(Step(name, done, recipe.epochs * steps, note))
        loss = job.validation_loss(network)
        if isinstance(schedule, lr_scheduler.ReduceLROnPlateau):
            schedule.step(loss)
        state["epoch"] += 1
        if loss < state["best_loss"]:
            best = copy.deepcopy(network.state_dict())
            state.update(best=best, best_loss=loss, best_epoch=state["epoch"])
        state.update({key: part.state_dict() for key, part in parts.items()})
        torch.save(state, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        note = f"validation loss {loss:.3f}"
        job.progress(Step(name, done, recipe.epochs * steps, note))
    if state["best"] is None:
        raise BadTrainingData("Training diverged. Try a lower learning rate.")
    network.load_state_dict(state["best"])
    network.eval()
    return float(state["best_loss"])


def _freeze(network: Network, stages: int) -> nn.Module:
    """The first stages hold plain edges and textures, and take the most time to train."""
    frozen = nn.ModuleList()
    member: Any
    for member in network.members if stages else ():
        is_all = stages > len(member.blocks) and not network.shape.masks
        last = [member.conv_head, member.bn2] if is_all else []
        frozen.extend([member.conv_stem, member.bn1, *member.blocks[:stages], *last])
    return frozen.requires_grad_(False)


def _schedule(recipe: Recipe, optimiser: Optimizer, steps: int) -> lr_scheduler.LRScheduler:
    if recipe.schedule == "one_cycle":
        total = max(recipe.epochs * steps, 20)  # Fewer leave no whole step for the warm-up.
        return lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, total, pct_start=0.1)
    if recipe.schedule == "halve_when_flat":
        # torch acts on the first flat epoch after its patience.
        return lr_scheduler.ReduceLROnPlateau(
            optimiser, factor=0.5, patience=FLAT_EPOCHS - 1, eps=0
        )
    return lr_scheduler.ConstantLR(optimiser, factor=1)


def _batches(job: Job, epoch: int, steps: int) -> Iterator[tuple[Examples, Tensor, Tensor]]:
    """Seeded by the epoch, so that a resumed run sees what an unbroken one would."""
    recipe, count = job.recipe, len(job.train)
    rng = np.random.default_rng([job.seed, epoch])
    torch.manual_seed(int(rng.integers(2**31)))
    wanted = steps * recipe.batch
    if recipe.balance:
        order = rng.choice(count, wanted, p=job.train.balanced_odds())
    else:  # Epochs carry on through one shuffle after another, so no frame repeats early.
        first, skip = divmod(epoch * wanted, count)
        passes = range(first, first + (skip + wanted) // count + 1)
        shuffles = [np.random.default_rng([job.seed, 1, n]).permutation(count) for n in passes]
        order = np.concatenate(shuffles)[skip : skip + wanted]
    for chosen in order.reshape(steps, recipe.batch):
        batch = job.train[chosen]
        pairs = zip(batch.frames(), batch.focus, strict=True)
        changed = [augment(picture, focus, recipe.augmentation, rng) for picture, focus in pairs]
        pictures, focus = map(np.stack, zip(*changed, strict=True))
        yield batch, job.tensor(pictures), torch.from_numpy(focus).to(job.device) / 255


def _loss(network: Network, job: Job, batch: Examples, pictures: Tensor, focus: Tensor) -> Tensor:
    features = network.features(pictures)
    pooled = features.mean((2, 3))
    logits = network.classify(pooled)
    loss = label_loss(logits, job.allowed(batch), job.recipe.label_smoothing)
    if job.recipe.focus and not network.hidden:
        loss = loss + job.recipe.focus * focus_loss(features, network.head.weight, logits, focus)
    return loss + _gate_loss(network, pooled, batch)


def _gate_loss(network: Network, pooled: Tensor, examples: Examples) -> Tensor | float:
    if network.gate is None or not examples.subject.any():
        return 0
    subjects = torch.from_numpy(examples.subject).to(pooled.device)
    return cross_entropy(network.gate(network.dropout(pooled)), subjects, label_smoothing=0.02)

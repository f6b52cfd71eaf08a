"""What the map is shown at each step, and how its answers are marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from inference.arrays import Integers
from inference.progress import Progress, quietly
from inference.runtime.networks import Network
from inference.training.augment import augment, degraded
from inference.training.fit import quick_precision
from inference.training.lung_map.examples import UNKNOWN, Records
from inference.training.recipes import Recipe

MASK_WEIGHTS = (4.0, 4.5, 0.7, 2.0, 2.0, 0.7)  # in the order of MASKS; thin ones count for more
DICE_WEIGHT, HEAD_WEIGHT = 0.5, 0.4


@dataclass(frozen=True)
class Source:
    records: Records
    rows: Integers  # those that are trained on
    held_out: Integers
    share: float  # of each batch


@dataclass(frozen=True)
class MapLesson:
    recipe: Recipe
    sources: list[Source]
    work: Path
    seed: int
    device: str = "cpu"
    progress: Progress = quietly

    @property
    def frames(self) -> int:
        return sum(len(source.rows) for source in self.sources)

    def losses(self, network: Network, epoch: int, steps: int) -> Iterator[Tensor]:
        """Seeded by the epoch, so that a resumed run sees what an unbroken one would."""
        rng = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        draws = []
        for source in self.sources:
            each = max(round(source.share * self.recipe.batch), 1)
            draws.append(np.resize(rng.permutation(source.rows), (steps, each)))
        for rows in zip(*draws, strict=True):
            pairs = zip(self.sources, rows, strict=True)
            batch = np.concatenate([source.records[chosen] for source, chosen in pairs])
            for frame in batch:
                frame["picture"], frame["masks"] = augment(
                    degraded(frame["picture"], rng), frame["masks"], self.recipe.augmentation, rng
                )
            yield self._loss(network, batch)

    @torch.no_grad()
    def validation_loss(self, network: Network) -> float:
        network.eval()
        return sum(
            source.share * float(self._loss(network, np.asarray(source.records[rows]))) / parts
            for source in self.sources
            if (parts := -(-len(source.held_out) // self.recipe.batch))
            for rows in np.array_split(source.held_out, parts)
        )

    def _loss(self, network: Network, batch: Records) -> Tensor:
        def tensor(field: str) -> Tensor:
            return torch.from_numpy(batch[field].copy()).to(self.device)

        pictures = torch.from_numpy(
            self.recipe.preprocessing.normalise(batch["picture"][..., None])
        )
        with quick_precision(self.device):
            masks, signs = network.outline(
                pictures.to(self.device, memory_format=torch.channels_last)
            )
        truth = tensor("masks").permute(0, 3, 1, 2).contiguous() / 255
        head = _sign_loss(signs.float(), tensor("signs"), self.recipe.label_smoothing)
        return _mask_loss(masks.float(), truth, tensor("outlined")) + HEAD_WEIGHT * head


def _mask_loss(logits: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    def total(each_pixel: Tensor) -> Tensor:
        return (each_pixel.mean((2, 3)) * known).mean(0)

    entropy = total(softplus(logits) - logits * truth)
    found = logits.sigmoid()
    overlap = (2 * total(found * truth) + 1e-4) / (total(found) + total(truth) + 1e-4)
    return entropy @ logits.new_tensor(MASK_WEIGHTS) + DICE_WEIGHT * (1 - overlap).mean()


def _sign_loss(logits: Tensor, truth: Tensor, smoothing: float) -> Tensor:
    softened = truth.clamp(min=0) * (1 - smoothing) + smoothing / 2
    each = binary_cross_entropy_with_logits(logits, softened, reduction="none")
    return (each * (truth != UNKNOWN)).mean(0).sum()

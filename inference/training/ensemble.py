"""The TiAssisto ensemble: two frozen weak models, and one new layer over both their features."""

import copy

import torch
from torch import Tensor, nn

from inference.runtime.networks import Network
from inference.training.fit import Job, make_optimiser, pooled_features
from inference.training.losses import label_loss

MOST_FRAMES = 4000  # A single layer needs no more, and each costs a pass through both networks.
EPOCHS, PATIENCE, BATCH = 60, 10, 128


def ensemble(weak: list[Network], job: Job) -> Network:
    shape = weak[0].shape.model_copy(update={"members": len(weak), "hidden": 0})
    joined = Network(shape).to(job.device)
    joined.members = nn.ModuleList(network.members[0] for network in weak)
    order = torch.randperm(len(job.train), generator=torch.Generator().manual_seed(job.seed))
    sets = [
        (pooled_features(joined, job, examples), job.allowed(examples))
        for examples in (job.train[order[:MOST_FRAMES].numpy()], job.validation)
    ]
    if not weak[0].hidden:
        # Start from the members' mean answer, which keeps what they learned of where to look.
        with torch.no_grad():
            joined.head.weight.copy_(torch.cat([each.head.weight for each in weak], 1) / len(weak))
            joined.head.bias.copy_(torch.stack([each.head.bias for each in weak]).mean(0))
    tries = [
        _fit_layer(copy.deepcopy(joined.head), job, job.seed + seed, *sets)
        for seed in range(job.recipe.ensemble_seeds)
    ]
    joined.head = min(tries, key=lambda each: each[0])[1]
    return joined.eval()


def _fit_layer(
    layer: nn.Linear,
    job: Job,
    seed: int,
    train: tuple[Tensor, Tensor],
    check: tuple[Tensor, Tensor],
) -> tuple[float, nn.Linear]:
    shuffler = torch.Generator().manual_seed(seed)
    optimiser = make_optimiser(job.recipe, layer.parameters())
    best, best_epoch = (float("inf"), layer), 0
    for epoch in range(EPOCHS):
        for rows in torch.randperm(len(train[0]), generator=shuffler).split(BATCH):
            optimiser.zero_grad()
            label_loss(layer(train[0][rows]), train[1][rows], job.recipe.label_smoothing).backward()
            optimiser.step()
        with torch.no_grad():
            loss = float(label_loss(layer(check[0]), check[1]))
        if loss < best[0]:
            best, best_epoch = (loss, copy.deepcopy(layer)), epoch
        elif epoch - best_epoch >= PATIENCE:
            break
    return best

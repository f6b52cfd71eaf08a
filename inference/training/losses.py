"""What training minimises."""

import torch
from torch import Tensor
from torch.nn import functional


def label_loss(logits: Tensor, allowed: Tensor, smoothing: float = 0) -> Tensor:
    """Cross entropy against a set of right labels. Frames with none count for nothing."""
    if logits.shape[1] == 1:  # One sigmoid is a softmax against zero.
        logits = functional.pad(logits, (1, 0))
    labelled = allowed.any(1)
    log_probabilities = logits[labelled].log_softmax(1)
    right = log_probabilities.masked_fill(~allowed[labelled], -torch.inf).logsumexp(1)
    losses = -(1 - smoothing) * right - smoothing * log_probabilities.mean(1)
    return losses.sum() / labelled.sum().clamp(min=1)


def focus_loss(features: Tensor, head_weight: Tensor, logits: Tensor, focus: Tensor) -> Tensor:
    """How far the Grad-CAM of "any B-lines" strays from where the B-lines are known to be."""
    # A smoothly enlarged map peaks at a cell's centre, so a line through the centre counts most.
    cells = features.shape[2], features.shape[3]
    centres = functional.interpolate(focus[:, None], cells, mode="bilinear")[:, 0]
    target = (centres + functional.adaptive_avg_pool2d(focus, cells) / 2).flatten(1) ** 2
    known = target.sum(1) > 0
    gradient = logits[:, 1:].softmax(1).detach() @ head_weight[1:] - head_weight[0]
    cam = torch.einsum("nc,ncp->np", gradient, features.flatten(2))
    shares = target[known] / target[known].sum(1, keepdim=True)
    divergence = functional.kl_div((cam[known] / 4).log_softmax(1), shares, reduction="sum")
    return divergence / known.sum().clamp(min=1)

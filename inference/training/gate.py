"""Give a model that saw only lungs a gate, so that it too can say "this is not lung"."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from inference.labelled.target import Target
from inference.runtime.networks import Network
from inference.runtime.subjects import SUBJECTS
from inference.simulator.clips import KINDS, SimulatedClip
from inference.tasks.label import Label
from inference.training.examples import Example, store
from inference.training.fit import Job, pooled_features
from inference.training.simulated import FIRST_SEED

MOST_FRAMES = 600  # of each source


def fit_gate(network: Network, job: Job, target: Target) -> None:
    """A linear probe on frozen features, so the model itself is as its recipe made it."""
    count = min(max(len(job.train), 2 * len(KINDS)), MOST_FRAMES)
    frames = (
        SimulatedClip(FIRST_SEED + index, KINDS[index % len(KINDS)], cropped=index % 3 > 0).frame(0)
        for index in range(count)
    )
    examples = (Example(f.picture, Label(), 0, 0, SUBJECTS.index(f.subject)) for f in frames)
    simulated = store(examples, target, job.recipe.preprocessing, job.work / "gate")
    own = job.train[np.random.default_rng(job.seed).permutation(len(job.train))[:count]]
    features = torch.cat([pooled_features(network, job, each) for each in (simulated, own)])
    probe = LogisticRegression(C=0.1, max_iter=2000)
    probe.fit(features.cpu().numpy(), np.concatenate([simulated.subject, own.subject]))
    assert network.gate is not None
    state = {"weight": torch.from_numpy(probe.coef_), "bias": torch.from_numpy(probe.intercept_)}
    network.gate.load_state_dict(state)

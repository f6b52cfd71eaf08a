"""From the simulator, and from real clips if there are any, to a lung map's bundle."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from inference.arrays import Integers, Mask
from inference.errors import BadTrainingData
from inference.labelled.clips import ClipData
from inference.labelled.splits import held_out
from inference.progress import counted
from inference.runtime.bundle import Bundle
from inference.runtime.card import Card
from inference.runtime.runner import Classifier
from inference.runtime.signs import FINDINGS, MASKS, PLEURAL_LINE, SIGNS
from inference.training.fit import fit
from inference.training.lung_map.examples import Records, simulated, store
from inference.training.lung_map.lesson import MapLesson, Source
from inference.training.lung_map.network import starting_network
from inference.training.lung_map.real import real_examples
from inference.training.simulated import on_all_cores
from inference.training.train import Training

# Of each batch. The rest is simulated, which keeps the outlines exact.
REAL_SHARE, PAINTED_SHARE = 0.12, 0.18
MOST_CHECKED, MOST_FRAMES_OF_A_CLIP = 256, 64
LIMITS = (
    "Not a certified medical device.",
    "It can say that fluid or consolidation is possible, and never that there is none.",
    "Its outlines and B-line counts have had no expert validation.",
    "Does not assess lung sliding.",
)


def train_map(training: Training, frames: int) -> Bundle:
    """`frames` is the most that are simulated."""
    recipe, data, base = training.recipe, training.data, training.base
    if isinstance(data, ClipData) and base is None:
        raise BadTrainingData(
            "A yes or no cannot teach outlines, so real clips can only fine-tune a lung map. "
            "Start from the active model, or give --base starter-lung-map."
        )
    work, size = training.begin(), recipe.preprocessing.size_px
    sources = _real_sources(training, data, base) if isinstance(data, ClipData) and base else []
    if recipe.steps_per_epoch:
        frames = min(frames, recipe.epochs * recipe.steps_per_epoch * recipe.batch + recipe.batch)
    made = on_all_cores(partial(simulated, size, training.seed), frames)
    records = store(
        counted(made, "simulating", frames, training.progress), size, work / "simulated"
    )
    is_checked = np.arange(len(records)) < min(MOST_CHECKED, len(records) // 6)
    rest = 1 - sum(source.share for source in sources)
    sources.append(_source(records, np.ones_like(is_checked), is_checked, rest))

    torch.manual_seed(training.seed)
    network = starting_network(base, recipe.dropout)
    fit(
        network,
        MapLesson(recipe, sources, work, training.seed, training.device, training.progress),
        "model",
    )
    card = Card(
        name=training.name,
        task=recipe.task,
        scale=data.target.scale,
        labels=SIGNS,
        architecture=network.shape,
        preprocessing=recipe.preprocessing,
        clip_rule=recipe.clip_rule,
        sign_calibrations=base.card.sign_calibrations if base else {},
        trained_on=tuple(sorted({*data.marks, *(base.card.trained_on if base else ())})),
        training_data=_described(training, len(records)),
        recipe=recipe.model_dump(exclude={"task", "preprocessing", "clip_rule"})
        | {"seed": training.seed},
        credits=base.card.credits if base else (),
        limits=LIMITS,
    )
    training.finish([model := network.to_bundle(card)])
    return model


def _real_sources(training: Training, data: ClipData, base: Bundle) -> list[Source]:
    recipe = training.recipe
    per_clip = recipe.frames_per_clip or MOST_FRAMES_OF_A_CLIP
    examples = real_examples(data, Classifier(base), per_clip, training.seed, training.progress)
    records = store(examples, recipe.preprocessing.size_px, training.begin() / "real")
    is_painted = records["outlined"][:, MASKS.index(PLEURAL_LINE)]
    has_finding = (records["signs"][:, [SIGNS.index(name) for name in FINDINGS]] == 1).any(1)
    is_checked = held_out(
        records["patient"], (has_finding & ~is_painted).astype(int), training.seed
    )
    real = _source(records, ~is_painted, is_checked, REAL_SHARE)
    sources = [
        replace(real, rows=_balanced(real.rows, has_finding[real.rows])),
        _source(records, is_painted, is_checked, PAINTED_SHARE),
    ]
    return [source for source in sources if len(source.rows)]


def _source(records: Records, chosen: Mask, is_checked: Mask, share: float) -> Source:
    checked = np.flatnonzero(chosen & is_checked)
    checked = checked[:: len(checked) // MOST_CHECKED + 1]
    return Source(records, np.flatnonzero(chosen & ~is_checked), checked, share)


def _balanced(rows: Integers, has_finding: Mask) -> Integers:
    """Findings are rare, so their frames are repeated until they are about a quarter of all."""
    repeats = np.clip((~has_finding).sum() // (3 * max(has_finding.sum(), 1)), 1, 10)
    return np.repeat(rows, np.where(has_finding, repeats, 1))


def _described(training: Training, frames: int) -> str:
    parts = [f"{frames:,} frames from the lusweb simulator, seed {training.seed}"]
    if isinstance(training.data, ClipData):
        parts.append(training.data.description)
    base = training.base
    parts.append(f"fine-tuned from {base.version}" if base else "from the starters' trunk")
    return "; ".join(parts) + "."

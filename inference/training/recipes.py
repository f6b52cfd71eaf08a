"""How to train: our fast default for each task, and each paper's recipe as published."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, ValidationError

from inference.errors import PlainError
from inference.runtime.card import PAPER_FPS, Card, ClipRule, Part
from inference.runtime.preprocessing import Preprocessing


class Augmentation(Part):
    """Each number is the largest change either way."""

    flip: bool = False
    zoom: float = 0
    rotation_degrees: float = 0
    vertical_shift: float = 0
    shear: float = 0
    brightness: float = 0
    contrast: float = 0
    gamma: float = 0


class Recipe(Part):
    task: str
    preprocessing: Preprocessing = Preprocessing()
    own_statistics: bool = False  # Take the mean and deviation from the training frames.
    stride: Literal[16, 32] = 32
    stages: Literal[5, 7] = 7
    hidden: int = Field(default=0, ge=0)
    dropout: float = Field(default=0, ge=0, lt=1)
    frozen_stages: int = Field(default=0, ge=0, le=8)  # of 7; 8 also freezes the last convolution
    augmentation: Augmentation
    frames_per_clip: int | None = Field(default=None, ge=1)  # None takes every frame
    balance: bool = False  # Draw each class equally often, and each of its clips too.
    optimiser: Literal["adamw", "adam", "adabelief"]
    learning_rate: float = Field(gt=0)
    l2: float = Field(default=0, ge=0)  # for AdamW, the weight decay
    schedule: Literal["one_cycle", "halve_when_flat", "constant"]
    batch: int = Field(default=32, ge=2)
    epochs: int = Field(ge=1)
    steps_per_epoch: int | None = Field(default=None, ge=1)  # None is one pass over the frames
    patience: int = Field(ge=1)
    label_smoothing: float = Field(default=0, ge=0, lt=1)
    focus: float = Field(default=0, ge=0)  # How firmly heatmaps are held to known B-lines.
    distil: bool = False  # Learn the base model's scores and heatmaps, and not the labels.
    weak_models: int = Field(default=1, ge=1)  # With two or more, the best two become an ensemble.
    ensemble_seeds: int = Field(default=5, ge=1)
    clip_rule: ClipRule


PAPER_VIEW_RULE = ClipRule(window_s=17 / PAPER_FPS, run_s=7 / PAPER_FPS, threshold=0.7)
WORST_WINDOW = ClipRule(window_s=0.5)
FINE_TUNING_RATE = 3e-4

_FAST = Recipe(
    task="view",
    hidden=128,
    dropout=0.2,
    frozen_stages=2,
    augmentation=Augmentation(
        flip=True, zoom=0.08, rotation_degrees=4, vertical_shift=0.03, contrast=0.1, gamma=0.25
    ),
    frames_per_clip=16,
    optimiser="adamw",
    learning_rate=1e-3,
    l2=0.02,
    schedule="one_cycle",
    epochs=4,
    steps_per_epoch=100,
    patience=4,
    label_smoothing=0.04,
    clip_rule=PAPER_VIEW_RULE,
)
_FAST_B_LINES = _FAST.model_copy(
    update={"task": "b_lines", "stride": 16, "hidden": 0, "focus": 0.3, "clip_rule": WORST_WINDOW}
)

PRESETS: dict[tuple[str, str], Recipe] = {
    ("view", "fast"): _FAST,
    ("b_lines", "fast"): _FAST_B_LINES,
    ("b_lines", "ensemble"): _FAST_B_LINES.model_copy(update={"weak_models": 5, "epochs": 3}),
    ("b_lines", "distil"): _FAST_B_LINES.model_copy(
        update={
            "distil": True,
            "stages": 5,
            "dropout": 0,
            "augmentation": Augmentation(
                flip=True,
                zoom=0.25,
                rotation_degrees=12,
                vertical_shift=0.12,
                shear=0.08,
                contrast=0.25,
                gamma=0.5,
            ),
            "learning_rate": 2e-3,
            "steps_per_epoch": 500,
        }
    ),
    ("view", "vanberlo"): Recipe(
        task="view",
        preprocessing=Preprocessing(
            colour=True, resize="bilinear", level=False, mean=0.449, deviation=0.226
        ),
        hidden=128,
        dropout=0.3,
        augmentation=Augmentation(
            flip=True, zoom=0.2, rotation_degrees=45, brightness=0.2, contrast=0.1
        ),
        balance=True,
        optimiser="adam",
        learning_rate=1e-6,
        l2=1e-4,
        schedule="halve_when_flat",
        epochs=15,
        patience=5,
        clip_rule=PAPER_VIEW_RULE,
    ),
    ("b_lines", "tiassisto"): Recipe(
        task="b_lines",
        preprocessing=Preprocessing(size_px=512, colour=True, resize="bilinear", level=False),
        own_statistics=True,
        augmentation=Augmentation(zoom=0.2, rotation_degrees=20, vertical_shift=0.1, shear=0.1),
        optimiser="adabelief",
        learning_rate=1e-3,
        schedule="constant",
        batch=8,
        epochs=200,  # The paper stops by patience alone.
        patience=10,
        weak_models=5,
        clip_rule=WORST_WINDOW,
    ),
}


def choose_recipe(task: str, preset: str, changes: Iterable[str], base: Card | None) -> Recipe:
    """`changes` are like "epochs=3" or "preprocessing.size_px=224"."""
    if (task, preset) not in PRESETS:
        names = ", ".join(name for each, name in PRESETS if each == task)
        raise PlainError(f"There is no preset {preset!r} for this task. Choose from: {names}.")
    fields = PRESETS[task, preset].model_dump()
    if base:  # Weights make sense only in the shape, and on the input, that they were trained with.
        fields |= base.model_dump(include={"preprocessing", "clip_rule"})
    if base and not fields["distil"]:
        fields |= {
            name: getattr(base.architecture, name) for name in ("stride", "stages", "hidden")
        }
        fields["learning_rate"] = min(fields["learning_rate"], FINE_TUNING_RATE)
    for change in changes:
        name, _, text = change.partition("=")
        group, _, field = name.rpartition(".")
        part = fields.get(group) if group else fields
        if not isinstance(part, dict) or field not in part or field == "task":
            raise PlainError(f"A recipe has no setting {name!r}. It has: {', '.join(fields)}.")
        part[field] = None if text == "none" else int(text) if text.isdecimal() else text
    try:
        recipe = Recipe.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise PlainError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    if task == "b_lines" and recipe.clip_rule.threshold != 0.5:
        raise PlainError("The B-line threshold is always 0.5. Use `lusweb tune` to calibrate it.")
    if recipe.stages == 5 and recipe.stride != 16:
        raise PlainError("Five stages have a stride of 16.")
    has_teacher = base and task == "b_lines" and not (base.architecture.hidden or recipe.hidden)
    if recipe.distil and not has_teacher:
        raise PlainError("Distilling needs a B-line model with no hidden layer as its base.")
    return recipe

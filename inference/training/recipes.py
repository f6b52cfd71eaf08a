"""How to train: one of a task's presets, with the user's changes."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field, ValidationError

from inference.errors import PlainError
from inference.runtime.card import Card, ClipRule, Part
from inference.runtime.preprocessing import Preprocessing
from inference.runtime.signs import SIGNS
from inference.tasks.fast_recipe import ON_TRUNK
from inference.tasks.task import Task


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
    # A distilled gate's log-odds of "not lung" are raised by this, since it is less sure than its teacher.
    gate_shift: float = 0
    weak_models: int = Field(default=1, ge=1)  # With two or more, the best two become an ensemble.
    ensemble_seeds: int = Field(default=5, ge=1)
    clip_rule: ClipRule


FINE_TUNING_RATE = 3e-4
MAP_SHAPE = {"stride", "stages", "hidden", "weak_models", "distil", "own_statistics"}


def preset_recipe(task: Task, preset: str) -> Recipe:
    if preset not in task.presets:
        names = ", ".join(task.presets)
        raise PlainError(f"There is no preset {preset!r} for this task. Choose from: {names}.")
    return Recipe(task=task.name, **task.presets[preset])


def choose_recipe(task: Task, preset: str, changes: Iterable[str], base: Card | None) -> Recipe:
    """`changes` are like "epochs=3" or "preprocessing.size_px=224"."""
    fields = preset_recipe(task, preset).model_dump()
    if base:
        fields |= base.model_dump(include={"clip_rule"})
    if base and not fields["distil"]:
        # Weights make sense only in the shape, and on the input, that they were trained with.
        fields |= base.model_dump(include={"preprocessing"})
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
    if not task.is_binary and recipe.clip_rule.threshold != 0.5:
        raise PlainError(
            f"The {task.noun} threshold is always 0.5. Use `lusweb tune` to calibrate it."
        )
    preset_shape = preset_recipe(task, preset).model_dump(include=MAP_SHAPE)
    if task.labels == SIGNS and recipe.model_dump(include=MAP_SHAPE) != preset_shape:
        raise PlainError(f"A lung map cannot change these: {', '.join(sorted(MAP_SHAPE))}.")
    if task.labels == SIGNS and recipe.preprocessing.colour:
        raise PlainError("A lung map reads grey pictures.")
    if recipe.stages == 5 and recipe.stride != 16:
        raise PlainError("Five stages have a stride of 16.")
    if recipe.distil and not base:
        raise PlainError(f"Distilling needs a {task.noun} model as its base.")
    if recipe.distil and recipe.model_dump(include=set(ON_TRUNK)) != ON_TRUNK:
        raise PlainError(f"A distilled model cannot change these: {', '.join(ON_TRUNK)}.")
    return recipe

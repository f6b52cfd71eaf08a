"""A model's card: all that is needed to run its weights, and to judge whether one should."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inference.runtime.preprocessing import Preprocessing

FEATURES = 1280  # Channels in EfficientNet-B0's last feature map.
MAP_FEATURES = 192  # The pooled features that a lung map's head reads.
PAPER_FPS = 30  # The view paper counts frames and gives no rate.


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Architecture(Part):
    """EfficientNet-B0 backbones side by side, pooled, under one head."""

    members: int = Field(default=1, ge=1, le=5)
    stride: Literal[16, 32] = 32
    # The first five stages alone have a stride of 16, at half the cost. Seven is left out of the
    # card, and so out of the version that predictions and registries have recorded.
    stages: Literal[5, 7] = Field(default=7, exclude_if=lambda stages: stages == 7)
    hidden: int = Field(default=0, ge=0, le=1024)  # ReLU units; 0 for a linear head
    outputs: int = Field(ge=1, le=16)
    gate: bool = False  # A second, linear head that says whether this is lung at all.
    # A lung map outlines these, and each of its outputs is a sigmoid of its own.
    masks: tuple[str, ...] = Field(default=(), max_length=16, exclude_if=lambda masks: not masks)

    @property
    def is_binary(self) -> bool:
        """One sigmoid, as in the view paper. Otherwise there is a softmax over the labels."""
        return self.outputs == 1

    @model_validator(mode="after")
    def _stride_fits_stages(self) -> Self:
        if self.stages == 5 and self.stride != 16:
            raise ValueError("five stages have a stride of 16")
        is_plain = (self.members, self.stages, self.hidden, self.gate) == (1, 5, 0, False)
        if self.masks and not (is_plain and self.outputs > 1):
            raise ValueError("a map has one backbone of five stages, and one linear head")
        return self


class ClipRule(Part):
    """Smooth over `window_s`; a pleural view must then stay at `threshold` for `run_s`."""

    window_s: float = Field(gt=0, le=10)
    run_s: float = Field(default=0, ge=0, le=10)
    threshold: float = Field(default=0.5, gt=0, lt=1)
    # A lung map is unsure of a sign from here up to the threshold.
    unsure_from: float | None = Field(default=None, gt=0, lt=1, exclude_if=lambda edge: not edge)


class Calibration(Part):
    """A line through the log-odds of "pleural", or of "any B-lines"."""

    slope: float = Field(default=1, gt=0)
    offset: float = 0
    fitted_on: str = "nothing"


class Figure(Part):
    measure: str
    value: float
    interval: tuple[float, float] | None = None  # 95%
    count: int
    method: str


class Card(Part):
    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=80)
    task: str
    scale: str
    labels: tuple[str, ...]
    architecture: Architecture
    preprocessing: Preprocessing
    clip_rule: ClipRule
    calibration: Calibration = Calibration()
    # A lung map has one for each label, in place of that.
    sign_calibrations: dict[str, Calibration] = Field(
        default_factory=dict, exclude_if=lambda each: not each
    )
    # False if training saw only "B-lines present", so that grades 1 to 3 cannot be told apart.
    knows_grades: bool = True
    training_data: str
    trained_on: tuple[str, ...] = ()  # marks of clips and patients, to keep them out of evaluations
    recipe: dict[str, object] = Field(default_factory=dict)
    figures: tuple[Figure, ...] = ()
    limits: tuple[str, ...] = ()
    # Whose data it learned from, where their licence asks for that to be said.
    credits: tuple[str, ...] = Field(default=(), exclude_if=lambda credits: not credits)
    licence: str = "Not stated"

    @model_validator(mode="after")
    def _head_fits_labels(self) -> Self:
        labels = 2 if self.architecture.is_binary else self.architecture.outputs
        if len(self.labels) != labels:
            raise ValueError("the number of outputs does not match the labels")
        if not self.architecture.is_binary and self.clip_rule.threshold != 0.5:
            raise ValueError("a softmax threshold other than 0.5 would contradict the probability")
        return self

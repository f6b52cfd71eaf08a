"""From feature maps to probabilities and heatmaps, with no backward pass.

After global pooling, a score's gradient is the same at every place in the last feature map and has
a closed form, so Grad-CAM and Grad-CAM++ are one weighted sum of that map's channels.
"""

from dataclasses import dataclass

import numpy as np

from inference.arrays import Floats
from inference.runtime.card import MAP_FEATURES, Calibration, Card


@dataclass(frozen=True)
class FrameScores:
    """A lung map has log-odds for each label, and masks for heatmaps: see `MapHead`."""

    log_odds: Floats  # (frames,): of "pleural", or of "any B-lines", before calibration
    probabilities: Floats  # (frames, labels), calibrated
    heatmaps: Floats  # (frames, rows, columns), each scaled from 0 to 1, over the beam's box
    subjects: Floats | None = None  # (frames, subjects), from a network with a gate

    @classmethod
    def join(cls, parts: "list[FrameScores]") -> "FrameScores":
        subjects = [part.subjects for part in parts if part.subjects is not None]
        return cls(
            np.concatenate([part.log_odds for part in parts]),
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([part.heatmaps for part in parts]),
            np.concatenate(subjects) if subjects else None,
        )


def softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def calibrated(log_odds: Floats, calibration: Calibration) -> Floats:
    return 0.5 + 0.5 * np.tanh((calibration.slope * log_odds + calibration.offset) / 2)


class Head:
    """A binary head's Grad-CAM++ explains the frame's label; a softmax's Grad-CAM, "any but the first"."""

    def __init__(self, card: Card, weights: dict[str, Floats]) -> None:
        self._card = card
        self._weights = {k: v for k, v in weights.items() if not k.startswith("members.")}

    def __call__(self, features: Floats) -> FrameScores:
        frames, channels, rows, columns = features.shape
        flat = features.reshape(frames, channels, -1)
        pooled = flat @ np.full(rows * columns, 1 / (rows * columns), np.float32)
        has_hidden = bool(self._card.architecture.hidden)
        hidden = np.maximum(self._linear("hidden", pooled), 0) if has_hidden else pooled
        logits = self._linear("head", hidden)

        if self._card.architecture.is_binary:
            log_odds, shares = logits[:, 0], np.ones_like(logits)
            slope = np.where(logits >= 0, 1, -1).astype(np.float32)
        else:
            log_odds = np.logaddexp.reduce(logits[:, 1:], axis=1) - logits[:, 0]
            shares = softmax(logits[:, 1:])
            slope = np.concatenate([-np.ones((frames, 1), np.float32), shares], axis=1)
        gradient = slope @ self._weights["head.weight"]
        if has_hidden:
            gradient = (gradient * (hidden > 0)) @ self._weights["hidden.weight"]
        gradient = gradient / (rows * columns)
        if self._card.architecture.is_binary:
            gradient = _plus_plus(gradient, pooled * (rows * columns))

        positive = calibrated(log_odds, self._card.calibration)[:, None]
        return FrameScores(
            log_odds,
            np.concatenate([1 - positive, positive * shares], axis=1),
            _scaled((gradient[:, None] @ flat)[:, 0]).reshape(frames, rows, columns),
            softmax(self._linear("gate", pooled)) if self._card.architecture.gate else None,
        )

    def _linear(self, layer: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{layer}.weight"].T
        return outputs + self._weights[f"{layer}.bias"]


class MapHead:
    """Gives each sign its own probability, and masks of (frames, masks, rows, columns) from 0 to 255."""

    def __init__(self, card: Card, weights: dict[str, Floats]) -> None:
        self._weights = {k: v for k, v in weights.items() if k.startswith("head.")}
        self._calibrations = [card.sign_calibrations.get(n, Calibration()) for n in card.labels]
        side = card.preprocessing.size_px // 2
        self._shape = (-1, len(card.architecture.masks), side, side)

    def __call__(self, rows: Floats) -> FrameScores:
        outlines, pooled = rows[:, :-MAP_FEATURES], rows[:, -MAP_FEATURES:]
        log_odds = pooled @ self._weights["head.weight"].T + self._weights["head.bias"]
        each = zip(log_odds.T, self._calibrations, strict=True)
        probabilities = np.column_stack([calibrated(*sign) for sign in each])
        masks = (128 + 127.5 * np.tanh(outlines / 2)).astype(np.uint8).reshape(self._shape)
        return FrameScores(log_odds, probabilities, masks)


def _plus_plus(gradient: Floats, channel_sums: Floats) -> Floats:
    """Grad-CAM++'s channel weights (Chattopadhay et al., equation 19), up to a constant."""
    square = gradient * gradient
    alpha = square / (2 * square + channel_sums * square * gradient + 1e-6)
    weights: Floats = np.maximum(gradient, 0) * alpha
    return weights


def _scaled(maps: Floats) -> Floats:
    maps = np.maximum(maps, 0)
    maps = maps - maps.min(1, keepdims=True)
    scaled: Floats = maps / (maps.max(1, keepdims=True) + 1e-12)
    return scaled

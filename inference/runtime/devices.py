"""What the networks can run on."""

import os
from importlib.util import find_spec

from inference.errors import PlainError


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_device(device: str) -> None:
    """Never fall back: a GPU worker that ran on its CPU would quietly be too slow."""
    if device == "cpu":
        return
    if not (find_spec("torch") and find_spec("timm")):
        raise PlainError(
            'CUDA needs the gpu extra. Run: .venv/bin/pip install -c constraints.txt ".[gpu]"'
        )
    import torch

    if not torch.cuda.is_available():
        raise PlainError("CUDA was asked for, but torch finds no usable GPU.")


def leave_cores_to_our_threads() -> None:
    """OpenCV's and NumPy's own threads gain nothing on pictures this small, and spin as they wait."""
    import cv2
    from threadpoolctl import ThreadpoolController

    cv2.setNumThreads(1)
    ThreadpoolController().select(internal_api="openblas").limit(limits=1)

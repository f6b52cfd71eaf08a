"""Errors whose messages are written for the user. None repeats a clip's name or content."""

import errno
import re

# OpenCV, ONNX Runtime and PyTorch each raise an error of their own, with these words in it.
OUT_OF_MEMORY = re.compile(
    "Insufficient memory|Failed to allocate|bad_alloc|can't allocate|out of memory"
)
NEEDS_TRAINING_EXTRA = (
    "Training is an extra. In the lusweb folder, run: "
    '.venv/bin/pip install -c constraints.txt -e ".[train]"'
)


class PlainError(Exception):
    """Something the user can mend, with a message that says how."""


class UnreadableClip(PlainError):
    pass


class BadBundle(PlainError):
    pass


class BadTrainingData(PlainError):
    pass


def is_out_of_memory(error: BaseException) -> bool:
    is_refused = isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM
    return is_refused or bool(OUT_OF_MEMORY.search(str(error)))

"""Errors whose messages are written for the user. None repeats a clip's name or content."""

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

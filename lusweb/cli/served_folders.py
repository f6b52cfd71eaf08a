"""Which data folders this user has served. It is kept outside them, to tell a lost one from a new one."""

# ruff: noqa: PTH110, PTH111 (pathlib raises for a service's user who has no home, or a closed one)

import hashlib
import os
from pathlib import Path

import click


def was_served(folder: Path) -> bool:
    return os.path.exists(_note_of(folder))


def note_served(folder: Path) -> None:
    try:
        (note := _note_of(folder)).parent.mkdir(parents=True, exist_ok=True)
        note.touch()
    except OSError as error:
        click.echo(
            f"Cannot write to {error.filename}, so a lost data folder would look like a first "
            "start. Set XDG_STATE_HOME to a writable folder on another disk.",
            err=True,
        )


def _note_of(folder: Path) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    # Links are not followed, since they may be on the disk that is missing.
    name = hashlib.sha256(os.fsencode(folder.absolute())).hexdigest()
    return Path(state, "lusweb", "served", name)

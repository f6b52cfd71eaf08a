"""Uploaded files that wait for a job. They may hold names, so they live with the originals."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import storages
from django.utils import timezone

from lusweb.core import files
from lusweb.core.errors import Refused

FOLDER, KEPT_FOR = "staged", timedelta(days=2)


def stage(file: IO[bytes]) -> dict[str, str]:
    files.put(name := f"{FOLDER}/{uuid.uuid4()}", file, storages["originals"])
    return {"staged": name}


@contextmanager
def opened(place: dict[str, str] | None) -> Iterator[Path | None]:
    """A staged file, or a path on this machine, which only the command line can name."""
    if not place or "path" in place:
        yield Path(place["path"]) if place else None
    elif not storages["originals"].exists(place["staged"]):
        raise Refused("The uploaded file is no longer kept. Upload it again.")
    else:
        with files.on_disk(place["staged"], storages["originals"]) as path:
            yield path


def discard(places: dict[str, Any]) -> None:
    for place in places.values():
        if "staged" in place:
            storages["originals"].delete(place["staged"])


def expire_staged() -> None:
    originals = storages["originals"]
    for name in files.listing(FOLDER, originals)[1]:
        if originals.get_modified_time(f"{FOLDER}/{name}") < timezone.now() - KEPT_FOR:
            originals.delete(f"{FOLDER}/{name}")

"""Uploaded files that wait for a job. They may hold names, so they live with the originals."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

from django.db.models import QuerySet
from django.utils import timezone

from lusweb.research.models import Job
from lusweb.storage import files
from lusweb.storage.files import ORIGINALS
from lusweb.web.errors import Refused

FOLDER, KEPT_FOR = "staged", timedelta(days=2)


def stage(file: IO[bytes]) -> dict[str, str]:
    file.seek(0)
    files.store(ORIGINALS).write(name := f"{FOLDER}/{uuid.uuid4()}", file)
    return {"staged": name}


@contextmanager
def opened(place: dict[str, str] | None) -> Iterator[Path | None]:
    """A staged file, or a path on this machine, which only the command line can name."""
    if not place or "path" in place:
        yield Path(place["path"]) if place else None
    elif not files.store(ORIGINALS).exists(place["staged"]):
        raise Refused("The uploaded file is no longer kept. Upload it again.")
    else:
        with files.store(ORIGINALS).on_disk(place["staged"]) as path:
            yield path


def discard(places: dict[str, Any]) -> None:
    for place in places.values():
        if "staged" in place:
            files.store(ORIGINALS).remove(place["staged"])


def expire_staged() -> None:
    cutoff = timezone.now() - KEPT_FOR
    for name, written in list(files.store(ORIGINALS).walk(FOLDER)):
        if written < cutoff:
            files.store(ORIGINALS).remove(name)
    forget_quotes(Job.objects.filter(created_at__lt=cutoff))


def forget_quotes(jobs: QuerySet[Job]) -> None:
    """An import's result quotes its sheet, and may name people who were never imported."""
    for job in jobs.filter(result__has_key="rows"):
        kept = {name: job.result[name] for name in ("counts", "problems")}
        Job.objects.filter(pk=job.pk).update(result=kept)

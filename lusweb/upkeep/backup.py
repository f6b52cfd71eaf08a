"""A backup is a folder: the rows of one moment, and every file that those rows point to."""

import gzip
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from django.core.cache import cache
from django.utils import timezone

from lusweb.storage import files
from lusweb.upkeep import rows
from lusweb.upkeep.inventory import Stored, expected_files, one_moment
from lusweb.web.errors import Refused

FORMAT = 1
MANIFEST, ROWS, SUMS, UNFINISHED = "manifest.json", "rows.jsonl.gz", "SHA256SUMS", "UNFINISHED"
LAST_BACKUP = "last-backup"
THREADS = 8


def back_up(folder: Path) -> dict[str, Any]:
    """The manifest is written last, so a folder that has one is whole. Its `damaged` lists the
    files that the install itself has lost, or that no longer match their checksums."""
    if not rows.is_migrated():
        raise Refused("This database is empty or from another release. Run `lusweb migrate` first.")
    if folder.exists() and any(folder.iterdir()) and not (folder / UNFINISHED).exists():
        raise Refused(f"{folder} is not empty. Give each backup a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    (folder / UNFINISHED).touch()
    copied, damaged = _copy_a_moment(folder)
    sums = {each.path: sha256 for each, sha256 in copied.items()} | {
        ROWS: checksum_of(folder / ROWS)
    }
    for path in list(folder.rglob("*")):  # from an earlier round, and deleted since
        if (
            path.is_file()
            and path.relative_to(folder).as_posix() not in sums
            and path.name != UNFINISHED
        ):
            path.unlink()
    (folder / SUMS).write_text("".join(f"{sums[path]}  {path}\n" for path in sorted(sums)))
    manifest = {
        "format": FORMAT,
        "release": version("lusweb"),
        "made_at": timezone.now().isoformat(),
        "migrations": rows.latest_migrations(),
        "files": len(copied),
        "damaged": sorted(each.path for each in damaged),
    }
    os.sync()
    with (folder / MANIFEST).open("w") as file:
        json.dump(manifest, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    (folder / UNFINISHED).unlink()
    cache.set(LAST_BACKUP, time.time(), None)
    return manifest


def _copy_a_moment(folder: Path) -> tuple[dict[Stored, str], list[Stored]]:
    """Stored files never change, but a running server deletes some. So if one has gone, take a
    later moment and copy what is new, until all that is missing was missing the time before too."""
    results: dict[Stored, str | None] = {}
    while True:
        with one_moment(), gzip.open(folder / ROWS, "wt", compresslevel=3) as file:
            rows.dump_rows(file)
            wanted = list(expected_files())
        new = [each for each in wanted if each not in results]
        with ThreadPoolExecutor(THREADS) as pool:
            results.update(zip(new, pool.map(partial(_copy, folder), new), strict=True))
        if all(results[each] for each in new):
            copied = {each: sha256 for each in wanted if (sha256 := results[each])}
            return copied, [each for each in wanted if results[each] != each.sha256]


def _copy(folder: Path, stored: Stored) -> str | None:
    """The checksum of the copy, or None if the file has gone."""
    if (target := folder / stored.path).exists() and checksum_of(target) == stored.sha256:
        return stored.sha256
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with files.store(stored.store).stream(stored.name) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, 2**20)
    except FileNotFoundError:
        return None
    return checksum_of(target)


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return files.checksum(file)

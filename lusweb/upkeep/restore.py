"""Restoring a backup, from this release or an earlier one, into either kind of install."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from pydantic import BaseModel, Field, ValidationError

from lusweb.accounts.models import User
from lusweb.storage import files
from lusweb.upkeep import rows
from lusweb.upkeep.backup import FORMAT, MANIFEST, ROWS, SUMS, THREADS, checksum_of
from lusweb.web.errors import Refused

STORE_OF = {"files": files.FILES, "originals": files.ORIGINALS}


class Manifest(BaseModel):
    format: int
    release: str
    made_at: str = ""
    migrations: list[tuple[str, str]] = Field(min_length=1)
    files: int = 0
    damaged: list[str] = []


def restore(folder: Path) -> Manifest:
    """The rows go in last and all at once, so an interrupted restore can simply be run again."""
    manifest = _manifest(folder)
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise Refused("This install has users already. Restore into a new data folder or database.")
    names = _checked_names(folder, manifest)
    for alias in files.STORES:
        files.store(alias).prepare()
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(partial(_store, folder), names))
    rows.migrate_to(manifest.migrations)
    with transaction.atomic(), gzip.open(folder / ROWS, "rt") as file:
        rows.load_rows(file, manifest.migrations)
    call_command("migrate", verbosity=0)
    return manifest


def _manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValidationError):
        raise Refused(
            f"{folder} is not a finished backup: it has no readable {MANIFEST}."
        ) from None
    known = MigrationLoader(None).graph.nodes
    if manifest.format > FORMAT or any(each not in known for each in manifest.migrations):
        raise Refused(f"This backup is from a later lusweb, {manifest.release}. Upgrade first.")
    return manifest


def _checked_names(folder: Path, manifest: Manifest) -> list[str]:
    lines = (
        (folder / SUMS).read_text(errors="replace").splitlines() if (folder / SUMS).exists() else []
    )
    sums = {name: sha256 for sha256, _, name in (line.partition("  ") for line in lines)}
    if ROWS not in sums or len(sums) != manifest.files + 1:
        raise Refused(f"The backup's {SUMS} is missing or cut short. Nothing has been restored.")

    def is_sound(name: str) -> bool:
        is_ours = name == ROWS or (name.partition("/")[0] in STORE_OF and "/../" not in name)
        return is_ours and (folder / name).is_file() and checksum_of(folder / name) == sums[name]

    with ThreadPoolExecutor(THREADS) as pool:
        bad = [name for name, ok in zip(sums, pool.map(is_sound, sums), strict=True) if not ok]
    if bad:
        raise Refused(
            f"Files of the backup that are missing or changed: {len(bad)}, such as {bad[0]}. "
            "Nothing has been restored."
        )
    return [name for name in sums if name != ROWS]


def _store(folder: Path, path: str) -> None:
    place, _, name = path.partition("/")
    with (folder / path).open("rb") as file:
        files.store(STORE_OF[place]).write(name, file)

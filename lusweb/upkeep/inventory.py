"""Every stored file that a row points to."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.db import connection, transaction

from lusweb.analysis.models import RegisteredModel
from lusweb.clips.models import AnonymisedClip, Run, UploadPart
from lusweb.exams.models import Clip
from lusweb.hospital.inbox import waiting_instances
from lusweb.research import staging
from lusweb.research.models import Snapshot
from lusweb.storage.files import FILES, ORIGINALS, STORES, store
from lusweb.storage.models import Disposal


class Stored(NamedTuple):
    store: str
    name: str
    sha256: str

    @property
    def path(self) -> str:
        """As in a data folder, a bucket and a backup."""
        return f"{'files' if self.store == FILES else self.store}/{self.name}"


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query in this block sees the database as it was at the first. No writer waits for it."""
    database: Any = connection
    database.ensure_connection()
    mode, database.transaction_mode = getattr(database, "transaction_mode", None), "DEFERRED"
    is_outermost = not database.in_atomic_block
    try:
        with transaction.atomic(), database.cursor() as cursor:
            if database.vendor == "postgresql" and is_outermost:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield
    finally:
        database.transaction_mode = mode


def expected_files() -> Iterator[Stored]:
    for name, sha256 in Clip.objects.exclude(original_name="").values_list(
        "original_name", "sha256"
    ):
        yield Stored(ORIGINALS, name, sha256)
    for part in UploadPart.objects.iterator():
        yield Stored(ORIGINALS, part.name, part.sha256)
    for name, sha256 in waiting_instances().values_list("file_name", "sha256"):
        yield Stored(ORIGINALS, name, sha256)
    for rows in (
        Run.objects.only("attempt", "checksums"),
        AnonymisedClip.objects.only("folder", "checksums"),
        RegisteredModel.objects.only("checksums"),
    ):
        for row in rows.iterator():
            for name, sha256 in row.checksums.items():
                yield Stored(FILES, f"{row.folder}/{name}", sha256)
    for snapshot in Snapshot.objects.exclude(file_name=""):
        yield Stored(FILES, snapshot.file_name, snapshot.sha256)


def orphans() -> list[str]:
    """Files that nothing answers for. They are listed first, since a file comes before its row."""
    found = _listed()
    with one_moment():
        known = {(each.store, each.name) for each in expected_files()}
        known |= set(Disposal.objects.values_list("store", "name"))

    def is_known(alias: str, name: str) -> bool:
        steps = name.split("/")
        has_row = any((alias, "/".join(steps[:end])) in known for end in range(1, len(steps) + 1))
        return has_row or steps[0] == staging.FOLDER

    unknown = (Stored(alias, name, "") for alias, name in found if not is_known(alias, name))
    return [each.path for each in unknown if store(each.store).exists(each.name)]


def _listed() -> list[tuple[str, str]]:
    return [(alias, name) for alias in STORES for name, _ in store(alias).walk()]

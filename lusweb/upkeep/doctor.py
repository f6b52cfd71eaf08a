"""What `lusweb doctor` checks. Each check yields its findings, and none changes any record."""

import io
import os
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from difflib import get_close_matches
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks, mail
from django.core.cache import cache
from django.db import connection

from inference.errors import PlainError
from inference.runtime.bundle import STARTERS, Bundle
from inference.runtime.runner import Classifier
from inference.tasks import TASKS
from lusweb.accounts.models import Service
from lusweb.accounts.sso.discovery import check_providers
from lusweb.analysis.registry import active_model, stored_bundle
from lusweb.configuration import PREFIX, Configuration, variable
from lusweb.hospital import checks as hospital
from lusweb.jobs import heartbeat
from lusweb.jobs.queue import QUEUES, backlog
from lusweb.storage import files
from lusweb.upkeep import rows
from lusweb.upkeep.backup import LAST_BACKUP, THREADS
from lusweb.upkeep.inventory import Stored, expected_files, one_moment, orphans

OK, WARNING, PROBLEM = "ok", "warning", "problem"
LEAST_FREE_BYTES, BACKUP_DUE_S = 4 * 2**30, 2 * 86400
Findings = Iterator[tuple[str, str]]


class Finding(NamedTuple):
    check: str
    level: str
    detail: str


def _settings() -> Findings:
    is_local = urlsplit(settings.PUBLIC_URL).hostname in ("127.0.0.1", "localhost", "::1")
    if not settings.IS_HTTPS:
        yield WARNING if is_local else PROBLEM, "LUSWEB_URL is not https, which phones need."
    found = checks.run_checks(include_deployment_checks=settings.IS_HTTPS)
    yield from ((PROBLEM, f"{each.id}: {each.msg}") for each in found)
    known = [variable(field) for field in Configuration.model_fields]
    for name in sorted(os.environ.keys() - known):
        if name.startswith(PREFIX) and (meant := get_close_matches(name, known, 1, 0.9)):
            yield WARNING, f"{name} is no setting. Is it meant to be {meant[0]}?"
    if settings.IS_DEMO:
        yield WARNING, "This is the demo's folder, which asks for no second factor."
    if settings.DATA.stat().st_mode & 0o077:
        yield PROBLEM, f"Other users of this machine can open {settings.DATA}."
    free = shutil.disk_usage(settings.SCRATCH).free
    yield (
        OK if free > LEAST_FREE_BYTES else WARNING,
        f"{free / 2**30:.1f} GB are free for working files.",
    )


def _database() -> Findings:
    if not rows.is_migrated():
        yield PROBLEM, "It is not up to date. Run `lusweb migrate`."
        return
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA quick_check").fetchone() != ("ok",):
                yield PROBLEM, "SQLite finds its file damaged. Restore a backup."
    yield OK, f"{connection.display_name} is up to date."
    if time.time() - cache.get(LAST_BACKUP, 0) > BACKUP_DUE_S:
        yield WARNING, "`lusweb backup` has not run in the last two days."


def _queue() -> Findings:
    yield (
        OK,
        "Messages waiting: " + ", ".join(f"{backlog(name)} for {name}" for name in QUEUES) + ".",
    )


def _processes() -> Findings:
    for part in heartbeat.PARTS:
        yield (
            (OK, f"The {part} is alive.")
            if heartbeat.is_alive(part)
            else (PROBLEM, f"No {part} is running.")
        )


def _mail() -> Findings:
    if not settings.EMAIL_HOST:
        yield (
            WARNING,
            "With no LUSWEB_SMTP_HOST, nobody is mailed about unanswered urgent findings.",
        )
        return
    if not (settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL):
        if settings.EMAIL_HOST_PASSWORD:  # So do not connect, which would send it.
            yield PROBLEM, "LUSWEB_SMTP_TLS is off, so the mail password is sent unencrypted."
            return
        yield WARNING, "LUSWEB_SMTP_TLS is off, so password links are sent unencrypted."
    with mail.get_connection():
        yield OK, "The mail server lets us in."


def _hospital() -> Findings:
    yield from ((OK if works else PROBLEM, finding) for works, finding in hospital.link_findings())
    yield from ((WARNING, finding) for finding in hospital.warnings())
    yield from check_providers()


def _models() -> Findings:
    services = Service.objects.values_list("pk", flat=True)
    entries = {entry for pk in services for task in TASKS if (entry := active_model(pk, task))}
    for bundle in (*(Bundle.load(STARTERS / task) for task in TASKS), *map(stored_bundle, entries)):
        yield OK, f"{Classifier(bundle).version} loads and answers."


def _storage() -> Findings:
    for alias in files.STORES:
        with files.pending(name := f"probe-{time.time_ns()}", alias):
            files.store(alias).write(name, io.BytesIO(b"probe"))
    yield OK, "Both stores can be written to."


def _fault(stored: Stored) -> str:
    try:
        with files.store(stored.store).stream(stored.name) as file:
            return "" if files.checksum(file) == stored.sha256 else "does not match its checksum"
    except FileNotFoundError:
        return "is missing"


def _files() -> Findings:
    with one_moment():
        wanted = list(expected_files())
    with ThreadPoolExecutor(THREADS) as pool:
        faults = {
            each: why for each, why in zip(wanted, pool.map(_fault, wanted), strict=True) if why
        }
    # A running server may have deleted one meanwhile, with its row.
    lost = [each for each in expected_files() if each in faults] if faults else []
    yield from ((PROBLEM, f"{each.path} {faults[each]}.") for each in lost)
    yield from ((WARNING, f"{path} belongs to no record.") for path in orphans())
    yield OK, f"{len(wanted) - len(faults):,} files match their checksums."


CHECKS: tuple[Callable[[], Findings], ...] = (
    _settings,
    _database,
    _queue,
    _processes,
    _mail,
    _hospital,
    _models,
    _storage,
    _files,
)


def examine(*, with_files: bool) -> Iterator[Finding]:
    for check in CHECKS if with_files else CHECKS[:-1]:
        name = check.__name__.lstrip("_")
        try:
            yield from (Finding(name, *found) for found in check())
        except PlainError as error:
            yield Finding(name, PROBLEM, str(error))
        except Exception as error:
            yield Finding(
                name, PROBLEM, f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
            )

"""Making a snapshot, and deciding whether it may still be handed out."""

from functools import reduce
from operator import or_
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.clips.models import Run
from lusweb.jobs.leases import LeaseLost, Progress
from lusweb.research.consent import consented, on_record, usable
from lusweb.research.downloads import check_none_withheld
from lusweb.research.exports.writing import exportable, write_export
from lusweb.research.models import Job, Snapshot, SnapshotClip
from lusweb.storage import files
from lusweb.storage.scratch import scratch_folder
from lusweb.web.errors import Conflict, Refused

NOTHING = "No clip can be exported. Only consenting patients' clips that are not held are taken."
KEPT_CHANGING = "Clips kept being withdrawn or held while this was written. Make it again."
# Why a snapshot is blocked. Each is asked afresh, so no act elsewhere can forget to block one.
# Its file is deleted for any of these.
SPOILED = {
    "A patient in it has withdrawn consent, or a clip in it is no longer for research.": ~consented(
        "clip__"
    ),
    "An exam in it was filed under the wrong patient.": ~Q(clip__exam__patient=F("patient")),
    "A clip in it has been withdrawn by its nurse.": ~on_record("clip__"),
    "A clip in it showed an identifier, and has been repaired since.": Q(
        clip__repaired_at__gt=F("snapshot__job__created_at")
    ),
}
BLOCKS = SPOILED | {"A clip in it is held until somebody has checked it.": ~usable("clip__")}


def make_snapshot(job: Job, progress: Progress) -> None:
    total = exportable(job.service, job.options).count()
    members: list[tuple[Any, Any]] = []

    def note(run: Run) -> None:
        members.append((run.clip_id, run.clip.exam.patient_id))
        progress(f"{len(members) // 50 * 50:,} of {total:,} clips")

    name = f"snapshots/{job.pk}-{job.attempt}.zip"
    with scratch_folder() as folder, files.pending(name) as keep:
        sha256 = write_export(job.service, job.options, path := folder / "export.zip", note)
        if not members:
            raise Refused(NOTHING)
        size_bytes = path.stat().st_size
        files.store().take(name, path)
        with transaction.atomic():
            snapshot = _register(job, members, file_name=name, sha256=sha256, size_bytes=size_bytes)
            # A patient may have withdrawn while it was written.
            if is_outdated := bool(why_blocked(snapshot)):
                transaction.set_rollback(True)
            else:
                keep()
    if is_outdated:
        job.try_again(or_fail_with=KEPT_CHANGING)


def _register(job: Job, members: list[tuple[Any, Any]], **file: Any) -> Snapshot:
    if not job.finish():
        raise LeaseLost
    snapshot = Snapshot.objects.create(
        service=job.service,
        job=job,
        **file,
        clip_count=len(members),
        patient_count=len({patient for _, patient in members}),
    )
    for start in range(0, len(members), 500):
        SnapshotClip.objects.bulk_create(
            SnapshotClip(snapshot=snapshot, clip_id=clip, patient_id=patient)
            for clip, patient in members[start : start + 500]
        )
    record(job.started_by, "export.made", snapshot, clips=len(members), sha256=snapshot.sha256)
    return snapshot


def why_blocked(snapshot: Snapshot) -> str:
    blocking = snapshot.members.filter(reduce(or_, BLOCKS.values()))
    reasons = (why for why, test in BLOCKS.items() if snapshot.members.filter(test).exists())
    reason = next(reasons, "") if blocking.exists() else ""
    return reason or ("" if snapshot.file_name else "Its file has been deleted.")


def check_usable(snapshot: Snapshot) -> None:
    if reason := why_blocked(snapshot):
        raise Conflict(f"This export can no longer be used. {reason}")


def check_download(snapshot: Snapshot, admin: User) -> None:
    check_usable(snapshot)
    check_none_withheld(admin, Q(pk__in=snapshot.members.values("clip")))


def hand_out(snapshot: Snapshot, admin: User) -> str:
    """Check and log a download, and give the file's name in storage."""
    check_download(snapshot, admin)
    record(admin, "export.downloaded", snapshot)
    return snapshot.file_name


def downloads(snapshot: Snapshot) -> QuerySet[Event]:
    return Event.objects.filter(subject_id=str(snapshot.pk), action="export.downloaded").order_by(
        "id"
    )


def purge_spoiled() -> None:
    """Delete the files that hold a withdrawn patient or a name. The record of them stays."""
    for snapshot in Snapshot.objects.exclude(file_name=""):
        if snapshot.members.filter(reduce(or_, SPOILED.values())).exists():
            with transaction.atomic():
                files.dispose(snapshot.file_name)
                Snapshot.objects.filter(pk=snapshot.pk).update(file_name="")
                record(None, "export.deleted", snapshot)

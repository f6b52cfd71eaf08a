"""Work out what each report covered. An exam with a clip that none did goes back on the worklist."""

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from lusweb.exams.news2 import news2

URGENT = 2


def mark_retakes(apps, editor):
    """A file that could not be shown replaces nothing.

    A retake used to hide every clip of its zone, whatever that showed. Until signed, all are read.
    """
    clips, runs = apps.get_model("exams", "Clip").objects, apps.get_model("analysis", "Run").objects
    earlier = clips.filter(superseded_by=OuterRef("pk")).order_by("-created_at")
    clips.filter(Exists(earlier)).update(replaces=Subquery(earlier.values("pk")[:1]))
    is_shown = Exists(runs.filter(clip=OuterRef("superseded_by"), is_current=True))
    clips.exclude(superseded_by=None).filter(~is_shown).update(superseded_by=None)
    clips.exclude(superseded_by=None).filter(exam__signed_at=None).update(superseded_by=None)


def mark_reports(apps, editor):
    answers = apps.get_model("reviews", "Answer").objects
    clips = apps.get_model("exams", "Clip").objects
    reports = apps.get_model("reviews", "Report").objects
    for report in reports.exclude(addenda__entered_in_error=True).select_related("exam").iterator():
        signed = answers.filter(pk__in=report.content["answers"])
        signed.update(is_signed=True)
        read = list(signed.values_list("clip", flat=True))
        ranges = answers.filter(
            clip__in=read, reader=report.signer_id, source="clinical", is_current=True
        )
        ranges.exclude(first_frame=None).filter(created_at__lt=report.created_at).update(
            is_signed=True
        )
        own = clips.filter(exam=report.exam_id)
        own.filter(pk__in=read).update(is_reported=True)
        # The report, or the addendum that closed the exam, was signed knowing that these had failed.
        closed_at = timezone.now() if report.exam.waiting_since is None else report.created_at
        unshown = own.filter(superseded_by=None, created_at__lt=closed_at)
        unshown.exclude(runs__state__in=["queued", "running", "done"]).update(is_reported=True)
        # A repair used to remove its clip's key frame for good.
        for answer in signed.filter(unreadable=False).exclude(
            clip__in=report.key_frames.values("clip")
        ):
            if run := answer.clip.runs.filter(is_current=True).first():
                report.key_frames.create(clip=answer.clip, frame=run.facts["frames"] // 2)
    zone = clips.filter(pk=OuterRef("clip")).values("zone")
    apps.get_model("reviews", "KeyFrame").objects.update(zone=Subquery(zone))
    # PDFs and key frames are now made when they are asked for.
    if reports.exists():
        disposals = apps.get_model("core", "Disposal").objects
        disposals.create(store="default", name="reports", due_at=timezone.now())


def list_unread(apps, editor):
    exams = apps.get_model("exams", "Exam").objects
    unread = apps.get_model("exams", "Clip").objects.filter(
        exam=OuterRef("pk"), superseded_by=None, is_reported=False
    )
    closed = exams.filter(waiting_since=None, signed_at__isnull=False)
    closed.filter(Exists(unread)).update(waiting_since=timezone.now())
    for exam in exams.filter(waiting_since__isnull=False, priority__lt=URGENT):
        if news2(exam.vitals, scale_2=exam.spo2_scale_2).level:
            exams.filter(pk=exam.pk).update(priority=URGENT)


def mark_notices(apps, editor):
    """A report's notice was written just after it, by the same physician."""
    notices = apps.get_model("reviews", "Notice").objects
    notices.filter(acknowledged_at__isnull=False).update(seen=True)
    for report in (
        apps.get_model("reviews", "Report").objects.prefetch_related("addenda").iterator(500)
    ):
        told = [(report, report.signer_id, "plan", report.content["plan"])]
        for each in report.addenda.all():
            part = "withdrawal" if each.entered_in_error else "addendum"
            told.append((each, each.author_id, part, each.text))
        for row, author, part, text in told:
            later = notices.filter(
                exam=report.exam_id, author=author, created_at__gte=row.created_at, report=None
            )
            first = later.exclude(kind="retake").order_by("created_at").first()
            if (
                first
                and first.text.endswith(text)
                and (first.created_at - row.created_at).total_seconds() < 60
            ):
                notices.filter(pk=first.pk).update(
                    report=report, part=part, scanned_at=report.content["scanned_at"]
                )


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0005_corrections_and_retakes"),
        ("analysis", "0006_corrections_and_retakes"),
        ("core", "0001_initial"),
    ]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (mark_retakes, mark_reports, list_unread, mark_notices)
    ]

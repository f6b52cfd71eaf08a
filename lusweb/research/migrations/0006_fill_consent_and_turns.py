import uuid

from django.db import migrations
from django.db.models import F

from lusweb.exams.folding import fold


def bar_clips(apps, editor):
    """Those of the service's own patients that were imported as "no research use"."""
    Job, BarredClip = (apps.get_model("datasets", name) for name in ("Job", "BarredClip"))
    clips = apps.get_model("exams", "Clip").objects.filter(exam__kind="archive")
    for job in Job.objects.filter(kind="archive", options__consent_basis="none"):
        if job.options["preview"] or not job.options["own_patients"]:
            continue
        # An import makes its exams' ids from the archive's name, the patient and the protocol.
        archive = uuid.uuid5(job.service_id, fold(job.options["name"]))
        rows = clips.filter(exam__service=job.service_id).values_list("pk", "exam", "exam__patient")
        barred = [
            BarredClip(clip_id=clip)
            for clip, exam, patient in rows
            if exam == uuid.uuid5(archive, f"{patient} {job.options['protocol']}")
        ]
        BarredClip.objects.bulk_create(barred, ignore_conflicts=True)


def mark_adjudications(apps, editor):
    reads = apps.get_model("datasets", "SprintRead").objects
    reads.filter(reader=F("item__sprint__adjudicator")).update(is_adjudication=True)


def forget_figures(apps, editor):
    """They counted unsigned answers, and clips without consent."""
    apps.get_model("datasets", "CachedFigures").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("datasets", "0005_consent_and_turns")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (bar_clips, mark_adjudications, forget_figures)
    ]

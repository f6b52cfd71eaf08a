"""Take checksums of the files that were stored without one, and restart unfinished uploads."""

import shutil

from django.conf import settings
from django.db import migrations

from lusweb.storage.files import checksum, store


def checksums(folder):
    found = {}
    for name, _ in store().walk(folder):
        with store().stream(name) as file:
            found[name.rpartition("/")[2]] = checksum(file)
    return found


def fill(apps, editor):
    runs, models = (apps.get_model("analysis", name).objects for name in ("Run", "RegisteredModel"))
    for pk, attempt in list(runs.filter(state="done").values_list("pk", "attempt")):
        runs.filter(pk=pk).update(checksums=checksums(f"runs/{pk}/{attempt}"))
    for pk in list(models.values_list("pk", flat=True)):
        models.filter(pk=pk).update(checksums=checksums(f"models/{pk}"))
    key_frames = apps.get_model("reviews", "KeyFrame").objects
    for pk, report in list(key_frames.values_list("pk", "report_id")):
        key_frames.filter(pk=pk).update(sha256=checksums(f"reports/{report}").get(f"{pk}.jpg", ""))
    # A client keeps its file until it is told that the clip exists, so it can send these again.
    clips = apps.get_model("exams", "Clip").objects.values("pk")
    apps.get_model("analysis", "Upload").objects.exclude(pk__in=clips).update(offset=0)
    for name in ("uploads", "static"):
        shutil.rmtree(settings.DATA / name, ignore_errors=True)


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0003_key_frame_checksums"),
        ("analysis", "0003_checksums_and_parts"),
        ("exams", "0004_drop_has_original"),
    ]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]

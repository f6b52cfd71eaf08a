from django.db import migrations
from django.db.models import OuterRef, Subquery


def point_at_runs(apps, editor):
    pairs = apps.get_model("analysis", "Prediction").objects
    apps.get_model("reviews", "Answer").objects.update(
        shown_run=Subquery(pairs.filter(pk=OuterRef("shown")).values("run")),
        against_run=Subquery(pairs.filter(pk=OuterRef("against")).values("run")),
    )


class Migration(migrations.Migration):
    dependencies = [("reviews", "0007_answer_runs")]
    operations = [migrations.RunPython(point_at_runs, migrations.RunPython.noop)]

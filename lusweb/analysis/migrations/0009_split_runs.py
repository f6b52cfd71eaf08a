"""A run held its picture, and one row held both models' answers. No file is moved."""

import itertools

from django.db import migrations
from django.db.models import OuterRef, Subquery

PICTURE = ("clip.mp4", "poster.jpg")
UPRIGHT = {
    "turns": 0,
    "turns_are_certain": True,
    "no_beam": [],
    "depth_changes": False,
    "covered": [],
}


def batches(rows):
    rows = rows.iterator(500)
    while batch := list(itertools.islice(rows, 500)):
        yield batch


def split_pictures(apps, editor):
    model = apps.get_model("analysis", "AnonymisedClip")
    runs = apps.get_model("analysis", "Run").objects
    for batch in batches(runs.filter(is_current=True).order_by("pk")):
        pictures = [
            model(
                clip_id=run.clip_id,
                folder=f"runs/{run.pk}/{run.attempt}",
                begun_at=run.created_at,
                facts=UPRIGHT | run.facts,
                checksums={
                    name: run.checksums.pop(name) for name in PICTURE if name in run.checksums
                },
                tags_match=run.tags_match,
            )
            for run in batch
        ]
        model.objects.bulk_create(pictures)
        runs.bulk_update(batch, ["checksums"])


def split_predictions(apps, editor):
    pairs = apps.get_model("analysis", "Prediction").objects
    model = apps.get_model("analysis", "TaskPrediction")

    def halves(pair):
        common = {"run_id": pair.run_id, "created_at": pair.created_at}
        if pair.view_model:
            label = {"parenchymal": 0, "pleural": 1}.get(pair.view)
            yield model(
                task="view",
                model=pair.view_model,
                summary=pair.detail["view"],
                label=label,
                probability=pair.pleural_probability,
                **common,
            )
        if pair.b_line_model:
            yield model(
                task="b_lines",
                model=pair.b_line_model,
                summary=pair.detail["b_lines"],
                label=pair.grade,
                probability=pair.b_line_probability,
                **common,
            )

    for batch in batches(pairs.all()):
        model.objects.bulk_create(half for pair in batch for half in halves(pair))
    abstained = pairs.exclude(abstained="")
    runs = apps.get_model("analysis", "Run").objects.filter(pk__in=abstained.values("run"))
    runs.update(abstained=Subquery(pairs.filter(run=OuterRef("pk")).values("abstained")))


class Migration(migrations.Migration):
    dependencies = [("analysis", "0008_anonymised_clips")]
    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (split_pictures, split_predictions)
    ]

import uuid

from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("analysis", "0007_upload_metadata"), ("reviews", "0006_mark_what_was_signed")]
    operations = [
        migrations.AddField("run", "abstained", models.CharField(blank=True, max_length=20)),
        migrations.CreateModel(
            "AnonymisedClip",
            [
                (
                    "clip",
                    models.OneToOneField(
                        "exams.clip",
                        models.CASCADE,
                        primary_key=True,
                        related_name="anonymised",
                        serialize=False,
                    ),
                ),
                ("folder", models.CharField(max_length=60)),
                ("begun_at", models.DateTimeField()),
                ("facts", models.JSONField()),
                ("checksums", models.JSONField()),
                ("tags_match", models.BooleanField(null=True)),
            ],
        ),
        migrations.CreateModel(
            "TaskPrediction",
            [
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("created_at", models.DateTimeField(default=timezone.now, editable=False)),
                (
                    "run",
                    models.ForeignKey(
                        "analysis.run", models.CASCADE, related_name="predictions", db_index=False
                    ),
                ),
                ("task", models.CharField(max_length=8)),
                ("model", models.CharField(max_length=100, db_index=True)),
                ("summary", models.JSONField()),
                ("label", models.PositiveSmallIntegerField(null=True)),
                ("probability", models.FloatField()),
            ],
        ),
    ]

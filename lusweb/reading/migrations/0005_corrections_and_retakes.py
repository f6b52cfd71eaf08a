import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from lusweb.storage.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [
        ("exams", "0006_corrections_and_retakes"),
        ("reviews", "0004_fill_checksums"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="UnseenAddendum",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.RemoveField(
            model_name="keyframe",
            name="sha256",
        ),
        migrations.RemoveField(
            model_name="keyframe",
            name="withheld",
        ),
        migrations.AddField(
            model_name="addendum",
            name="comparison",
            field=models.TextField(blank=True, default="", max_length=5000),
        ),
        migrations.AddField(
            model_name="addendum",
            name="content",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="addendum",
            name="plan",
            field=models.TextField(blank=True, default="", max_length=5000),
        ),
        migrations.AddField(
            model_name="addendum",
            name="urgent",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="answer",
            name="is_signed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="draft",
            name="entered_in_error",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="draft",
            name="is_addendum",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="draft",
            name="version",
            field=models.PositiveBigIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="keyframe",
            name="zone",
            field=models.CharField(default="", max_length=3),
        ),
        migrations.AddField(
            model_name="notice",
            name="part",
            field=models.CharField(
                blank=True,
                choices=[("plan", "Plan"), ("addendum", "Addendum"), ("withdrawal", "Withdrawal")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="reply",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="notice",
            name="report",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notices",
                to="reviews.report",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="seen",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="notice", name="scanned_at", field=models.DateTimeField(null=True)
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                condition=models.Q(("seen", False)), fields=["exam"], name="unseen_notices"
            ),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                condition=models.Q(("kind", "retake")), fields=["exam"], name="retake_notices"
            ),
        ),
        migrations.AddField(
            model_name="unseenaddendum",
            name="addendum",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="unseen",
                to="reviews.addendum",
            ),
        ),
        migrations.AddField(
            model_name="unseenaddendum",
            name="physician",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        forbid("reviews_addendum", "UPDATE"),
    ]

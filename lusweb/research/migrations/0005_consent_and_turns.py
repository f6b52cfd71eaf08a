import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_api_tokens"),
        ("datasets", "0004_counted_figures"),
        ("exams", "0005_arrivals"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameField("job", "terms", "options"),
        migrations.RenameModel("KeptFigures", "CachedFigures"),
        migrations.CreateModel(
            name="BarredClip",
            fields=[
                (
                    "clip",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="bar",
                        serialize=False,
                        to="exams.clip",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sprintread",
            name="can_undo",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sprintread",
            name="is_adjudication",
            field=models.BooleanField(default=False),
        ),
        migrations.CreateModel(
            name="ErasureMark",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="accounts.service"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reservation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("until", models.DateTimeField()),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reservations",
                        to="datasets.sprintclip",
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]

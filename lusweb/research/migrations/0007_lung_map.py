from django.db import migrations, models


def forget_figures(apps, schema_editor):
    """They lack the map's tables, and are counted again when they are next wanted."""
    apps.get_model("datasets", "CachedFigures").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("datasets", "0006_fill_consent_and_turns")]

    operations = [
        migrations.AddField("sprint", "findings", models.BooleanField(default=False)),
        migrations.AlterField(
            "sprint",
            "pool",
            models.CharField(
                max_length=10,
                choices=[
                    ("partition", "From the partition"),
                    ("random", "Random, as a control"),
                    ("unsure", "Model least sure"),
                    ("corrected", "Model corrected"),
                    ("flagged", "Possible fluid or consolidation"),
                ],
            ),
        ),
        migrations.AlterField(
            "job",
            "kind",
            models.CharField(
                max_length=10,
                choices=[
                    ("export", "Export"),
                    ("archive", "Archive"),
                    ("patients", "Patients"),
                    ("train", "Train"),
                    ("upload", "Upload"),
                    ("compare", "Compare"),
                    ("reanalyse", "Reanalyse"),
                ],
            ),
        ),
        migrations.RunPython(forget_figures, migrations.RunPython.noop),
    ]

"""A retake that is half sent becomes a further clip of its zone, so both are read."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0005_index_by_models"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="upload",
            name="is_retake",
        ),
        migrations.AddField(
            model_name="upload",
            name="replaces",
            field=models.UUIDField(null=True),
        ),
    ]

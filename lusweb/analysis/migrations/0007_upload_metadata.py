from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0006_corrections_and_retakes"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="metadata",
            field=models.TextField(blank=True),
        ),
    ]

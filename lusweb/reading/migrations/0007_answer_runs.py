from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0006_mark_what_was_signed"), ("analysis", "0009_split_runs")]
    operations = [
        migrations.AddField(
            "answer",
            name,
            models.ForeignKey("analysis.run", models.RESTRICT, null=True, related_name="+"),
        )
        for name in ("shown_run", "against_run")
    ]

from django.db import migrations, models

from lusweb.storage.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [("analysis", "0009_split_runs"), ("reviews", "0009_drop_pairs")]
    operations = [
        migrations.DeleteModel("Prediction"),
        migrations.RenameModel("TaskPrediction", "Prediction"),
        migrations.AddConstraint(
            "prediction", models.UniqueConstraint(fields=("run", "task"), name="one_for_each_task")
        ),
        migrations.RemoveField("run", "facts"),
        migrations.RemoveField("run", "tags_match"),
        forbid("analysis_prediction", "UPDATE"),
    ]

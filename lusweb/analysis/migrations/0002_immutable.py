from django.db import migrations

from lusweb.storage.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial")]
    operations = [
        forbid("analysis_prediction", "UPDATE"),
    ]

from django.db import migrations

from lusweb.storage.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [("reviews", "0001_initial")]
    operations = [
        forbid("reviews_report", "UPDATE"),
        forbid("reviews_addendum", "UPDATE"),
    ]

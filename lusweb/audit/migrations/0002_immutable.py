from django.db import migrations

from lusweb.storage.triggers import forbid


class Migration(migrations.Migration):
    dependencies = [("audit", "0001_initial")]
    operations = [
        forbid("audit_event", "UPDATE", "DELETE"),
    ]

"""Nothing to do. It stays because databases and backups name it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("exams", "0002_erasure_and_originals")]

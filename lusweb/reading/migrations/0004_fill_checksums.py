"""Nothing to do. It stays because databases and backups name it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("reviews", "0003_key_frame_checksums"),
        ("analysis", "0003_checksums_and_parts"),
        ("exams", "0004_drop_has_original"),
    ]

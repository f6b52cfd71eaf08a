from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reviews", "0008_point_at_runs")]
    operations = [
        migrations.RemoveField("answer", "shown"),
        migrations.RemoveField("answer", "against"),
        migrations.RenameField("answer", "shown_run", "shown"),
        migrations.RenameField("answer", "against_run", "against"),
    ]

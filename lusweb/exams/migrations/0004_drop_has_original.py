from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("exams", "0003_name_originals")]
    operations = [migrations.RemoveField(model_name="clip", name="has_original")]

from django.db import migrations


def name_originals(apps, editor):
    clips = apps.get_model("exams", "Clip").objects
    for pk in list(clips.filter(has_original=True).values_list("pk", flat=True)):
        clips.filter(pk=pk).update(original_name=str(pk))


class Migration(migrations.Migration):
    dependencies = [("exams", "0002_erasure_and_originals")]
    operations = [migrations.RunPython(name_originals, migrations.RunPython.noop)]

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("datasets", "0006_fill_consent_and_turns")]

    operations = [
        migrations.RenameField("job", "terms", "options"),
        migrations.RenameModel("KeptFigures", "CachedFigures"),
    ]

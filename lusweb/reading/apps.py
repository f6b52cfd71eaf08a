from django.apps import AppConfig


class ReadingConfig(AppConfig):
    name = "lusweb.reading"
    label = "reviews"  # Databases and backups know its tables by this.

from django.apps import AppConfig


class StorageConfig(AppConfig):
    name = "lusweb.storage"
    label = "core"  # Databases and backups know its tables by this.

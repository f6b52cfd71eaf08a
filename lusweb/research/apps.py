from django.apps import AppConfig


class ResearchConfig(AppConfig):
    name = "lusweb.research"
    label = "datasets"  # Databases and backups know its tables by this.

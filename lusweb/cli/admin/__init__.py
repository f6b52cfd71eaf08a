from lusweb.cli.admin import data, patients, registry, research  # Each adds its commands.
from lusweb.cli.admin.group import admin

__all__ = ["admin", "data", "patients", "registry", "research"]

from lusweb.cli.admin import data, patients, registry  # Each adds its commands to the group.
from lusweb.cli.admin.group import admin

__all__ = ["admin", "data", "patients", "registry"]

"""PostgreSQL keeps its query planner's statistics by itself. SQLite must be told to."""

from django.db import connection


def refresh_statistics() -> None:
    """With none, SQLite takes "this service" or "this reader" for a few rows, and scans them all."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            for table in connection.introspection.table_names():  # Each holds writers up briefly.
                cursor.execute(f"ANALYZE {connection.ops.quote_name(table)}")
            # Other connections read the new statistics only when the schema changes.
            cursor.execute("CREATE VIEW IF NOT EXISTS statistics_changed AS SELECT 1")
            cursor.execute("DROP VIEW statistics_changed")

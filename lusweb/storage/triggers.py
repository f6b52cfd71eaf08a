"""Have the database itself refuse to change rows that must never change."""

from typing import Any

from django.db import migrations


def forbid(table: str, *statements: str) -> migrations.RunPython:
    """A migration that rebuilds the table must call this again, as SQLite drops its triggers."""

    def create(apps: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(
                "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ "
                "BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'immutable'; END $$"
            )
            start, action = "CREATE OR REPLACE TRIGGER", "EXECUTE FUNCTION refuse_change()"
        else:
            start, action = (
                "CREATE TRIGGER IF NOT EXISTS",
                "BEGIN SELECT RAISE(ABORT, 'immutable'); END",
            )
        for statement in statements:
            name = f"{table}_no_{statement.lower()}"
            editor.execute(f"{start} {name} BEFORE {statement} ON {table} FOR EACH ROW {action}")

    return migrations.RunPython(create, migrations.RunPython.noop)

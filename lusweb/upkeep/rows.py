"""A database's rows as JSON lines, which SQLite and PostgreSQL write and read alike."""

import itertools
import json
from collections.abc import Iterator
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

# Logins end, files that await deletion are not backed up, and the others are made again.
LEFT_OUT = (
    "sessions.",
    "core.disposal",
    "datasets.cachedfigures",
    "contenttypes.",
    "auth.",
    "accounts.user_",
)
BATCH = 500
Migrations = list[tuple[str, str]]


def latest_migrations() -> Migrations:
    return sorted(MigrationExecutor(connection).loader.graph.leaf_nodes())


def is_migrated() -> bool:
    return not MigrationExecutor(connection).migration_plan(latest_migrations())


def _models(migrations: Migrations) -> dict[str, Any]:
    """As they were after those migrations."""
    state = MigrationExecutor(connection).loader.project_state(migrations)
    models = {m._meta.label_lower: m for m in state.apps.get_models(include_auto_created=True)}
    return {label: models[label] for label in sorted(models) if not label.startswith(LEFT_OUT)}


def dump_rows(file: IO[str]) -> int:
    """A line that names a table and its columns, and then a line for each of its rows."""
    count = 0
    for label, model in _models(latest_migrations()).items():
        columns = [field.attname for field in model._meta.concrete_fields]
        file.write(json.dumps({"table": label, "columns": columns}) + "\n")
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
            file.write(json.dumps(row, default=str, sort_keys=True) + "\n")
            count += 1
    return count


def migrate_to(migrations: Migrations) -> None:
    """Give an empty database the shape that it had then, even if it has been migrated further."""
    loader = MigrationExecutor(connection).loader
    wanted = {step for last in migrations for step in loader.graph.forwards_plan(last)}
    if set(loader.applied_migrations) - wanted:
        MigrationExecutor(connection).migrate([(app, None) for app in loader.migrated_apps])
    MigrationExecutor(connection).migrate(migrations)


def load_rows(file: IO[str], migrations: Migrations) -> None:
    """Call this in a transaction, at whose end the foreign keys are checked."""
    models = _models(migrations)
    for heading, rows in _tables(file):
        model, names = models[heading["table"]], heading["columns"]
        parsers = [model._meta.get_field(name).to_python for name in names]
        while batch := list(itertools.islice(rows, BATCH)):
            model._base_manager.bulk_create(
                model(**{n: parse(v) for n, parse, v in zip(names, parsers, row, strict=True)})
                for row in batch
            )
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _tables(file: IO[str]) -> Iterator[tuple[dict[str, Any], Iterator[list[Any]]]]:
    heading: dict[str, Any] = {}
    for is_heading, lines in itertools.groupby(
        map(json.loads, file), lambda line: isinstance(line, dict)
    ):
        if is_heading:
            *_, heading = lines  # Those before the last have no rows.
        else:
            yield heading, lines

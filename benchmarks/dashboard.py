"""The dashboard, with its lung-map tables, at 100,000 clips beside 2,000. The large service is the
small one's rows 50 times over."""

import time
from datetime import date, timedelta

import click

from benchmarks.installs import join, populated, running
from benchmarks.pages import row
from benchmarks.timing import seconds
from tests.browser.server import Client

SMALL = 2000
TABLES = ("Patient", "Exam", "Clip", "Run", "Prediction", "Answer")


def multiply(times):
    """In SQL, since Django takes minutes over it. A copy's ids end in its number."""
    from django.apps import apps
    from django.db import connection, transaction

    models = [model for model in apps.get_models() if model.__name__ in TABLES]
    numbers = " UNION ALL ".join(f"SELECT '{number:08x}' AS copy" for number in range(1, times))

    def value(field):
        if field.primary_key or field.related_model in models:
            return f'substr("{field.column}", 1, 24) || copy'
        return f'"{field.column}"' + (" || copy" if field.name.endswith("identifier") else "")

    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            fields, table = model._meta.fields, model._meta.db_table
            columns = ", ".join(f'"{field.column}"' for field in fields)
            values = ", ".join(map(value, fields))
            cursor.execute(
                f"INSERT INTO {table} ({columns}) SELECT {values} FROM ({numbers}) CROSS JOIN {table}"
            )
        cursor.execute("ANALYZE")


def counting(work):
    """CPU milliseconds, and queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        started = time.process_time()
        work()
        return 1000 * (time.process_time() - started), len(queries)


def measures(admin):
    from lusweb.accounts.models import Service
    from lusweb.research.dashboard import figures

    scope = figures.Scope([Service.objects.get(memberships__user__username="admin-0").pk])
    month = f"{date.today() - timedelta(days=90):%Y-%m}"

    def request(path):
        return 1000 * seconds(lambda: admin.call("get", f"dashboard/{path}"), repeats=3), None

    return {
        "Counting it afresh, CPU": counting(lambda: figures.dashboard(scope)),
        "The map's tables in that, CPU": counting(lambda: figures.map_tables(scope)),
        "Counting one month, CPU": counting(
            lambda: figures.dashboard(figures.Scope(scope.services, month=month))
        ),
        "API: the clips of a full cell": request("clips/?cell=effusion_unblind&said=1&called=2"),
        "API: the clips of a rare cell": request("clips/?cell=effusion_blind&said=0&called=1"),
        "API: the clips of an empty cell": request("clips/?cell=b_line_count_unblind&said=1"),
    }


@click.command()
@click.option("--clips", default=100_000)
def main(clips):
    with running() as install:
        join(populated(install, SMALL))
        admin = Client(install, "admin-0")
        measures(admin)  # to warm up
        small = measures(admin)
        multiply(clips // SMALL)
        install.kill()  # Only a new connection reads SQLite's new statistics.
        install.start()
        print(f"{SMALL:,} clips, then {clips:,}, which is {clips // SMALL}x")
        for name, (large_ms, queries) in measures(admin).items():
            more = f"; queries {small[name][1]} and {queries}" if queries else ""
            row(name, small[name][0], large_ms, more)


if __name__ == "__main__":
    main()

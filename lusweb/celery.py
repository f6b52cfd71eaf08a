"""The worker process: `celery -A lusweb.celery worker -Q clips` or `-Q jobs`."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
django.setup()

from lusweb.core.queue import app  # noqa: E402

app.conf.imports = ["lusweb.analysis.tasks", "lusweb.datasets.tasks"]

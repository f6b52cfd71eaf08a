"""The web process: static files, pages, the API and sockets. It loads no model."""

import atexit
import os
import tempfile
from contextlib import ExitStack

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from servestatic import ServeStaticASGI

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lusweb.settings")
django.setup()

from lusweb.accounts.body_limit import BodyLimit  # noqa: E402
from lusweb.storage.scratch import clear_abandoned, scratch_folder  # noqa: E402
from lusweb.urls import socket_patterns  # noqa: E402
from lusweb.web.assets import lasting_url  # noqa: E402
from lusweb.web.handler import Handler  # noqa: E402

UNUSED = ["datasets", "templates", "widgetbundle.js", "rest_framework", "account", "mfa", "*.d.ts"]

# The handler's threads keep their connections, but SQLite reads new statistics only in a new one.
connection.settings_dict["CONN_MAX_AGE"] = 600
tempfile.tempdir = str(settings.SCRATCH)  # where Django spools bodies
clear_abandoned()
# Each process compresses the static files for itself, so that it shares no disk with another.
_lifetime = ExitStack()
atexit.register(_lifetime.close)
settings.STATIC_ROOT = _lifetime.enter_context(scratch_folder())
call_command(
    "collectstatic", interactive=False, verbosity=0, ignore_patterns=UNUSED, skip_checks=True
)

_http = ServeStaticASGI(
    BodyLimit(Handler()),
    settings.STATIC_ROOT,
    settings.STATIC_URL,
    max_age=0,
    immutable_file_test=f"^{lasting_url()}",
)
_http.add_files(settings.STATIC_ROOT, lasting_url())

application = ProtocolTypeRouter({"http": _http, "websocket": URLRouter(socket_patterns)})

"""Django spools a whole body before any view sees it, so who may send how much is decided here."""

import json
import re
import shutil
from typing import Any

from django.conf import settings
from django.db import Error

from lusweb.accounts.authentication import user_of_connection
from lusweb.core.errors import UNAVAILABLE
from lusweb.core.handler import with_database

SMALL_BYTES, LARGE_BYTES = 2**20, 2**30 + 2**20
TAKES_FILES = re.compile(r"/api/(uploads/[^/]+|exams/[^/]+/clips|services/[^/]+/(imports|models))/")
COPIES = 3  # of a body that are on the disk at once: spooled, parsed and stored


class BodyLimit:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if not (refusal := await _refusal(scope)):
            await self._application(scope, receive, send)
            return
        status, detail = refusal
        headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})


async def _refusal(scope: dict[str, Any]) -> tuple[int, str] | None:
    headers = dict(scope["headers"])
    # The server holds a body to its stated length, so only one of no length could run on.
    if b"transfer-encoding" in headers:
        return 411, "Send a Content-Length."
    if (length := int(headers.get(b"content-length", 0))) <= SMALL_BYTES:
        return None
    if not (takes_files := TAKES_FILES.fullmatch(scope["path"])) or length > LARGE_BYTES:
        return 413, f"This is larger than the limit of {'1 GB' if takes_files else '1 MB'}."
    try:
        if not await with_database(user_of_connection, scope):
            return 401, "Sign in first."
    except Error:
        return 503, UNAVAILABLE
    if shutil.disk_usage(settings.SCRATCH).free < COPIES * length:
        return 503, "The server's disk is too full for this file. Tell an admin, and try again."
    return None

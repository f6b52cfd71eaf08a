"""Django spools a whole body before any view sees it, so who may send how much is decided here."""

import asyncio
import json
import re
import shutil
from typing import Any

from django.conf import settings
from django.db import Error

from lusweb.accounts.authentication import user_of_connection
from lusweb.web.errors import UNAVAILABLE
from lusweb.web.handler import with_database

SMALL_BYTES, LARGE_BYTES = 2**20, 2**30 + 2**20
TAKES_FILES = re.compile(r"/api/(uploads/[^/]+|exams/[^/]+/clips|services/[^/]+/(imports|models))/")
PART = re.compile(r"/api/uploads/[^/]+/")  # of a resumable upload
CHECKED_EVERY_BYTES = 2**23
COPIES = 3  # of a body that are on the disk at once: spooled, parsed and stored


class BodyLimit:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        is_chunked, is_part = b"transfer-encoding" in headers, PART.fullmatch(scope["path"])
        if is_chunked and not is_part:
            await _refuse(send, 411, "Send a Content-Length.")
        elif refusal := await _refusal(scope, int(headers.get(b"content-length", 0))):
            await _refuse(send, *refusal)
        else:
            receive = _kept_if_cut(receive) if is_part else receive
            receive = _counted(scope, receive, send) if is_chunked else receive
            await self._application(scope, receive, send)


def _counted(scope: dict[str, Any], receive: Any, send: Any) -> Any:
    """The server holds a body to its stated length. One of no length is checked as it grows."""
    size, checked_to = 0, SMALL_BYTES

    async def counting() -> dict[str, Any]:
        nonlocal size, checked_to
        message = await receive()
        size += len(message.get("body", b""))
        if size > checked_to:
            checked_to = size + CHECKED_EVERY_BYTES
            if refusal := await _refusal(scope, size):
                await _refuse(send, *refusal)
                return {"type": "http.disconnect"}
        return message

    return counting


def _kept_if_cut(receive: Any) -> Any:
    """Django drops a body whose sender has gone, where tus asks that all that came be kept."""
    has_ended = False

    async def ending() -> dict[str, Any]:
        nonlocal has_ended
        if has_ended:
            await asyncio.Future()  # Django listens for a disconnection, and would cancel the view.
        message = await receive()
        has_ended = not message.get("more_body")
        return {"type": "http.request"} if message["type"] == "http.disconnect" else message

    return ending


async def _refuse(send: Any, status: int, detail: str) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})


async def _refusal(scope: dict[str, Any], length: int) -> tuple[int, str] | None:
    if length <= SMALL_BYTES:
        return None
    if not (takes_files := TAKES_FILES.fullmatch(scope["path"])) or length > LARGE_BYTES:
        return 413, f"This is larger than the limit of {'1 GB' if takes_files else '1 MB'}."
    if not settings.DATA_FOLDER.is_in_place():
        return 503, UNAVAILABLE
    try:
        if not await with_database(user_of_connection, scope):
            return 401, "Sign in first."
    except Error:
        return 503, UNAVAILABLE
    if shutil.disk_usage(settings.SCRATCH).free < COPIES * length:
        return 503, "The server's disk is too full for this file. Tell an admin, and try again."
    return None

"""Django spools a whole body before any view sees it, so its size is capped out here."""

import json
import re
from typing import Any

SMALL_BYTES, LARGE_BYTES = 2**20, 2**30 + 2**20
TAKES_FILES = re.compile(r"/api/(uploads/[^/]+|exams/[^/]+/clips|services/[^/]+/(imports|models))/")


class BodyLimit:
    def __init__(self, application: Any) -> None:
        self._application = application

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        limit = LARGE_BYTES if TAKES_FILES.fullmatch(scope["path"]) else SMALL_BYTES
        # The server holds a body to its stated length, so only one of no length could run on.
        if b"transfer-encoding" in headers:
            await _refuse(send, 411, "Send a Content-Length.")
        elif int(headers.get(b"content-length", 0)) > limit:
            size = "1 GB" if limit == LARGE_BYTES else "1 MB"
            await _refuse(send, 413, f"This is larger than the limit of {size}.")
        else:
            await self._application(scope, receive, send)


async def _refuse(send: Any, status: int, detail: str) -> None:
    headers = [(b"content-type", b"application/json"), (b"connection", b"close")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})

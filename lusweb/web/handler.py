"""Django's ASGI handler, on a fixed set of threads that keep their database connections.

The stock one opens a thread and a connection for each request, with no limit, and holds them until
a download has ended. A few reading rooms that open at once would use up PostgreSQL's hundred.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase

T = TypeVar("T")
TURN_S = 0.1
_threads, _turn = ThreadPoolExecutor(16), asyncio.Lock()


async def with_database(work: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        close_old_connections()  # only if it is broken or old
        return work(*arguments)

    on_a_thread = sync_to_async(run, thread_sensitive=False, executor=_threads)
    if "sqlite" not in settings.DATABASES["default"]["ENGINE"]:
        return await on_a_thread()
    # sqlite3 releases the GIL at every cell, so requests that run side by side all crawl.
    # They take turns instead, and one that outlasts its turn no longer holds up the next.
    async with _turn:
        await asyncio.wait([running := asyncio.create_task(on_a_thread())], timeout=TURN_S)
    return await running


class Handler(ASGIHandler):
    """Runs a request's middleware and its view on one thread."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        answering = asyncio.create_task(with_database(self.get_response, request))
        try:
            return await asyncio.shield(answering)
        finally:
            # If the browser has left, Django closes the body next, which the view may be reading.
            await asyncio.wait([answering])

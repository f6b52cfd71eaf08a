"""Django's ASGI handler, on a fixed set of threads that keep their database connections."""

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
        close_old_connections()  # only if it is broken
        return work(*arguments)

    on_a_thread = sync_to_async(run, thread_sensitive=False, executor=_threads)
    if "sqlite" not in settings.DATABASES["default"]["ENGINE"]:
        return await on_a_thread()
    # sqlite3 hands Python's lock on at every cell, so requests that run side by side all crawl.
    # They take turns instead, and one that outlasts its turn no longer holds up the next.
    async with _turn:
        await asyncio.wait([running := asyncio.create_task(on_a_thread())], timeout=TURN_S)
    return await running


class Handler(ASGIHandler):
    """The stock one connects afresh for each request, and changes threads around each middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await with_database(self.get_response, request)

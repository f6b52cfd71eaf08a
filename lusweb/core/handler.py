"""Django's ASGI handler, on a fixed set of threads that keep their database connections."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase

T = TypeVar("T")
_threads = ThreadPoolExecutor(16)


async def with_database(work: Callable[..., T], *arguments: Any) -> T:
    def run() -> T:
        close_old_connections()  # only if it is broken
        return work(*arguments)

    return await sync_to_async(run, thread_sensitive=False, executor=_threads)()


class Handler(ASGIHandler):
    """The stock one connects afresh for each request, and changes threads around each middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await with_database(self.get_response, request)
